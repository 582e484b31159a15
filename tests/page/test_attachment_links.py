"""Attachments that no plain link with a file's extension leads to."""

import pytest

from tests.support.pages import BODY, TITLE, article, read, site

ORIGIN = "http://www.example.gov.cn"


def attached(markup, body=BODY):
    page = read(article(body + markup))
    return [medium.url.removeprefix(ORIGIN) for medium in page.media if medium.kind == "attachment"]


@pytest.mark.parametrize("body", [BODY, ""])
@pytest.mark.parametrize(
    "markup",
    [
        '<p><span class="wp_pdf_player" pdfsrc="/f/a.pdf"></span></p>',
        '<p><script>var pages = ["/f/1.jpg"]; showVsbpdfIframe("/f/a.pdf", "100%", "600", pages);</script></p>',
        '<iframe src="/js/pdfjs/web/viewer.html?file=%2Ff%2Fa.pdf#page=1"></iframe>',
        '<iframe src="/f/a.pdf"></iframe>',
        '<object data="/f/a.pdf" type="application/pdf"><embed src="/f/a.pdf"></object>',
        "<div id=v></div><script>PDFObject.embed('/f/a.pdf', '#v');</script>",
        '<p><a href="/pdfjs/viewer.html?file=../f/a.pdf">在线阅读</a></p>',
        """<p><a href="#" onclick="window.open('/f/a.pdf')">申报指南</a></p>""",
        """<p><a href="javascript:save('指南.pdf', '/f/a.pdf')">申报指南</a></p>""",
        """<p><span onclick="location.href='/f/a.pdf'">申报指南</span></p>""",
        """<p><button onclick="getFile('/f/a.pdf')">下载</button></p>""",
        '<p><a href="javascript:;" data-url="/f/a.pdf">申报指南</a></p>',
        """<script>var files = '<a href="/f/a.pdf"><b>申报指南</b></a><br>';</script>""",
        r"""<script>$("#f").html("<a class=x href=\"\/f\/a.pdf\">申报指南<\/a>")</script>""",
    ],
)
def test_file_in_a_viewer_or_behind_a_script_is_an_attachment(markup, body):
    assert attached(markup, body) == ["/f/a.pdf"]


@pytest.mark.parametrize(
    ("href", "line"),
    [
        ("/cms/fileDown.do?id=7", "{}申报表</a>"),
        ("/api/get?fileId=7", "{}申报表</a>"),
        ("/front/attachment/show?attachGuid=7", "{}申报表</a>"),
        ("/file/9f86d081884c7d65", "{}申报表</a>"),
        ("/forum.php?mod=attachment&aid=7", "{}申报表</a>"),
        ("/s/7", "{}附件1：申报表</a>"),
        ("/s/7", "附件：{}申报表</a>"),
        ("/s/7", '<img src="/ui/icon_doc.gif">{}申报表</a>'),
    ],
)
def test_download_link_needs_no_extension(href, line):
    assert attached("<p>" + line.format(f'<a href="{href}">') + "</p>") == [href]


@pytest.mark.parametrize(
    "markup",
    [
        '<p>请看<a href="/profile?id=7">作者介绍</a>和<a href="/download.php?page=2">下载中心</a>，谢谢。</p>',
        '<p>附件：<a href="/news/7.html">申报办法</a></p>',
        """<script>function row(id) { $("#f").html('<a href="/f/' + id + '.pdf">指南</a>') }</script>""",
        """<p><a href="#" onclick="if (confirm('删除?')) location.href='/file/delete?fileId=7'">删除</a></p>""",
    ],
)
def test_other_links_are_no_attachments(markup):
    assert attached(markup) == []


def test_attachment_whose_address_only_a_script_knows_is_named():
    page = read(article(BODY + """<p><a href="javascript:;" onclick="save('7', '指南.pdf')">指南.pdf</a></p>"""))

    assert (page.media, page.unlinked_files) == ([], ["指南.pdf"])


@pytest.mark.parametrize(
    "row",
    [
        """<ul><li onclick="location.href='/a.html'"><b>{}</b></li></ul>""",
        """<table><tr onclick="window.open('/a.html', '_blank')"><td>{}</td></tr></table>""",
        """<div data-href="/a.html">{}</div>""",
        """<p><span onclick="self.location = '/a.html';">{}</span></p>""",
    ],
)
def test_element_that_leads_on_when_clicked_is_a_link(row):
    page = read(site(row.format(TITLE) + "<p>其余文字</p>", "新闻"))

    assert [link.anchor for link in page.links if link.url == f"{ORIGIN}/a.html"] == [TITLE]
