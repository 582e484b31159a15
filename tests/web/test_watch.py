import re
from io import BytesIO

import pytest
from openpyxl import load_workbook

from tests.support.columns import Column, frame, rows, title
from tests.support.servers import free_port
from tests.support.site import Reply
from webclassify.actions.running import digests, jobs, tasks
from webclassify.actions.running.delivery import sending
from webclassify.entities import Source, Task
from webclassify.errors import Cause
from webclassify.schedules import Schedule
from webclassify.store.database import inserted_id
from webclassify.store.jobs import add_job
from webclassify.store.tables.base import now
from webclassify.store.tables.crawling import runs
from webclassify.store.templates import save_template
from webclassify.templates import Template, save
from webclassify.watch import preview, sources
from webclassify.watch.notices.diff import Version
from webclassify.watch.queries import tracking
from webclassify.web.app import create_app
from webclassify.web.language import explain

DAILY = {"name": "通知公告", "schedule": "daily", "time": "07:30"}
CHINESE = {"Accept-Language": "zh-CN"}


@pytest.fixture(autouse=True)
def started(monkeypatch):
    """The names of the tasks that were run. Real crawls are left to the tests in the browser."""
    names = []
    monkeypatch.setattr(tasks, "run_task", lambda _, name, also=None: names.append(name))
    return names


@pytest.fixture
def column(site):
    return Column(site).add(*range(1, 8))


def begin(client, url, **form):
    return client.post("/watch/new", data={"url": url, **form}).location


def pick(client, draft, part, text, **form):
    number = re.search(rf'data-number="(\d+)"[^>]*>{text}', client.get(f"{draft}/page/{part}").text)[1]
    return client.post(f"{draft}/pick/{part}", data={"number": number, **form}, follow_redirects=True)


def upload(client, text, name="栏目.csv", encoding="utf-8"):
    return client.post("/watch/import", data={"file": (BytesIO(text.encode(encoding)), name), **DAILY})


def record(client, *versions):
    """Let a run find each (number, text) in turn."""
    with client.database.write() as connection:
        job = add_job(connection, "past", "collect", {}, settings={})
        run = runs.insert().values(crawl_id=job.crawl_id, started_at=now(), spent=0)
        run_id = inserted_id(connection, run)
        for number, text in versions:
            tracking.track(connection, run_id, number, f"http://a.example/{number}", Version(title(number), None, text))


def test_detected_column_is_saved_with_its_schedule_and_no_template(client, column, started):
    draft = begin(client, column.url)
    shown = client.get(draft).text
    client.post(f"{draft}/schedule", data=DAILY)

    assert title(3) in shown
    assert "共49户" in shown
    assert [(one.name, one.template) for one in sources.list_sources(client.database)] == [("通知公告", None)]
    assert (tasks.get_task(client.database, "通知公告").schedule.cron, started) == ("30 7 * * *", ["通知公告"])


@pytest.mark.parametrize(("path", "said"), [(None, "“通知公告”不是网址"), ("/none", "没有这个页面（HTTP 404）")])
def test_bad_url_is_explained_beside_the_field(client, site, path, said):
    reply = client.post("/watch/new", data={"url": site.url(path) if path else "通知公告"}, headers=CHINESE)

    assert reply.status_code == 400
    assert said in re.search(r'id="url-note" role="alert">(.*?)<', reply.text)[1]


def test_site_that_cannot_be_reached_is_explained(client):
    reply = client.post("/watch/new", data={"url": f"http://127.0.0.1:{free_port()}/"}, headers=CHINESE)

    assert "无法连接到这个网站" in reply.text


def test_every_stored_cause_is_told_in_chinese(client):
    causes = [words for name, words in vars(Cause).items() if name.isupper()]

    with client.application.test_request_context(headers=CHINESE):
        assert [cause for cause in causes if explain(f"page 2 of the list: {cause}: x").isascii()] == []


