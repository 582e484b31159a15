import json
from dataclasses import asdict

import pytest

from tests.support.columns import NOW, ORIGIN, URL, day, frame, read, rows, title
from webclassify.watch.notices.lists import read_list
from webclassify.watch.notices.model import Reply, Step

LIST = f"<ul>{rows()}</ul>"
FORM = '<form method="{}" action="/s.do"><input type=hidden name=col value=7><input name="pn" id="n" value=1></form>'

PAGERS = {
    "words": ('<a href="p2.html">后一页&gt;</a><a href="p9.html">末页</a>', "p2.html"),
    "picture": ('<a href="p2.html"><img src="n.gif" alt="下一页"></a>', "p2.html"),
    "class": ('<ul><li class="next"><a href="p2.html"><i></i></a></li></ul>', "p2.html"),
    "numbers": (
        '<div><b>1</b> <a href="p2.html">[2]</a> <a href="p3.html">[3]</a> <a href="p9.html">»</a></div>',
        "p2.html",
    ),
    "menu": (
        '<select><option value="p1.html" selected>1</option><option value="p2.html">2</option></select>',
        "p2.html",
    ),
    "function": (
        '<a href="javascript:to(2)">下一页</a><script>function to(p){if(p==1){location.href="index.html"}'
        'else{location.href="index_"+(p-1)+".html"}}</script>',
        "index_1.html",
    ),
    "form": (
        FORM.format("get")
        + '<a href="#" onclick="to(2)">下页</a><script>function to(p){$("#n").val(p);$("form").submit()}</script>',
        "/s.do?col=7&pn=2",
    ),
    "button": (
        '<form action="/s.do"><input type=hidden name=c value=7><button name=to value=2>下一页</button></form>',
        "/s.do?c=7&to=2",
    ),
    "drawn, with a listener": (
        "<ul id=p></ul><script>$(function () { $('#p').html('<li>1</li><li>2</li><li>3</li>')"
        ".on('click', 'li', function () { location.search = 'n=' + $(this).text() }) })</script>",
        "?n=2",
    ),
    "widget that is not at hand": (
        "<script>laypage.render({curr: 1, count: 40, jump(at, first) { if (!first) location = `l${at.curr}.html` }})"
        "</script>",
        "l2.html",
    ),
    "named arguments": ("<script>Turn({ext: 'html', now: 1, pageSize: 9, pages: 3, stem: 'l'})</script>", "l_2.html"),
    "link beside a stale call": (
        '<a href="p2.html">下一页</a><script>createPageHTML("d", 3, 1, "list", "shtml", 60)</script>',
        "p2.html",
    ),
    "backwards": ('<p><span>1/8</span><a href="tzgg/1.htm">尾页</a></p>', "tzgg/7.htm"),
    "backwards with numbers": ('<p><b>1</b> <a href="tzgg/7.htm">2</a> <a href="tzgg/6.htm">3</a></p>', "tzgg/7.htm"),
    "TRS": ('<script>createPageHTML(4,0,"index","shtml",57)</script>', "index_1.shtml"),
    "TRS in quotes": ("<script>createPageHTML('4', '0', 'default', 'htm');</script>", "default_1.htm"),
    "TRS from one": ('<script>createPageHTML(2, 1, "index", "html")</script>', "index_2.html"),
    "TRS by variables": ('<script>var n=4, at=0;\ncreatePageHTML(n, at, "index", "html")</script>', "index_1.html"),
    "TRS with a div": (
        '<script>createPageHTML("pages", 2, 1, "common_list", "shtml", 30)</script>',
        "common_list_2.shtml",
    ),
    "TRS in place": (
        "<script>var currentPage = 0;//所在页从0开始\nvar nextPage = currentPage+1\nvar countPage = 3\n"
        'document.write("<a href=\\"index"+"_" + nextPage + "."+"html\\">下一页</a>");</script>',
        "index_1.html",
    ),
}


