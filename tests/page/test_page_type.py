import pytest

from tests.support.pages import BODY, DATELINE, PARAGRAPHS, TITLE, article, read, rows, site
from webclassify.page import read_page

TEASER = '<div class="item"><{tag}><a href="/news/{{n}}.html">{{title}}</a></{tag}>'
TEASER += "<p>{text}</p><i>2023-11-{{n:02}}</i></div>"
CARD = f"<article><h2>{{{{title}}}}</h2><p>{PARAGRAPHS[0]}</p>{{link}}</article>"
HUBS = {
    "list": f"<h2>通知公告</h2><ul>{rows(15)}</ul>",
    "list of one": f"<h2>通知公告</h2><ul>{rows(1)}</ul>",
    "table": "<table>"
    + rows(10, '<tr><td>{n}<td><a href="/{n}">{title}</a><td>县农业农村局<td>2023-11-{n:02}')
    + "</table>",
    "list with an introduction": f"<h2>通知公告</h2><p>{PARAGRAPHS[0]}</p><ul>{rows(15)}</ul>",
    "list of files": "<h2>通知公告</h2><ul>"
    + rows(12, '<li><a href="/{n}.pdf">{title}</a> 2023-11-{n:02}</li>')
    + "</ul>",
    "excerpts": rows(8, TEASER.format(tag="div", text=PARAGRAPHS[0])),
    "whole posts": rows(4, TEASER.format(tag="h2", text=BODY * 3)),
    "cards": rows(8, f'<a href="/{{n}}"><h3>{{title}}</h3><p>{PARAGRAPHS[0]}</p></a>'),
    "cards under an empty link": rows(8, CARD.format(link='<a class="cover" href="/{n}"></a>')),
    "cards that end in a link": rows(8, CARD.format(link='<p><a href="/{n}">阅读全文</a></p>')),
    "one card": "<h1>农业</h1>" + rows(1, CARD.format(link='<a aria-label="link to {title}" href="/{n}"></a>')),
    "one excerpt": "<h1>农业</h1>" + rows(1, TEASER.format(tag="h2", text=PARAGRAPHS[0])),
    "calendar": "<h2>2024年3月</h2><table>" + rows(5, "<tr>" + '<td><a href="?d={n}">{n}</a>' * 7) + "</table>",
    "empty column": "<h2>通知公告</h2><p>暂无内容</p>",
    "nothing": "",
}


@pytest.mark.parametrize("main", HUBS.values(), ids=HUBS)
def test_a_page_that_lists_things_is_a_hub(main):
    page = read(site(main, "通知公告_枫桥县人民政府"))

    assert (page.page_type, page.text, page.published_at) == ("hub", "", None)


def test_a_forum_board_is_a_hub():
    row = (
        '<tbody class="thread"><tr><th><a href="/t{n}">{title}</a><td><p><a href="/u">茶农</a><p>2023-11-{n:02}</tbody>'
    )

    assert read(site(f"<h1>种植交流</h1><table>{rows(20, row)}</table>", "种植交流 - 茶友论坛")).page_type == "hub"


@pytest.mark.parametrize("name", ["list", "table", "excerpts", "cards", "list with an introduction"])
def test_a_hub_is_described_by_its_own_list_alone(name):
    body = read(site(HUBS[name], "通知公告_枫桥县人民政府")).fields["body"]

    assert "第1批示范农场" in body
    assert "第8批示范农场" in body
    assert "招聘会" not in body
    assert "政务公开" not in body


@pytest.mark.parametrize("name", ["cards under an empty link", "cards that end in a link", "excerpts"])
def test_rows_of_a_list_are_links_with_their_titles_and_share_a_path(name):
    links = read(site(HUBS[name], "通知公告_枫桥县人民政府")).links

    [path] = {link.path for link in links if "批示范农场" in link.anchor}
    assert [link.excerpt[:20] for link in links if link.path == path] == [PARAGRAPHS[0][:20]] * 8


def test_a_greeting_does_not_make_an_article_of_a_home_page():
    greeting = f"<div><h1>{TITLE}</h1>{DATELINE}<p>{PARAGRAPHS[0]}</p></div>"
    listed, alone = (f"<title>{TITLE}</title>{greeting}<div><ul>{rows(count)}</ul></div>" for count in (40, 0))

    assert read_page(listed, "http://example.com/news/1.html").page_type == "topic"
    assert read_page(listed, "http://example.com/main.htm").page_type == "hub"
    assert read_page(alone, "http://example.com/").page_type == "topic"


