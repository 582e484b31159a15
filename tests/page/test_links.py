import pytest

from tests.support.pages import BODY, TEXT, URL, article, read, rows, site
from webclassify.page import Media, join_parts, read_page
from webclassify.page.links import MAX_LINKS

NEWS = "http://www.example.gov.cn/news/"


def urls(markup):
    return [link.url for link in read(markup).links]


@pytest.mark.parametrize(
    ("row", "anchor"),
    [
        ('<a href="x">春茶 <b>开采</b></a>', "春茶 开采"),
        ('<a href="x"><img src="a.png" alt="春茶开采"></a>', "春茶开采"),
        ('<a href="x" title="春茶开采比去年早了五天">春茶开采比...</a>', "春茶开采比去年早了五天"),
        ('<a href="x" title="在新窗口中打开这个页面">春茶开采</a>', "春茶开采"),
        ('<li>春茶开采 <a href="x">[详细]</a></li>', "春茶开采"),
        ('<table><tr><td>春茶开采</td><td><a href="x">查看</a></td></tr></table>', "春茶开采"),
        ('<p><a href="x"><img src="a.png"></a></p><p><a href="x#top">春茶开采</a></p>', "春茶开采"),
    ],
)
def test_a_link_is_described_by_the_best_words_at_hand(row, anchor):
    assert [link.anchor for link in read(row).links] == [anchor]


def test_a_link_knows_its_block_and_the_block_its_heading_and_noise():
    page = read(site(f"<div><div>农业动态</div><ul>{rows()}</ul></div>"))
    blocks = {link.url.split("cn")[1]: page.blocks[link.block] for link in page.links}

    assert (blocks["/news/3.html"].heading, blocks["/news/3.html"].noise) == ("农业动态", None)
    assert (blocks["/hot/3.html"].heading, blocks["/hot/3.html"].noise) == ("热点排行", "sidebar")
    assert blocks["/c1/"].noise == "navigation"


def test_bad_links_do_not_cost_the_good_ones():
    hrefs = [
        "1.html",
        "http://[x/",
        "//[",
        "javascript:go(",
        "mailto:a@example.com",
        "file:///etc/hosts",
        "http://a:b/",
        "\n 2.html\t",
    ]

    assert urls("".join(f'<a href="{href}">x</a>' for href in hrefs)) == [f"{NEWS}1.html", f"{NEWS}2.html"]


def test_a_late_base_applies():
    assert urls(f'<style>{"p{}" * 3000}</style><base href="/old/"><a href="1.html">x</a>') == [
        "http://www.example.gov.cn/old/1.html"
    ]


def test_a_query_is_encoded_as_its_page_and_a_path_as_utf8():
    page = read_page(article(after='<a href="茶.asp?q=茶">x</a>').encode("gbk"), URL)

    assert f"{NEWS}%E8%8C%B6.asp?q=%B2%E8" in [link.url for link in page.links]


def test_an_address_in_a_script_link_is_followed():
    assert urls(
        """<a href="javascript:openWin('1.html')">x</a><a href="#" onclick="window.open('2.html')">y</a>"""
    ) == [
        f"{NEWS}1.html",
        f"{NEWS}2.html",
    ]


def test_links_have_kinds():
    page = read('<iframe src="in.html"></iframe><a href="a.PDF?v=1">x</a><a href="http://a.zip" rel="nofollow">y</a>')

    assert [(link.kind, link.nofollow) for link in page.links] == [("frame", False), ("file", False), ("page", True)]


def test_frames_of_a_frameset_are_links():
    assert urls('<frameset><frame src="menu.html"><frame src="1.html"></frameset>') == [
        f"{NEWS}menu.html",
        f"{NEWS}1.html",
    ]


def test_links_past_the_limit_are_left_out():
    assert len(urls("".join(f'<a href="/{n}">x</a>' for n in range(MAX_LINKS + 5)))) == MAX_LINKS


def test_meta_robots_and_refresh_are_read():
    page = read(
        """<meta name="ROBOTS" content="NoIndex, follow"><meta http-equiv="Refresh" content="0; URL='2.html'">"""
    )

    assert (page.noindex, page.nofollow, page.refresh_url) == (True, False, f"{NEWS}2.html")


def test_a_page_that_reloads_itself_is_no_redirect():
    assert read(article(head='<meta http-equiv="refresh" content="300">')).refresh_url is None


def test_media_are_the_articles_own_with_lazy_images_resolved():
    embeds = (
        '<img src="blank.gif" data-src="1.jpg" alt="观测站"><img src="i.gif" width="16"><video src="2.mp4"></video>'
    )
    embeds += '<audio><source src="3.mp3"></audio>'
    page = read(article(f"<p>{embeds}</p>{BODY}").replace("<body>", '<body><img src="/logo.png">'))

    assert page.media == [
        Media(f"{NEWS}1.jpg", "image", "观测站"),
        Media(f"{NEWS}2.mp4", "video"),
        Media(f"{NEWS}3.mp3", "audio"),
    ]