@pytest.mark.parametrize("name", PAGERS)
def test_next_page_is_found(name):
    pager, href = PAGERS[name]

    page = read(frame(LIST + pager))

    assert (page.rows[0].title, page.next.url) == (title(6), (ORIGIN if href[0] == "/" else URL) + href)


@pytest.mark.parametrize(
    "pager",
    [
        '<a href="javascript:void(0)">下一页</a>',
        '<a href="p3.html">下一页</a>',
        '<p><a href="p1.html">1</a> <a href="p2.html">2</a> 3</p>',
        '<script>createPageHTML(3, 2, "index", "html")</script>',
        '<script>createPageHTML("div", 3, 3, "list", "html", 9)</script>',
        '<script>// createPageHTML(9, 2, "index", "html")</script>',
    ],
)
def test_last_page_has_no_next(pager):
    assert read(frame(LIST + pager), Step(f"{URL}p3.html", number=3)).next is None


def test_postback_sends_the_forms_state():
    page = read(
        frame(
            f'<form method="post" action="l.aspx"><input name="__VIEWSTATE" value="a+b"><input name="__EVENTTARGET">'
            f'<input name="__EVENTARGUMENT"><input type="submit" name="go" value="搜索">{LIST}'
            "<a href=\"javascript:__doPostBack('Pager','2')\">下一页</a></form><script>var theForm = document.forms[0];"
            "function __doPostBack(t, a) {"
            "theForm.__EVENTTARGET.value = t; theForm.__EVENTARGUMENT.value = a; theForm.submit(); }</script>"
        )
    )

    assert (page.next.url, page.next.body) == (
        f"{URL}l.aspx",
        "__VIEWSTATE=a%2Bb&__EVENTTARGET=Pager&__EVENTARGUMENT=2",
    )


def test_form_of_a_gbk_page_is_sent_in_gbk():
    form = '<form method="post"><input type="hidden" name="c" value="通知"><input type="submit" value="下一页"></form>'
    markup = frame(LIST + form).replace("utf-8", "gbk").encode("gbk")

    step = read_list(Reply(Step(URL), URL, markup, NOW)).next

    assert (step.body, step.content_type) == ("c=%CD%A8%D6%AA", "application/x-www-form-urlencoded")


@pytest.mark.parametrize(
    "others",
    [
        '<a href="#p=2">下一页</a></div><div><p><span><a class="next" href="/calendar/7.html">›</a></span></p>',
        """<a onclick="fetchRows(2, 15, '/rows.do')">下一页</a>""",
        """<a onclick="location = base + '/2.html'">下一页</a>""",
    ],
    ids=["calendar", "address among other arguments", "unknown part"],
)
def test_no_next_page_is_offered_on_a_guess(others):
    assert read(frame(f"{LIST}<div><div><div>{others}</div></div></div>")).next is None


def test_last_page_of_plain_links_ignores_a_stale_call():
    markup = frame(LIST + '<script>createPageHTML("d", 3, 2, "list", "shtml", 60)</script>')

    assert read(markup, Step(f"{URL}p2.html", family="links", number=2)).next is None


def test_pager_that_brings_the_same_page_again_is_reported():
    markup = frame(LIST + '<form method="post">1/5 <input type="submit" name="n" value="下一页"></form>')

    again = read(markup, saved(read(markup).next))

    assert (again.next, again.fault) == (None, "pages unread")


def saved(step):
    """As the frontier gives it back."""
    return Step.from_json(json.loads(json.dumps(asdict(step))))


def records(numbers):
    return rows("<record><![CDATA[<tr><td><a href='{href}'>{title}</a><td>{day}</tr>]]></record>", numbers)


