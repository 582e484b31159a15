"""Text that is right only if its markup is understood."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.pages import BODY, PARAGRAPHS, TEXT, TITLE, article, read, rows, site


def added(markup, **options):
    return read(article(BODY + markup, **options)).text.removeprefix(TEXT + "\n")


def table(*lines):
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["<td rowspan=2>甲镇<td>一村<td>5", "<td>二村<td>6"], "甲镇\t一村\t5\n\t二村\t6"),
        (["<td>甲镇<td rowspan=2>茶<td>5", "<td>乙镇<td>6"], "甲镇\t茶\t5\n乙镇\t\t6"),
        (["<td>甲镇<td>一村<td>5", "<td colspan=2>合计<td>5"], "甲镇\t一村\t5\n合计\t\t5"),
        (["<td rowspan=2>甲镇<td>一村", "<td>二村"], "甲镇\t一村\n\t二村"),
        (["<td colspan=3>名称<td colspan=2>茶园", "<td colspan=3>面积<td colspan=x>5"], "名称\t茶园\n面积\t5"),
    ],
)
def test_cells_stay_in_their_columns_beside_merged_ones(lines, text):
    assert added(table(*lines)) == text


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["own", "left", "above"]), min_size=4, max_size=4), min_size=2, max_size=4))
def test_every_cell_is_under_its_heading(plan):
    cells = {(0, x): [1, 1] for x in range(5)} | {(y, 4): [1, 1] for y in range(1, len(plan) + 1)}
    for y, kinds in enumerate(plan, 1):
        for x, kind in enumerate(kinds):
            if kind == "left" and cells.get((y, x - 1)) == [1, 1]:
                cells[y, x - 1][1] = 2
            elif kind == "above" and cells.get((y - 1, x)) == [1, 1]:
                cells[y - 1, x][0] = 2
            else:
                cells[y, x] = [1, 1]
    lines = [
        "".join(f"<td rowspan={h} colspan={w}>列{x}" for (row, x), (h, w) in sorted(cells.items()) if row == y)
        for y in range(len(plan) + 1)
    ]
    for line in added(table(*lines)).splitlines():
        assert all(cell in ("", f"列{x}") for x, cell in enumerate(line.split("\t")))


@pytest.mark.parametrize(
    ("opening", "first", "second"),
    [
        ("<ol>", "1. ", "2. "),
        ("<ol start=4>", "4. ", "5. "),
        ("<ol type=A>", "A. ", "B. "),
        ('<ol style="list-style-type: cjk-ideographic">', "一、", "二、"),
        ('<ol style="list-style: none">', "", ""),
        ("<ul>", "", ""),
    ],
)
def test_items_keep_the_numbers_that_a_browser_shows(opening, first, second):
    assert added(f"{opening}<li><p>交申请表。</p><li>交身份证。") == f"{first}交申请表。\n{second}交身份证。"


def test_item_that_is_numbered_by_hand_is_not_numbered_twice():
    assert added("<ol><li>（一）交申请表。<li value=7>交身份证。</ol>") == "（一）交申请表。\n7. 交身份证。"


FRACTION = "<mfrac><mi>a</mi><mrow><mi>b</mi><mo>+</mo><mn>1</mn></mrow></mfrac>"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("10<sup>-6</sup>", "10⁻⁶"),
        ('10<span style="vertical-align: super">4</span>', "10⁴"),
        ("10<sup>2.5</sup>", "10^(2.5)"),
        ("3<sup>rd</sup>", "3rd"),
        ("12<sup>[3]</sup>", "12[3]"),
        (f"<math>{FRACTION}</math>", "a/(b+1)"),
        (
            '<span class="katex"><span class="katex-mathml"><math><semantics><mi>x</mi>'
            '<annotation encoding="application/x-tex">x^2</annotation></semantics></math></span>'
            '<span class="katex-html">x2</span></span>',
            "x^2",
        ),
        (
            '<span class="MathJax_Preview">x</span><span class="MathJax"><nobr>x2</nobr><math><mi>x</mi></math></span>'
            '<script type="math/tex">x^2</script>',
            "x^2",
        ),
        (
            f"<mjx-container><mjx-c>a</mjx-c><mjx-mml><math>{FRACTION}</math></mjx-container>",
            "a/(b+1)",
        ),
        ('<font class="jammer">3 j$ k</font>', ""),
        ('<em style="font-size: 0px; color: #fff">3 j$ k</em>', ""),
        ('<span style="position: absolute; left: -9999px">3 j$ k</span>', ""),
        ('<span class="xq">3 j$ k</span>', ""),
        ('<span class="wide">五</span>', "五"),
    ],
)
def test_exponents_formulas_and_filler_read_as_they_are_shown(markup, text):
    sheet = "<style>.zz, .xq {display: none} @media (max-width: 9px) { p {top: 0} .wide {display: none} }</style>"

    assert added(f"<p>结果是{markup}，已经复核。</p>", head=sheet) == f"结果是{text}，已经复核。"


@pytest.mark.parametrize(
    "listing",
    [
        "<div><pre>{0}\n{1}</pre><div><span>1</span><br><span>2</span></div></div>",
        "<table><tr><td><pre>1\n2</pre></td><td><div><pre>{0}\n{1}</pre></div></td></tr></table>",
        "<pre><code>{0}\n{1}</code><ul><li>1</li><li>2</li></ul></pre>",
        '<pre><span class="lineno">1</span>{0}\n<span class="lineno">2</span>{1}</pre>',
    ],
)
def test_listing_has_no_line_numbers(listing):
    assert added(listing.format("let a = 1;", "print(a);") + "<p>运行即可。</p>") == "let a = 1;\nprint(a);\n运行即可。"


def test_listings_output_that_counts_is_kept():
    assert added("<pre>seq 2</pre><pre>1\n2</pre><p>运行即可。</p>") == "seq 2\n1\n2\n运行即可。"


def shell(script, title=TITLE):
    return f'<html><head><title>{title}</title></head><body><div id="app"><a href="/">首页</a></div>{script}</body>'


STORY = {"title": TITLE, "publishTime": 1709602200000, "content": BODY}


@pytest.mark.parametrize(
    "script",
    [
        f'<script type="application/json">{json.dumps({"props": {"post": STORY}})}</script>',
        f"<script>window.S = JSON.parse({json.dumps(json.dumps(STORY, ensure_ascii=False))})</script>",
        f"<script>d = {{title: '{TITLE}', pub_date: '2024-03-05', content: '{BODY.replace('<', '&lt;')}'}}</script>",
        f"<script>S = {json.dumps(STORY | {'content': [{'type': 'p', 'text': text} for text in PARAGRAPHS]})}</script>",
        '<script type="application/ld+json">'
        + json.dumps({"headline": TITLE, "datePublished": "2024-03-05", "articleBody": TEXT})
        + "</script>",
    ],
)
@pytest.mark.parametrize("title", [TITLE, "枫桥新闻"])
def test_article_that_stands_only_in_a_scripts_data_is_read(script, title):
    page = read(shell(script, title))

    assert (page.title, page.text, page.published_at[:10], len(page.links)) == (TITLE, TEXT, "2024-03-05", 1)


def test_data_of_a_list_makes_no_article():
    teasers = json.dumps([{"title": f"{TITLE}{n}", "content": text} for n, text in enumerate(PARAGRAPHS)])

    assert read(shell(f"<script>L = {teasers}</script>", "新闻")).page_type == "hub"
    assert read(site(f"<ul>{rows()}</ul><script>top = {json.dumps(STORY)}</script>", "新闻")).page_type == "hub"