def test_rows_without_links_are_picked_named_and_keyed_by_their_title(client, site):
    prices = "".join(f"<tr><td>{name}</td><td>{n}.50元</td></tr>" for n, name in enumerate(["白菜", "萝卜", "土豆"]))
    site["/"] = frame(f"<table>{prices}</table>", side="")
    draft = begin(client, site.url())

    assert "No list was detected" in client.get(draft).text
    pick(client, draft, "list", "萝卜", role="rows")
    pick(client, draft, "list", "1.50元", role="own", name="价")
    client.post(f"{draft}/pick/list", data={"field": "价", "new_name": "价格"})
    assert "价格: 2.50元" in client.get(draft).text
    client.post(f"{draft}/schedule", data=DAILY)
    section = preview.open_template(client.database, sources.list_sources(client.database)[0].template).list
    assert (section.key, list(section.fields)) == (["title"], ["title", "价格"])


@pytest.mark.parametrize(
    ("text", "form", "said"),
    [
        ("政务动态", {"role": "date"}, "not in one of the list"),
        ("政务动态", {"role": "next"}, "no link to another page"),
        (title(7), {"role": "own", "name": " "}, "Give the field a name"),
        (title(7), {"role": "rows", "number": "9" * 30}, "Nothing is picked"),
    ],
)
def test_pick_that_cannot_work_is_explained_and_changes_nothing(client, column, text, form, said):
    draft = begin(client, column.url)

    assert said in pick(client, draft, "list", text, **form).text
    assert "Undo my picks" not in client.get(draft).text


def test_list_whose_links_lead_nowhere_is_refused(client, site, column):
    site["/tzgg/"] = frame(f"<ol>{rows()}</ol>", side=rows('<li><a href="#">第{n}个栏目</a></li>'))
    draft = begin(client, column.url)

    assert "no list whose rows can be read" in pick(client, draft, "list", "第2个栏目", role="rows").text
    assert "Rows on this page: 6" in client.get(draft).text


def test_trial_reads_the_next_page_and_names_the_notices_that_do_not_fit(client, site, column):
    draft = begin(client, column.url)
    pick(client, draft, "notice", title(7), role="title")
    site["/a/6.html"] = "<p>验收改到下周，详情另行通知各乡镇。</p>"

    shown = client.post(f"{draft}/test", follow_redirects=True).text

    assert "Next page: 2 rows" in shown
    assert shown.count("Nothing was found for") == 1
    assert "共28户" in shown


def test_column_that_is_watched_again_is_updated_and_keeps_its_cookie(client, site, column):
    client.post(f"{begin(client, column.url, cookies='sid=hush')}/schedule", data=DAILY)
    site.hits.clear()
    draft = client.post("/watch/new/from/1").location
    client.post(f"{draft}/schedule", data={"name": "公告", "schedule": "keep"})

    assert site.hits[0].headers["Cookie"] == "sid=hush"
    assert [(one.name, one.cookies) for one in sources.list_sources(client.database)] == [("公告", {"sid": "hush"})]
    assert [task.schedule.cron for task in tasks.list_tasks(client.database)] == ["30 7 * * *"]


def test_column_is_paused_moved_out_of_its_group_and_removed(client):
    upload(client, "名称,网址\n通知公告,http://a.example/\n招标信息,http://b.example/\n", encoding="gbk")

    def plans():
        return {task.name: (len(task.sources), task.paused) for task in tasks.list_tasks(client.database)}

    client.post("/watch/columns/1/pause-group")
    assert plans() == {"栏目": (2, True)}
    client.post("/watch/columns/1/edit", data={"name": "丙", "schedule": "1h"})
    assert plans() == {"栏目": (1, True), "丙": (1, False)}
    client.post("/watch/columns/1/remove")
    assert plans() == {"栏目": (1, True)}
    assert client.get("/watch/columns/1").status_code == 404


@pytest.mark.parametrize(
    ("text", "name", "said"),
    [
        ("名称,网址\n甲,http://a.example/\n乙,htp://b\n", "a.csv", "a.csv, row 3"),
        ("名称\n甲\n", "a.csv", "holds no URL"),
        ("网址,模板\nhttp://a.example/,t.json\n", "a.csv", "not a template file"),
        ("网址,代理\nhttp://a.example/,http://b.example:1\n", "a.csv", "or a proxy"),
        ("网址\nhttp://a.example/\n", "a.doc", "not a spreadsheet"),
    ],
)
def test_faulty_sheet_is_explained_and_leaves_nothing(client, text, name, said):
    assert said in upload(client, text, name).text
    assert (sources.list_sources(client.database), tasks.list_tasks(client.database)) == ([], [])