def test_a_two_line_notice_is_a_topic_page():
    page = read(article('<p>详见附件。</p><p>附件：<a href="a.docx">站点名单.docx</a></p>'))

    assert (page.page_type, page.title, page.text) == ("topic", TITLE, "详见附件。\n附件：站点名单.docx")


@pytest.mark.parametrize("text", ["足球联赛第十轮昨晚结束，主队二比一获胜，球迷涌入球场。", "主队获胜。"])
@pytest.mark.parametrize(
    "frame",
    ["{}", '<nav><a href="/">首页</a> <a href="/ty/">体育</a></nav>{}<footer><a href="/us">关于我们</a></footer>'],
)
def test_an_undated_headline_and_sentence_are_a_topic_page(frame, text):
    page = read(frame.format(f"<h1>主队补时绝杀</h1><p>{text}</p>"))

    assert (page.page_type, page.title, page.text) == ("topic", "主队补时绝杀", text)


@pytest.mark.parametrize(
    "markup",
    [
        "<h1>通知公告</h1><p>本栏目暂无内容。</p>",
        "<h1>政务服务网</h1><p>正在加载，请稍候。</p><div id=app></div>",
        "<h1>系统提示</h1><p>服务器繁忙，请重试。</p>",
        "<h1>系统提示</h1><p>该文章已被删除。</p>",
        "<h1>用户登录</h1><p>请输入账号。</p>",
        "<h1>502 Bad Gateway</h1><p>That is all we know.</p>",
        "<h1>2024年3月</h1><p>本月没有活动。</p><table>" + rows(5, "<tr>" + '<td><a href="?d={n}">{n}</a>' * 7),
        '<h1>2024年3月</h1><p>本月没有活动。</p><a href="?m=2">上月</a> <a href="?m=4">下月</a>',
        "<h1>全部栏目</h1><p>欢迎光临。</p><ul>" + rows(5, '<li><a href="/{n}/">栏目{n}</a>'),
    ],
)
def test_a_sentence_does_not_make_an_article_of_a_shell_an_error_a_calendar_or_an_index(markup):
    assert read(markup).page_type == "hub"


def test_a_notice_that_is_only_a_scan_is_a_topic_page_with_its_image():
    page = read(article('<p><img src="scan.jpg"></p>'))

    assert (page.page_type, page.text, page.published_at) == ("topic", "", "2024-03-05T09:30:00")
    assert [medium.url for medium in page.media] == ["http://www.example.gov.cn/news/scan.jpg"]


def test_a_notice_that_is_a_table_is_a_topic_page():
    page = read(article("<table>" + rows(30, "<tr><td>{n}<td>东岭农场<td>12.5") + "</table>"))

    assert page.text.splitlines() == [f"{n}\t东岭农场\t12.5" for n in range(1, 31)]


def test_an_encyclopaedia_article_full_of_links_is_a_topic_page():
    linked = BODY * 3
    for word in ("气象观测站", "气温", "湿度", "降水", "气象局", "茶园", "霜冻", "乡镇", "观测员"):
        linked = linked.replace(word, f'<a href="/wiki/{word}">{word}</a>')

    assert read(article(f"{linked}<h2>参见</h2><ul>{rows(10)}</ul>", dateline="")).page_type == "topic"


@pytest.mark.parametrize(
    "markup",
    [
        "<title>404</title><h1>出错了</h1>",
        site("<h2>很抱歉，该文章已被删除</h2><p>五秒后返回首页。</p>", "枫桥县人民政府"),
        "<title>Example</title><h1>Page not found</h1>",
    ],
)
def test_an_apology_is_a_soft_404(markup):
    assert read(markup).not_found


def test_articles_about_missing_pages_are_not_soft_404s():
    assert not read(article(title="网页不存在时该怎么办", dateline="")).not_found
    assert not read(site(f"<h1>404路公交车改道</h1>{DATELINE}<p>即日起绕行。</p>", "404路公交车改道")).not_found


def test_list_is_titled_by_its_column_even_if_the_sites_name_is_longer():
    rows = "".join(f'<li><a href="/{number}.html">第{number}条消息的标题</a></li>' for number in range(9))

    assert read_page(f"<title>体育_白鹭湾新闻网</title><ul>{rows}</ul>".encode(), "http://a.example/").title == "体育"
