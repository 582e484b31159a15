import pytest

from tests.support.pages import BODY, DATELINE, PARAGRAPHS, TEXT, TITLE, URL, article, read, rows, site
from webclassify.page import Boilerplate


def test_main_text_is_the_paragraphs_and_nothing_around_them():
    page = read(article())

    assert (page.page_type, page.title, page.text) == ("topic", TITLE, TEXT)


@pytest.mark.parametrize(
    "paragraph",
    ["\u3000\u3000{}<br><br>", "<div>{}</div>", "<section><span><b>{}</b></span></section>", "<p><font>{}"],
)
def test_paragraphs_come_out_the_same_however_they_are_marked_up(paragraph):
    assert read(article("".join(map(paragraph.format, PARAGRAPHS)))).text == TEXT


@pytest.mark.parametrize(
    "clutter",
    [
        '<p>上一篇：<a href="1.html">县图书馆延长开放时间</a></p><p>下一篇：没有了</p>',
        "<div>【打印本页】【关闭窗口】</div><div>扫一扫在手机打开当前页</div>",
        "<p>（责任编辑：周青）</p><p>欢迎关注我们的公众号，获取更多消息。</p>",
        '<div class="bdsharebox">分享给朋友，让更多的人看到。</div>',
        "<div><h3>网友评论</h3><div>山里人：这个观测站建得好，我家的茶园就在旁边，明年不用再担心倒春寒了。</div></div>",
        f"<h3>相关阅读</h3><ul>{rows(4)}</ul>",
        "<p>免责声明：本文仅代表作者本人的观点，与本网无关。</p>",
        '<script>var a = "脚本里的句子，不是正文。"</script><style>p { color: red }</style>',
        '<div style="display: none">看不见的句子，不是正文。</div>',
    ],
)
def test_clutter_in_the_article_box_is_left_out(clutter):
    assert read(article(BODY + clutter)).text == TEXT


@pytest.mark.parametrize(
    "sentence",
    [
        "申请表请双面打印，加盖公章后送至服务中心。",
        "报名请扫一扫下方二维码，额满为止。",
        "活动时间：2024年4月1日 9:00-11:00",
        "联系电话：0000-1234567",
        "资金来源：县级财政",
        "前一条所说的站点，不含临时站点。",
    ],
)
def test_a_line_that_only_resembles_clutter_is_kept(sentence):
    assert read(article(f"{BODY}<p>{sentence}</p>")).text == f"{TEXT}\n{sentence}"


def test_long_comments_do_not_displace_a_short_article():
    comments = "".join(f"<div><p>第{n}位读者说，{PARAGRAPHS[1]}</p></div>" for n in range(40))

    assert read(article(after=f'<div id="comments">{comments}</div>')).text == TEXT


def test_a_layout_class_around_the_article_does_not_make_it_noise():
    assert read(site(f'<div class="sidebar-left"><h1>{TITLE}</h1><div>{BODY}</div></div>')).text == TEXT


def test_a_table_keeps_its_rows_and_cells():
    table = "<table><tr><th>站点</th><th>海拔</th></tr><tr><td><p>东岭</p></td><td>820米</td></tr></table>"

    assert read(article(BODY + table)).text == f"{TEXT}\n站点\t海拔\n东岭\t820米"


def test_an_empty_cell_keeps_its_column():
    table = "<table><tr><td>站点<td>海拔<td>备注<tr><td>东岭<td><td>新建</table>"

    assert read(article(BODY + table)).text.endswith("站点\t海拔\t备注\n东岭\t\t新建")


def test_code_keeps_its_indentation():
    assert "if cold:\n    warn()" in read(article(f"{BODY}<pre>if cold:\n    warn()</pre>")).text


def test_an_article_in_pieces_between_adverts_is_whole():
    advert = f"<ul>{rows(5)}</ul>"
    pieces = advert.join(f'<div class="part"><p>{paragraph}</p></div>' for paragraph in PARAGRAPHS)

    assert read(article(pieces)).text == TEXT


def test_a_thread_has_every_post_and_no_user_cards():
    post = '<div class="comment"><div class="user"><a href="/u/{0}">茶农{0}</a><p>积分 12</p></div>'
    post += '<div class="msg">{1}</div></div>'
    posts = "".join(post.format(n, paragraph) for n, paragraph in enumerate(PARAGRAPHS))

    assert read(site(f"<h1>{TITLE}</h1>{posts}", f"{TITLE} - 茶友论坛")).text == TEXT


def test_fields_are_kept_apart():
    head = '<meta name="keywords" content="气象,茶园">'
    page = read(article(f"<h2>十分钟一报</h2>{BODY}<p>防护要靠<strong>覆盖和熏烟</strong>。</p>", head=head))

    assert page.fields == {
        "title": TITLE,
        "meta": "气象,茶园",
        "headings": "十分钟一报",
        "emphasis": "覆盖和熏烟",
        "body": page.text,
    }


def test_summary_is_whole_sentences_of_the_text_that_speak_of_the_title():
    filler = "".join(f"<p>当天上午第{n}批来宾先后抵达，在门口合影留念之后陆续入场就座。</p>" for n in "一二三")
    page = read(article(filler + BODY))

    assert PARAGRAPHS[0] in page.summary
    assert len(page.summary) <= 140


@pytest.mark.parametrize(
    ("title", "main"),
    [
        (f"{TITLE}-本地新闻-枫桥网", f"<div>{TITLE}</div>{DATELINE}"),
        (f"枫桥县人民政府 政务动态 {TITLE}", f"<table><tr><td>{TITLE}</td></tr></table>{DATELINE}"),
        ("枫桥县人民政府", f"<h1>枫桥县人民政府</h1><h3>{TITLE}</h3>{DATELINE}"),
        ("政务动态", f"<h2>政务动态</h2><center><b>{TITLE}</b></center>{DATELINE}"),
        ("欢迎访问", f'<center><font size="5">{TITLE}</font></center>{DATELINE}'),
        (f"{TITLE}_枫桥网", "<h1>枫桥县启用首座<br>乡村气象观测站</h1>"),
        (f"{TITLE} | 枫桥网", ""),
    ],
)
def test_headline_is_found_without_the_names_of_site_and_column(title, main):
    page = read(site(f"{main}<div>{BODY}</div>", title))

    assert (page.title, page.text) == (TITLE, TEXT)


def _crawl(bodies):
    boilerplate = Boilerplate()
    return [
        read(article(body, title=f"{TITLE}之{n}"), URL, boilerplate=boilerplate).text for n, body in enumerate(bodies)
    ]


def _own_text(n):
    return "".join(f"<p>第{n}天，{paragraph}</p>" for paragraph in PARAGRAPHS)


def test_a_box_that_a_site_repeats_is_dropped_once_it_is_known():
    plug = "枫桥发布每天为您送上本地消息，欢迎转给家人和朋友。"
    texts = _crawl([f'{_own_text(n)}<div class="x">{plug}</div>' for n in range(4)])

    assert [plug in text for text in texts] == [True, True, False, False]


def test_stock_sentences_of_notices_are_not_boilerplate():
    texts = _crawl([f"{_own_text(n)}<p>如有异议，请在公示期内书面反映。</p>" for n in range(4)])

    assert all(text.endswith("书面反映。") for text in texts)


def test_an_article_met_under_many_addresses_is_not_boilerplate():
    boilerplate = Boilerplate()
    pages = [read(article(), f"{URL}?v={n}", boilerplate=boilerplate) for n in range(5)]

    assert [page.text for page in pages] == [TEXT] * 5
