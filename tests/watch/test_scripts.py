"""Running a page's scripts: what they can do, and what they cannot."""

import json
import re
from dataclasses import asdict
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.columns import NOW, ORIGIN, URL, day, frame, read, rows, title
from tests.watch.test_paging import CALLS, LIST, PAGERS, PAYLOAD, saved
from webclassify.watch.notices.lists import read_list
from webclassify.watch.notices.model import Reply, Step
from webclassify.watch.notices.scripts import tab
from webclassify.watch.notices.scripts.tab import FilesNeededError, Tab

SAMPLES = [pager for pager, _ in PAGERS.values()] + [f"<script>{script}</script>" for script, _ in CALLS.values()]
NOISE = [*"(){}[]'\"`,;:.+-*?=\\‹›²٣\0", "9" * 5000, "null", "function", "=>", "\\ud800", "${", "http://[", ""]
WRITES = """<script>document.write('<a href="p2.html">下一页</a>')</script>"""


def said(script):
    report = Tab(
        Reply(Step(URL), URL, f"<p id=a class='x y'><b>1</b><b>2</b></p><script>{script}</script>", NOW)
    ).report
    return report.calls[-1].values


def test_page_is_a_tree_that_jquery_can_read_and_change():
    script = """$('<table><tr><td data-n="7">甲&amp;<td>乙</table>').appendTo('#a');
        var cell = $('p.x > table td:first');
        say(cell.data('n'), cell.text(), cell.next().html(), $('#a b:eq(1)').remove().text(), $('b').size())"""

    assert said(script) == [7, "甲&", "乙", "2", 1]


def test_scripts_have_no_way_out():
    names = ["std", "os", "process", "given", "print", "WebSocket"]

    assert said(f"say({names}.filter(name => Object.hasOwn(globalThis, name)))") == [[]]


@pytest.mark.parametrize(
    "script",
    ["for (;;);", "var a = []; for (;;) a.push(new ArrayBuffer(1e8))", "function f() { f() } f()", "{a:" * 100_000],
    ids=["time", "memory", "stack", "nesting"],
)
def test_script_past_the_limits_does_not_stop_the_next(script, monkeypatch):
    monkeypatch.setattr(tab, "SCRIPT_SECONDS", 0.3)

    assert read(frame(f"{LIST}<script>{script}</script>{WRITES}")).next.url == f"{URL}p2.html"


def test_only_the_sites_own_files_are_asked_for_also_those_that_a_file_adds():
    sources = ["/js/jquery-1.8.3.min.js", "//other.example/p.js", "/count.jsp?id=1", "/js/all.js?v=2"]
    markup = frame(LIST + "".join(f'<script src="{src}"></script>' for src in sources) + "<script>bar(2)</script>")
    served = {
        f"{ORIGIN}/js/all.js?v=2": "document.write('<script src=/js/bar.js></script>')",
        f"{ORIGIN}/js/bar.js": "function bar(n) { document.write('<a href=', 'x', n, '.html>下页</a>') }",
    }
    files = {}
    for url in served:
        with pytest.raises(FilesNeededError) as needed:
            read_list(Reply(Step(URL), URL, markup, NOW, files))
        assert needed.value.urls == [url]
        files[url] = served[url]

    assert read_list(Reply(Step(URL), URL, markup, NOW, files)).next.url == f"{URL}x2.html"


def test_list_with_plain_links_needs_no_script():
    markup = frame(f'{LIST}<a href="p2.html">下一页</a><script src="/a.js"></script>')

    assert read_list(Reply(Step(URL), URL, markup, NOW, {})).next.family == "links"


def test_rows_that_a_script_writes_from_its_own_data_are_read():
    script = f"for (const row of {json.dumps([rows(numbers=[n]) for n in (3, 2, 1)])}) document.write(row)"

    assert len(read(frame(f"<ul><script>{script}</script></ul>", side="")).rows) == 3


def test_pager_that_only_hides_rows_leaves_none_unread():
    script = "function to(n) { $('#at').text(n) }"

    assert (
        read(frame(f'{LIST}<p><b id=at>1</b>/2 <a onclick="to(2)">下一页</a></p><script>{script}</script>')).fault
        is None
    )


