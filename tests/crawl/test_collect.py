"""The collect spider, as real processes on a loopback column."""

import json
import os
import signal

import pytest

from tests.support.columns import Column, frame, notice_page, rows, title
from tests.support.crawling import ONE_AT_A_TIME, wait_until
from tests.support.servers import needs_chromium
from tests.support.site import Reply, redirect
from tests.support.watching import NO_RETRY, changes, sources
from webclassify.entities import Source
from webclassify.store.database import Database
from webclassify.store.sources import save_source
from webclassify.watch.changes import diff_of_change, notice_history, recent_changes


@pytest.fixture
def column(site):
    return Column(site).add(*range(1, 13))


def file(body):
    etag = f'"{len(body)}"'
    return lambda hit: (
        Reply(status=304) if hit.headers.get("If-None-Match") == etag else Reply(body, headers={"ETag": etag})
    )


def test_runs_record_what_is_new_changed_and_removed(crawls, db_url, site, column, monkeypatch, tmp_path):
    crawls.db = db_url
    monkeypatch.setenv("WEBCLASSIFY_FILES", str(tmp_path / "files"))
    column.notices[5] += '<p><a href="/f/5.txt">验收名单.txt</a></p>'
    column.notices[6] += '<p><a href="/f/6.txt">评分表.txt</a></p>'
    column.notices[10] = "<p>甲。</p><p>围观 {hits}</p>" + column.notices[10]
    site["/f/5.txt"], site["/f/6.txt"] = file("东山村"), file("满分一百")
    crawls.run("collect", seeds=column.url)
    column.add(13)
    column.notices[2] = column.notices[2].replace("9时", "14时")
    site["/f/5.txt"] = file("东山村、西河村")
    column.unlisted.add(1)
    del column.notices[3]
    site["/a/4.html"] = redirect("/")
    site["/a/7.html"] = frame("<p>您访问的信息不存在</p>")
    site["/a/8.html"] = "<h1>系统维护中</h1>"
    site["/a/9.html"] = Reply(status=500)
    site["/"] = frame("")

    crawls.run("collect", seeds=column.url, settings=NO_RETRY)

    assert changes(crawls, 1) == [(n, "new") for n in range(1, 13)]
    assert changes(crawls, 2) == [
        (2, "changed"),
        (3, "removed"),
        (4, "removed"),
        (5, "changed"),
        (7, "removed"),
        (13, "new"),
    ]
    assert {row.title: bool(row.removed_at) for row in crawls.rows()} == {
        title(n): n in (3, 4, 7) for n in range(1, 14)
    }
    assert sorted(crawls.rows("SELECT name, text FROM attachments")) == [
        ("评分表.txt", "满分一百"),
        ("验收名单.txt", "东山村、西河村"),
    ]
    assert "If-None-Match" in [hit for hit in site.hits if hit.path == "/f/6.txt"][1].headers
    with Database.open(db_url) as database:
        found = recent_changes(database, source=column.url)
        edited = next(change for change in found if change.kind == "changed" and change.title == title(2))
        assert "[-9-]{+14+}时" in str(*diff_of_change(database, edited.id))
        assert [len(version["edits"]) for version in notice_history(database, edited.url)] == [0, 1]
        assert {(change.run_id, change.first_run) for change in found} == {(1, True), (2, False)}


def test_health_tells_each_sources_trouble_apart_and_nothing_is_removed(crawls, site, make_site):
    columns = [Column(make_site()).add(n) for n in range(1, 6)]
    seeds = ",".join(column.url for column in columns)
    for column in columns:
        column.add(20, 21)
    crawls.run("collect", seeds=seeds)
    columns[0].add(22)
    columns[2].notices.clear()
    columns[3].site["/tzgg/"] = frame('<iframe src="/new"></iframe>')
    columns[4].site.routes.clear()

    log = crawls.run("collect", seeds=seeds)

    assert [source.status for source in sources(crawls)] == [
        "ok",
        "nothing new",
        "suddenly empty",
        "layout changed",
        "down",
    ]
    assert changes(crawls, 2) == [(22, "new")]
    assert "down: HTTP 404" in log
    assert "source remove" not in log


def test_mistyped_seed_is_named_with_the_way_to_remove_it_and_no_other_crawl_asks_for_it(crawls, site):
    column = Column(site).add(1, 2)

    log = crawls.run("collect", seeds=f"{column.url},{site.url('/tzg/')}")
    crawls.run("collect", seeds=column.url)

    assert "never been read. If it is a mistake: webclassify source remove 2" in log
    assert site.fetched.count("/tzg/") == 1


def test_quick_run_stops_early_unless_the_last_walk_broke_off(crawls, site, column):
    crawls.run("collect", seeds=column.url)
    column.add(*range(13, 20))
    second, site["/tzgg/?page=2"] = site.routes["/tzgg/?page=2"], Reply(status=503)
    crawls.run("collect", seeds=column.url, quick="yes", settings=NO_RETRY)
    site["/tzgg/?page=2"] = second
    crawls.run("collect", seeds=column.url, quick="yes")
    site.hits.clear()

    crawls.run("collect", seeds=column.url, quick="yes")

    assert changes(crawls, 3) == [(13, "new"), (14, "new")]
    assert site.fetched == ["/tzgg/"]


def test_notices_older_than_the_window_are_read_once(crawls, site, column):
    crawls.run("collect", seeds=column.url, reread_days=90)
    site.hits.clear()

    crawls.run("collect", seeds=column.url, reread_days=90)

    assert (len(crawls.rows()), site.fetched) == (12, ["/tzgg/"])