def test_edit_takes_a_stored_template_and_no_file(client, tmp_path):
    sources.add_sources(client.database, [Source("http://a.example/")])
    save(Template(fields={"title": "h1"}), tmp_path / "t.json")
    with client.database.write() as connection:
        save_template(connection, "公告", Template(fields={"title": "h1"}))

    def choose(choice):
        client.post("/watch/columns/1/edit", data={"name": "甲", "schedule": "keep", "template": choice})
        return sources.list_sources(client.database)[0].template

    assert [choose(one) for one in ("use 公告", f"use {tmp_path}/t.json", "detect")] == ["公告", "公告", None]


@pytest.mark.parametrize(
    "body", [b"", b"%PDF-1.4\0\xff", "<div>" * 3000 + "深", "<div>" * 20_000, "<frameset><frame src=x>"], ids=len
)
def test_page_that_is_no_list_breaks_no_step(client, site, body):
    site["/"] = Reply(body)
    replies = [client.post("/watch/new", data={"url": site.url()})]
    if draft := replies[0].location:
        replies += [client.get(draft + step) for step in ("", "/pick/list", "/pick/notice", "/page/list", "/schedule")]
        replies += [client.post(draft + step, data={"role": "rows", "number": 2}) for step in ("/pick/list", "/test")]

    assert {reply.status_code for reply in replies} <= {200, 302, 400}


def test_board_is_paged_and_searched(client):
    sources.add_sources(client.database, [Source(f"http://a.example/{n}/", f"栏目{n}号") for n in range(30)])

    def names(query):
        return re.findall(r"栏目(\d+)号", client.get(f"/watch/?{query}").text)

    assert (len(names("")), names("page=2"), names("q=/17/")) == (25, ["4", "3", "2", "1", "0"], ["17"])


def test_board_that_refuses_an_address_still_links_to_its_own_next_page(client):
    sources.add_sources(client.database, [Source(f"http://a.example/{n}/", f"栏目{n}号") for n in range(30)])

    refused = client.post("/watch/new", data={"url": "", "screen": "/watch/"})

    assert (refused.status_code, re.findall('rel="next" href="(.*?)"', refused.text)) == (400, ["/watch/?page=2"])


def test_changes_are_paged_filtered_and_shown_word_by_word(client):
    record(client, *((n, "请于17时前报送。") for n in range(1, 61)), (3, "请于11时前<b>报送。"))

    def ids(query):
        return [int(n) for n in re.findall(r'/watch/changes/(\d+)"', client.get(f"/watch/changes/?{query}").text)]

    assert (ids("") + ids("page=2"), ids("kind=changed")) == (list(range(1, 62)), [61])
    assert "请于<del>17</del><ins>11</ins>时前<ins>&lt;b&gt;</ins>报送。" in client.get("/watch/changes/61").text


def test_lists_can_be_read_from_either_database(database):
    client = create_app(database).test_client()
    client.database = database
    sources.add_sources(database, [Source("http://a.example/")])
    record(client, (1, "发放补贴。"))

    paths = [
        "",
        "columns/1",
        "changes/?column=1&kind=new&page=9",
        "changes/1",
        "brief/download",
        "brief/?days=30",
        "subjects/",
    ]

    assert {client.get(f"/watch/{path}").status_code for path in paths} == {200}


def test_downloaded_digest_holds_the_changes_with_a_keyword(client):
    record(client, (1, "发放补贴。"), (2, "停水一天。"))

    sheet = load_workbook(BytesIO(client.get("/watch/brief/download?days=7&words=补贴，资助").data)).active

    assert [row[1] for row in sheet.values] == ["title", title(1), None]


def test_webhook_is_tested_and_its_failure_told_without_its_address(client, site):
    site["/hook-token"] = "{}"
    client.post("/watch/digests/", data={"name": "日报", "target": site.url("/hook-token"), "secret": "hush-hush"})

    delivered = client.post("/watch/digests/1/test", follow_redirects=True).text
    site["/hook-token"] = Reply(status=500)
    refused = client.post("/watch/digests/1/test").text

    assert ("was delivered" in delivered, "not taken: HTTP 500" in refused) == (True, True)
    assert not re.search(f"hook-token|hush|{site.origin}", delivered + refused)