def walk(markup, answer):
    """The queries that are sent, the numbers of the rows, and the last page's fault."""
    page, asked = read(frame(markup, side="")), []
    numbers = [row.url for row in page.rows]
    while page.next:
        asked.append(query := urlsplit(page.next.url).query)
        page = read(answer({name: value[0] for name, value in parse_qs(query).items()}), saved(page.next))
        numbers += [row.url for row in page.rows]
    return asked, [int(re.findall(r"\d+", url)[-1]) for url in numbers], page.fault


def records(numbers):
    return [{"id": n, "title": title(n), "date": str(day(n))} for n in numbers]


DRAW = "function draw(d) { $('#l').html(d.map(r => `<li><a href=/a/${r.id}.html>${r.title}</a>${r.date}`).join('')) }"


def test_cursor_is_taken_from_each_reply():
    script = """var last = ''; function more() { $.get('/rows', {after: last}, d => {
        draw(d); last = d[1].id; if (last < 10) $('#m').remove() }) } $('#m').click(more); more()"""
    pages = {None: [90, 81], "81": [70, 42], "42": [30, 7]}

    found = walk(
        f"<ul id=l></ul><button id=m>加载更多</button><script>{DRAW}{script}</script>",
        lambda query: json.dumps(records(pages[query.get("after")])),
    )

    assert found == (["after=", "after=81", "after=42"], [90, 81, 70, 42, 30, 7], None)


def test_first_page_in_markup_goes_on_as_data():
    pager = """<div id=p><a href="javascript:to(2)">下一页</a></div>
        <script>function to(n) { $('#l').load('/rows?page=' + n) }</script>"""

    found = walk(
        f"<ul id=l>{rows(numbers=[6, 5])}</ul>{pager}",
        lambda query: rows(numbers={"2": [4, 3], "3": [2, 1]}.get(query["page"], [])),
    )

    assert found[:2] == (["page=2", "page=3", "page=4"], [6, 5, 4, 3, 2, 1])


def test_jsonp_is_given_to_its_callback():
    found = walk(
        f"<ul id=l></ul><script>{DRAW} $.getJSON('/rows?p=1&callback=?', draw)</script>",
        lambda query: f"{query['callback']}({json.dumps(records({'1': [4, 3], '2': [2, 1]}.get(query['p'], [])))})",
    )

    assert found[1] == [4, 3, 2, 1]


def test_step_that_the_last_release_queued_goes_on():
    requests = {name: [f"{ORIGIN}/api?page={n}", None, "text/plain"] for n, name in enumerate(["first", "second"], 1)}
    state = {"base": URL, "links": ["/a/‹id›.html"], "index": 1, **requests}
    stored = {"url": f"{ORIGIN}/api?page=2", "body": None, "content_type": "text/plain", "family": "json"}
    stored |= {"number": 2, "is_data": True, "state": state, "otherwise": None}

    page = read(json.dumps(records([1])), Step.from_json(stored))

    assert (page.rows[0].url, page.next.url) == (f"{ORIGIN}/a/1.html", f"{ORIGIN}/api?page=3")


def test_page_of_a_thousand_lists_is_remembered_by_a_few():
    page = read("".join(f"<div><h3>栏目</h3><ul>{rows(numbers=[n, n + 1])}</ul></div>" for n in range(0, 2000, 2)))

    assert len(page.layout.others) < 50


@settings(max_examples=20)
@given(st.sampled_from(SAMPLES), st.lists(st.tuples(st.integers(0, 999), st.sampled_from(NOISE)), max_size=4))
def test_damaged_pager_gives_no_step_or_one_that_can_be_stored(sample, damage):
    tokens = re.findall(r"\w+|.", sample, re.DOTALL)
    for at, noise in damage:
        tokens[at % len(tokens)] = noise

    step = read(f"<ul>{rows(numbers=[1])}</ul>{''.join(tokens)}").next
    if step and step.is_data:
        step = read(PAYLOAD, saved(step)).next

    assert not step or (step.url.startswith("http") and json.dumps(asdict(step), ensure_ascii=False).encode())