def test_jpage_reads_the_island_and_then_asks_the_proxy_for_the_rest():
    script = "var q = {webid: 3, columnid: 88, unitid: '901'}; $('#901').jpage({proxyUrl: '/m/dataproxy.jsp', "
    script += "perPage: 2, groupSize: 2, totalRecord: 6, ajaxParam: q})"
    island = f"<xml><datastore><recordset>{records([6, 5, 4, 3])}</recordset></datastore></xml>"

    first = read(frame(f"{island}<script>{script}</script>"))
    second = read(f"<datastore><recordset>{records([2, 1])}</recordset></datastore>", saved(first.next))

    assert first.next.url == f"{ORIGIN}/m/dataproxy.jsp?startrecord=5&endrecord=8&perpage=2"
    assert first.next.body == "webid=3&columnid=88&unitid=901"
    assert [(row.title, row.published_at) for row in first.rows + second.rows] == [
        (title(n), str(day(n))) for n in range(6, 0, -1)
    ]
    assert second.next is None


def test_jpage_without_its_script_follows_the_link_to_the_next_group():
    link = '<nextgroup><![CDATA[<a href="/m/dataproxy.jsp?page=1&amp;unitid=9"></a>]]></nextgroup>'

    page = read(frame(f'<script type="text/xml"><datastore>{link}{records([2, 1])}</datastore></script>'))

    assert page.next.url == f"{ORIGIN}/m/dataproxy.jsp?page=1&unitid=9"


def test_jpaas_asks_its_service_for_markup():
    first = read(
        frame("<script src=\"/u.js\" url=\"/api/unit\" queryData=\"{'pageId':'8','tagId':'列表'}\"></script>", side="")
    )
    second = read(json.dumps({"data": {"html": LIST}}), saved(first.next))

    assert first.next.url.startswith(f"{ORIGIN}/api/unit?pageId=8&tagId=")
    assert (len(second.rows), "pageNo%22%3A2" in second.next.url) == (6, True)