def test_digest_cannot_name_a_file(client, tmp_path):
    reply = client.post("/watch/digests/", data={"name": "日报", "target": str(tmp_path / "a.xlsx")})

    assert 'id="target-note" role="alert"' in reply.text
    assert digests.list_digests(client.database) == []


def test_old_tab_reaches_neither_the_column_nor_the_digest_that_was_added_next(client):
    for name in ("甲", "乙"):
        upload(client, f"名称,网址\n{name},http://127.0.0.1/{len(sources.list_sources(client.database))}\n")
        client.post("/watch/digests/", data={"name": name, "target": "http://127.0.0.1/hook"})
        replies = [client.post(path) for path in ("/watch/columns/1/remove", "/watch/digests/1/remove")]

    assert [reply.status_code for reply in replies] == [404, 404]
    assert [one.name for one in (*sources.list_sources(client.database), *digests.list_digests(client.database))] == [
        "乙",
        "乙",
    ]


def test_digest_of_a_removed_group_does_not_become_one_of_every_column(client):
    reply = client.post("/watch/digests/", data={"name": "日报", "target": "http://127.0.0.1/hook", "group": "1"})

    assert ('id="group-note" role="alert"' in reply.text, digests.list_digests(client.database)) == (True, [])


def test_column_without_its_key_asks_for_its_cookie_and_an_edit_keeps_it(client, column, key_file):
    client.post(f"{begin(client, column.url, cookies='sid=hush')}/schedule", data=DAILY)
    kept = key_file.rename(key_file.with_name("lost"))

    for path in ("", "columns/1", "columns/1/edit"):
        assert "its cookie must be entered again" in client.get(f"/watch/{path}").text
        assert "请重新填写：Cookie" in client.get(f"/watch/{path}", headers=CHINESE).text
    assert "请重新填写：Cookie" in client.post("/watch/new/from/1", headers=CHINESE).text
    client.post("/watch/columns/1/edit", data={"name": "甲", "schedule": "keep"})
    kept.rename(key_file)
    assert [(one.name, one.cookies) for one in sources.list_sources(client.database)] == [("甲", {"sid": "hush"})]

    key_file.unlink()
    client.post("/watch/columns/1/edit", data={"name": "甲", "schedule": "keep", "cookies": "sid=new"})
    assert [(one.is_broken, one.cookies) for one in sources.list_sources(client.database)] == [(False, {"sid": "new"})]


def test_digest_without_its_key_is_entered_again_and_delivers_what_waited(client, site, key_file):
    site["/hook"] = "ok"
    client.post("/watch/digests/", data={"name": "日报", "target": site.url("/hook"), "secret": "hush"})
    record(client, (1, "发放补贴。"))
    key_file.unlink()

    assert "请重新填写：Webhook 地址，签名密钥" in client.get("/watch/digests/", headers=CHINESE).text
    assert "must be entered again" in client.post("/watch/digests/1/test").text
    assert (
        'id="target-note" role="alert"'
        in client.post("/watch/digests/1", data={"name": "日报", "target": "a.xlsx"}).text
    )
    client.post("/watch/digests/1", data={"name": "日报", "target": site.url("/hook"), "secret": "hush"})

    assert (sending.send_digest(client.database, "日报"), len(site.hits)) == (1, 1)


def test_no_screen_shows_a_secret_or_a_node(client, site):
    source = Source("http://me:hush@a.example/", headers={"Key": "hush"}, cookies={"a": "hush"}, proxy="http://hush:1")
    sources.add_sources(client.database, [source])
    node = site.origin.replace("//", "//me:hush@")  # it answers 404, so the job fails
    task = tasks.create_task(client.database, Task("远程", Schedule.parse(every="1h"), (source.url,), node=node))
    job = tasks.run_if_due(client.database, task.id)

    paths = ["", "columns/1", "columns/1/edit", f"columns/1/runs/{job.id}", "digests/", "changes/?column=1"]
    replies = [client.get(f"/watch/{path}") for path in paths]

    assert jobs.get_job(client.database, job.id).problem
    assert {reply.status_code for reply in replies} == {200}
    assert not re.search(f"hush|{site.origin.removeprefix('http://')}", "".join(reply.text for reply in replies))