def test_killed_run_resumes_to_the_same_rows_and_changes(crawls, site, column):
    site["/a/8.html"] = Reply(delay=30)
    process = crawls.start("collect", seeds=column.url, settings=ONE_AT_A_TIME)
    wait_until(lambda: "/a/8.html" in site.fetched)
    os.kill(process.pid, signal.SIGKILL)
    process.join()
    column.add(8)

    crawls.run("collect", seeds=column.url)

    assert changes(crawls, 1) == [(n, "new") for n in range(1, 13)]
    assert site.fetched.count("/a/12.html") == 1


def test_template_keeps_keyed_rows_as_a_series(crawls, site, tmp_path):
    section = {"rows": "tr", "key": "品种", "fields": {"品种": "td:nth-child(1)", "价格": "td:nth-child(2)"}}
    (path := tmp_path / "菜价.json").write_text(json.dumps({"version": 1, "list": section}))
    for price in ("2.4", "2.9"):
        site["/p"] = frame(f"<table><tr><th>品种<th>价格<tr><td>白菜<td>{price}<tr><td>萝卜<td>1.8</table>")
        crawls.run("collect", seeds=site.url("/p"), template=path)

    series = crawls.rows("SELECT template, fields FROM records WHERE key = '白菜' ORDER BY run_id")
    assert [(name, json.loads(fields)["价格"]) for name, fields in series] == [("菜价", ["2.4"]), ("菜价", ["2.9"])]
    assert crawls.rows("SELECT title, kind FROM changes WHERE run_id = 2") == [("白菜", "changed")]


def test_taking_up_a_template_changes_no_notice(crawls, site, tmp_path):
    column = Column(site).add(1, 2, 3)
    template = {"version": 1, "fields": {"text": "#text p", "结语": "#text p + p"}}
    (path := tmp_path / "t.json").write_text(json.dumps(template))
    crawls.run("collect", seeds=column.url)

    crawls.run("collect", seeds=column.url, template=path)

    assert changes(crawls, 2) == []
    assert [row.text.endswith("档案。") for row in crawls.rows()] == [True] * 3
    assert len(crawls.rows("SELECT * FROM records")) == 3


def test_headers_and_cookies_go_to_the_sources_host_alone_and_to_no_log(crawls, site, make_site):
    column, elsewhere = Column(site).add(1, 2), make_site("127.0.0.2")
    site["/a/1.html"], elsewhere["/1"] = redirect(elsewhere.url("/1")), notice_page(title(1), "<p>见下。</p>")
    with Database.open(crawls.db) as database, database.write() as connection:
        save_source(connection, Source(column.url, headers={"X-Key": "s3cret"}, cookies={"sid": "s3cret"}))

    log = crawls.run(
        "collect", seeds=column.url, settings={"LOG_LEVEL": "DEBUG", "WEBCLASSIFY_ALLOWED_NETWORKS": "127.0.0.2/32"}
    )

    sent = {(hit.headers.get("X-Key"), hit.headers.get("Cookie")) for hit in site.hits if hit.path != "/robots.txt"}
    assert sent == {("s3cret", "sid=s3cret")}
    assert elsewhere.fetched == ["/1"]
    assert "s3cret" not in log + str(elsewhere.hits)
    assert "publicsuffix" not in log


def test_sources_proxy_carries_every_request(crawls, site, make_site):
    column, proxy = Column(site).add(1), make_site()
    for path, reply in site.routes.items():
        proxy[site.url(path)] = reply
    with Database.open(crawls.db) as database, database.write() as connection:
        save_source(connection, Source(column.url, proxy=proxy.origin.replace("//", "//user:s3cret@")))
    site["/tzgg/"] = proxy[column.url] = frame(
        f'<ul><li><a href="/a/1.html">{title(1)}</a>2024-03-02</li></ul>共1条', side=""
    )

    log = crawls.run("collect", seeds=column.url, settings={"LOG_LEVEL": "DEBUG"})

    assert (crawls.titles(), site.hits, "s3cret" in log) == ({title(1)}, [], False)


def test_posted_json_list_with_a_row_that_is_a_file(crawls, site):
    Column(site).add(1, 2)
    listed = [
        {"title": title(1), "url": "/a/1.html"},
        {"title": title(2), "url": "/a/2.html"},
        {"title": "名单", "url": "/get?id=3"},
    ]
    site["/l"] = frame("<script>function go(p){$.post('/api', {no: p}, draw)} go(1)</script>")
    site["/api"] = lambda hit: json.dumps(listed[2:] if hit.body != b"no=1" else listed[:2])  # past the end: the last
    site["/get?id=3"] = Reply(
        "东山村",
        headers={
            "Content-Type": "text/plain",
            "Content-Disposition": "attachment; filename=名单.txt".encode("gbk").decode("latin-1"),
        },
    )

    crawls.run("collect", seeds=site.url("/l"))

    assert crawls.titles() == {title(1), title(2), "名单"}
    assert crawls.rows("SELECT text FROM pages WHERE title = '名单'") == [("东山村",)]
    assert crawls.rows("SELECT name FROM attachments") == [("名单.txt",)]


def test_empty_shell_fails_with_advice_that_works(crawls, site):
    Column(site).add(1, 2)
    site["/"] = '<ul id="app"></ul><script src="/app.js"></script>'
    site["/app.js"] = Reply(
        f"app.innerHTML = {json.dumps(rows(numbers=[2, 1]))}", headers={"Content-Type": "text/javascript"}
    )

    assert "-a render=yes" in crawls.run("collect", seeds=site.url(), status=1)
    needs_chromium()
    crawls.run("collect", seeds=site.url(), render="yes")
    assert crawls.titles() == {title(1), title(2)}
