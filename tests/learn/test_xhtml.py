from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from webclassify.learn.structure.xhtml import XHTML, to_xhtml
from webclassify.templates import Document

SOUP = [
    *(
        "<p>",
        "</p>",
        "<b>",
        "</i>",
        "<table>",
        "<td>",
        "<br>",
        "</br>",
        "<o:p>",
        "<x$y>",
        "<svg>",
        "<math>",
        "<!--",
        "-->",
    ),
    *("<a href=1&b=2 href=3>", '<i 1a="<" :b @c.d -e>', "<html xmlns=x xmlns:o=y xml:lang=zh>", "<foreignObject>"),
    *(
        "<script>",
        "</script>",
        "<?php",
        "<![CDATA[",
        "]]>",
        "&nbsp;",
        "&#0;",
        "&#x1;",
        "&",
        "<",
        "\x00",
        "\x0b",
        "文",
        "\ufffe",
    ),
]


@given(st.lists(st.sampled_from(SOUP), max_size=20).map("".join))
def test_any_tag_soup_becomes_well_formed_with_the_text_that_templates_see(soup):
    root = ElementTree.fromstring(to_xhtml(soup))

    assert root.tag == f"{{{XHTML}}}html"
    assert "".join(root.itertext()) == "".join(Document(soup).root.itertext())


def test_tags_are_closed_as_a_browser_closes_them():
    xhtml = to_xhtml("<script src=a.js></script><table><td>一<td>二<br></table><p>三<p><svg><g>").decode()

    assert '<script src="a.js"></script>' in xhtml
    assert "<tbody><tr><td>一</td><td>二<br/></td></tr></tbody>" in xhtml
    assert '<p>三</p><p><svg xmlns="http://www.w3.org/2000/svg"><g></g></svg></p>' in xhtml


def test_gbk_page_becomes_utf8_and_says_so():
    page = '<meta http-equiv=Content-Type content="text/html; charset=gbk"><p>关于做好春季农业生产工作的通知'

    xhtml = to_xhtml(page.encode("gbk")).decode()

    assert "关于做好春季农业生产工作的通知" in xhtml
    assert "gbk" not in xhtml