PAYLOAD = json.dumps({"list": [{"title": title(1), "url": "/a/1.html"}]})
CALLS = {
    "post": ("function go(n){$.post('/api', {col: 7, page: n}, function(r){ show(r) })} go(1)", "/api col=7&page={n}"),
    "sum": ("var cid = 7, pageNum = 1; $.getJSON('/api?c=' + cid + '&i=' + pageNum, draw)", "/api?c=7&i={n}"),
    "from zero": ("function go(i){$.get('/api', {k: i}, draw)} $(function(){ go(0) })", "/api?k={zero}"),
    "offset": (
        "function go(p){$.ajax({url: '/api', data: {from: (p - 1) * 20, n: 20}}).done(draw)}"
        "window.onload = function () { go(1) }",
        "/api?from={offset}&n=20",
    ),
    "file": (
        "const go = async (page = 1) => { const r = await fetch(`/d/l_${page}.json?t=1`);draw(await r.json()) }; go()",
        "/d/l_{n}.json?t=1",
    ),
    "fetch": (
        "let current = 1; fetch('/api', {method: 'POST', body: JSON.stringify({current, size: 10})})"
        ".then(r => r.json()).then(r => draw(r))",
        '/api {{"current":{n},"size":10}}',
    ),
    "axios": (
        "new Vue({data: {pageIndex: 1}, methods: {go() { axios.get('/api', {params: {x: this.pageIndex}})"
        ".then(r => { this.rows = r.data }) }}, mounted() { this.go() }})",
        "/api?x={n}",
    ),
    "axios post": (
        "var q = {pageNo: 1, t: 'a'}; axios.post('/api', q).then(r => f(r))",
        '/api {{"pageNo":{n},"t":"a"}}',
    ),
    "object of settings": (
        "var cfg = {api: '/api', col: 7};"
        "function go(no){$.ajax({url: cfg.api, data: {c: cfg.col, no: no}, success: f})} go(1)",
        "/api?c=7&no={n}",
    ),
    "request object": (
        "function go(p){var x = new XMLHttpRequest(); x.open('POST', location.origin + '/api', false);"
        "x.send('c=' + $('#c').val() + '&p=' + p); draw(JSON.parse(x.responseText).list)} go(1)",
        "/api c=7&p={n}",
    ),
    "beside a counter": (
        "$.get('/visitCount?page=1'); "
        "function go(page){$.ajax({success: function(d){ if (d) { f(d) } }, url: '/api', data: {page: page}})} go(1)",
        "/api?page={n}",
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_scripts_request_is_repeated_for_each_page(name):
    script, shape = CALLS[name]
    page = read(frame(f'<ul></ul><input id="c" value="7"><script>{script}</script>', side=""))
    asked = []
    for _ in range(3):
        asked.append(f"{page.next.url.removeprefix(ORIGIN)} {page.next.body or ''}".strip())
        page = read(PAYLOAD, saved(page.next))

    assert asked == [shape.format(n=n, zero=n - 1, offset=20 * (n - 1)) for n in (1, 2, 3)]


RECORDS = {
    "TRS names": ("", {"DOCTITLE": title(1), "DOCPUBURL": "/a/1.html", "DOCRELTIME": "2024.03.02"}),
    "picture and deadline": (
        "",
        {"imgUrl": "/1.png", "name": title(1), "href": "/a/1.html", "endDate": "2025-01-01", "day_time": "2024-03-02"},
    ),
    "epoch": ("", {"title": f"<em>{title(1)}</em>", "link": "/a/1.html", "releaseTime": 1709310600000}),
    "UTC": ("", {"title": title(1), "url": "/a/1.html", "createdAt": "2024-03-01T16:30:00.000Z"}),
    "nested": ("", {"_source": {"title": title(1), "url": "../../a/1.html", "date": "2024-03-02"}}),
    "link by sum": (
        "var row = r => '<a href=\"/a/' + r.id + '.html\">' + r.bt + '</a>' + r.fbsj",
        {"id": 1, "bt": title(1), "fbsj": "2024-03-02"},
    ),
    "link by literal": (
        'var row = r => `<a class="x" href="/a/${r.no}.html">${r.title}</a><i>${r.date}</i>`',
        {"no": 1, "title": title(1), "date": "2024-03-02"},
    ),
    "link by function": (
        "function see(id){open('/a/'+id+'.html')} var row = r => `<a onclick='see(${r.id})'>${r.title}</a>${r.date}`",
        {"id": 1, "title": title(1), "date": "2024-03-02"},
    ),
    "link by Vue": (
        "</script><a :href=\"'/a/' + item.id + '.html'\"></a><script>",
        {"id": 1, "title": title(1), "date": "2024-03-02"},
    ),
    "link by template": (
        '</script><script type="text/html"><a href="/a/{{d.id}}.html">',
        {"id": 1, "title": title(1), "date": "2024-03-02"},
    ),
}


@pytest.mark.parametrize("name", RECORDS)
def test_record_gives_link_title_and_day_in_china(name):
    script, record = RECORDS[name]
    loads = "$.get('/api', {page: 1}, d => $('#l').html(d.r.rows.map(r => '<li>' + row(r)).join('')))"
    first = read(frame(f"<ul id=l></ul><script>{loads};{script}</script>"))

    (row,) = read(json.dumps({"r": {"tabs": [{"name": "全部"}], "rows": [record]}}), saved(first.next)).rows

    assert (row.url, row.title, row.published_at[:10]) == (f"{ORIGIN}/a/1.html", title(1), "2024-03-02")


def test_page_with_its_own_pager_ignores_a_script_that_fetches_another_list():
    page = read(
        frame(LIST + '<a href="?p=2">下一页</a><script>function hot(page){$.get("/hot", {page}, f)} hot(1)</script>')
    )

    assert (len(page.rows), page.next.family) == (6, "links")


def test_wrong_guess_at_an_endpoint_falls_back_on_the_markup():
    markup = frame(LIST + '<script>function talk(page){$.get("/talk", {page}, f)} talk(1)</script>', side="")

    guess = read(markup).next
    again = read('{"comments": []}', saved(guess)).next

    assert len(read(markup, saved(again)).rows) == 6


def test_records_whose_links_cannot_be_made_do_not_fall_back_on_a_sidebar():
    guess = read(frame("<script>function go(page){$.get('/api', {page: page}, draw)} go(1)</script>")).next

    page = read(json.dumps([{"id": 1, "title": title(1)}]), saved(guess))

    assert (page.next, page.fault) == (None, "no list")