@pytest.mark.parametrize(
    ("href", "text", "name"),
    [
        ("a.xlsx", "附件1：站点名单.xlsx", "站点名单.xlsx"),
        ("get?id=7", "2.站点名单.pdf", "站点名单.pdf"),
        ("download.jsp?id=7", "2024年站点名单", "2024年站点名单"),
        ("down.asp?id=7", "点击下载", ""),
    ],
)
def test_attachments_under_the_text_are_found_and_named(href, text, name):
    page = read(article(after=f'<div><a href="{href}">{text}</a></div>'))

    assert page.media == [Media(NEWS + href, "attachment", name)]


def test_a_long_list_of_attachments_is_whole():
    files = "<br>".join(f'<a href="{n}.xlsx">第{n}乡镇的站点名单和联系人</a>' for n in range(30))

    assert len(read(article(after=f"<div>{files}</div>")).media) == 30


def test_attachments_that_a_script_writes_are_found():
    script = """<script>var f = '<a href="./P01.doc">站点名单.doc</a>'; if (f) document.write(f)</script>"""

    assert read(article(after=f"<div>{script}</div>")).media == [Media(f"{NEWS}P01.doc", "attachment", "站点名单.doc")]


def test_a_neighbouring_article_that_is_a_file_is_no_attachment():
    assert read(article(after='<p>下一篇：<a href="b.pdf">关于春耕备耕的通知</a></p>')).media == []


def part(name, pager):
    links = " ".join(f'<a href="{href}">{anchor}</a>' for anchor, href in pager.items())
    return read(article(f"{BODY}<div>{links}</div>"), NEWS + name)


@pytest.mark.parametrize(
    ("name", "pager", "following", "first"),
    [
        ("7.html", {"下一页": "7_2.html"}, "7_2.html", None),
        ("7.html", {"1": "7_1.html", "2": "7_2.html"}, "7_2.html", None),
        ("7.html", {"2": "7_1.html", "3": "7_2.html"}, "7_1.html", None),
        ("7_2.html", {"上一页": "7.html", "下一页": "7_3.html"}, "7_3.html", "7.html"),
        ("7_3.html", {"上一页": "7_2.html"}, None, "7.html"),
        ("a?id=7", {"[2]": "a?id=7&page=2"}, "a?id=7&page=2", None),
        ("7.html", {"下一页": "8.html"}, None, None),
        ("a-7.html", {"下一篇": "a-8.html"}, None, None),
    ],
)
def test_a_pager_leads_to_parts_of_the_same_article_only(name, pager, following, first):
    page = part(name, pager)

    assert (page.next_part_url, page.first_part_url) == (following and NEWS + following, first and NEWS + first)
    assert page.text == TEXT


def test_parts_join_into_one_page():
    first, second = part("7.html", {"下一页": "7_2.html"}), part("7_2.html", {"上一页": "7.html"})

    whole = join_parts([first, second])

    assert (whole.url, whole.text, whole.fields["body"], whole.next_part_url) == (
        first.url,
        *[f"{TEXT}\n{TEXT}"] * 2,
        None,
    )
    assert [whole.blocks[link.block].text for link in whole.links if link.kind == "part"] == ["下一页", "上一页"]


@pytest.mark.parametrize(
    ("markup", "path"),
    [
        ('<script>window.location.href = "/cn/";</script>', "/cn/"),
        ("<p>正在跳转</p><script>setTimeout(function () { top.location.replace('/cn/') }, 3000)</script>", "/cn/"),
        ("<body onload='go()'><script>function go() { location = '/cn/' } // location = '/old/'</script>", "/cn/"),
        ("<script>if (isWide) location.href = '/cn/'; else location.href = '/m/index.html'</script>", "/cn/"),
        ("<script>function later() { if (1) { location = '/cn/' } }</script>", None),
        ("<input><script>$('input').click(() => location = '/cn/')</script>", None),
        ("<script>document.cookie = 'a=1'; location = '/cn/'</script>", None),
        ("<script>location = '/cn/' + id</script>", None),
        ("<script>location = '/user/logout'</script>", None),
        (article(after="<script>if (isPhone) location = '/cn/'</script>"), None),
    ],
    ids=range(10),
)
def test_page_that_only_sends_the_browser_on_is_a_redirect(markup, path):
    assert read(markup).refresh_url == (path and f"http://www.example.gov.cn{path}")


def test_a_frame_that_shows_nothing_is_no_link():
    assert urls('<iframe src="#"></iframe><iframe src="a.html"></iframe>') == [f"{NEWS}a.html"]


def test_a_hubs_body_is_its_listed_titles_whether_or_not_links_are_resolved():
    markup = site(f"<ul>{rows()}</ul>", "通知公告")

    assert "第8批示范农场" in read(markup).fields["body"]
    assert read(markup, resolved=False).fields == read(markup).fields
