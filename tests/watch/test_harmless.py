"""Reading a list sends nothing but what shows that list."""

import pytest

from tests.support.columns import ORIGIN, day, frame, read, rows, title

LIST = f"<ul>{rows()}</ul>"
GO = "<script>function go(n){document.f.page.value=n;document.f.submit()}</script>"
NEXT = '<a href="javascript:go(2)">下一页</a>'


def table(links):
    cells = (f"<tr><td>{title(n)}</td><td>{day(n)}</td><td>{links.format(n=n)}</td></tr>" for n in range(1, 5))
    return frame(f"<table>{''.join(cells)}</table>", side="")


@pytest.mark.parametrize(
    "others",
    [
        '<a href="/m?op=del&id={n}">删除</a>',
        '<a href="/m/e/{n}">编辑</a> <a href="/m/t/{n}">置顶</a>',
        '<a href="/m/r/{n}">设为首页推荐</a>',
        '<a href="/m/p/{n}">推送</a>',
        '<a href="/m/x/{n}" onclick="return confirm(\'好吗\')"><img src="x.gif"></a>',
    ],
)
def test_of_a_rows_links_the_one_that_shows_the_notice_is_taken(others):
    page = read(table(others + ' <a href="/a/{n}.html">查看</a>'))

    assert [(row.url, row.title) for row in page.rows] == [(f"{ORIGIN}/a/{n}.html", title(n)) for n in range(1, 5)]


def test_rows_with_nothing_but_buttons_lead_nowhere():
    page = read(table('<a href="/m/t/{n}">置顶</a> <a href="/m/d/{n}">删除</a>'))

    assert (page.rows, set(page.controls.values())) == ([], {"删除"})


def test_short_headline_that_begins_with_a_verb_is_a_row():
    page = read(frame("<ul>" + rows('<li><a href="{href}">报名通知</a><span>{day}</span></li>') + "</ul>", side=""))

    assert len(page.rows) == 6


@pytest.mark.parametrize(
    "inside",
    [
        f'<input type="radio" name="q" value="好">好{NEXT}',
        f"<p>请为本栏目的更新速度打分</p>{NEXT}",
        f'<textarea name="say"></textarea>第1页/共3页{NEXT}',
        '<a class="next" href="javascript:go(2)">下一步</a>',
        f'<input type="hidden" name="op" value="delete">{NEXT}',
    ],
)
def test_form_that_is_not_the_lists_pager_is_not_sent(inside):
    form = f'<form name="f" method="post" action="/q"><input type="hidden" name="page" value="1">{inside}</form>'

    assert read(frame(LIST + form + GO)).next is None


def test_pager_sends_the_form_that_it_names_to_where_it_aims_it():
    survey = '<form name="s" method="post" action="/q"><input name="page"><input type="radio" name="q"></form>'
    own = '<form name="f" method="post" action="/batchDelete"><input type="hidden" name="page" value="1"></form>'
    script = GO.replace("document.f.submit", "document.f.action='/list.do';document.f.submit")

    step = read(frame(f"{survey}{own}{LIST}<div>共 31 条 {NEXT}</div>{script}")).next

    assert (step.url, step.body) == (f"{ORIGIN}/list.do", "page=2")


CALL = "$.post('/notice/x', {page: 1}, draw)"


@pytest.mark.parametrize(
    "script",
    [
        f"function never() {{ {CALL} }}",
        f"function again() {{ {CALL}; again() }}",
        f"$('#b').click(function () {{ {CALL} }})",
        f"$(document).on('click', '.b', () => {CALL})",
        f"function act() {{ {CALL} }} b.addEventListener('click', act)",
        f"function act() {{ {CALL} }} b.onclick = act",
        f"function act() {{ {CALL} }} h += '<a onclick=\"act()\">'",
        f"new Vue({{methods: {{act() {{ {CALL} }}}}}})",
        f"if (confirm('好吗')) {{ {CALL} }}",
        f"layer.confirm('好吗', function () {{ {CALL} }})",
        "$.post('/notice/x', {page: 1})",
        "$.post('/notice/x', {page: 1}, function (r) { alert(r.msg); location.reload() })",
        "$.post('/notice/clearList', {page: 1}, draw)",
        "$.post('/notice/delete/1', {page: 1}, draw)",
        "axios.post('/notice', {page: 1, action: 'remove'}).then(draw)",
    ],
)
def test_call_that_does_not_show_the_list_is_not_made(script):
    assert read(frame(f"<ul></ul><script>{script}</script>", side="")).next is None


def test_shared_function_is_called_as_the_page_calls_it_at_first():
    script = "function api(what, page) { $.post('/n/' + what, {page}, draw) }"
    script += "function wipe() { api('zap', 1) } api('rows', 1)"

    assert read(frame(f"<ul></ul><script>{script}</script>", side="")).next.url == f"{ORIGIN}/n/rows"


def test_call_that_only_the_pager_makes_is_made():
    script = "function go(page) { $.post('/n/rows', {page}, draw) }"

    assert read(frame(f"<ul></ul><div>{NEXT}</div><script>{script}</script>", side="")).next.url == f"{ORIGIN}/n/rows"


@pytest.mark.parametrize(
    ("script", "path"),
    [("function go() { location.href = '/l/' } go()", "/l/"), ("function drop() { location.href = '/m/7' }", None)],
)
def test_empty_shell_leads_only_where_its_script_goes_by_itself(script, path):
    step = read(f"<script>{script}</script>").next

    assert (step and step.url) == (path and ORIGIN + path)
