"""Finding columns on a loopback site that is laid out as a county's might be."""

import json
from datetime import timedelta
from threading import Event

import parsel
import pytest

import webclassify
from tests.support.corpora import run
from tests.support.crawling import NO_DELAY, wait_until
from tests.support.site import Reply, document, redirect
from webclassify.actions.running import column_tasks, home_pages, tasks
from webclassify.actions.running.digests import list_digests
from webclassify.actions.running.scheduling import Scheduler
from webclassify.entities import Source
from webclassify.errors import UserError
from webclassify.store.database import Database
from webclassify.store.tables.base import now
from webclassify.store.tables.home_pages import home_pages as homes_table
from webclassify.store.tables.watching import sources as sources_table
from webclassify.watch import looking
from webclassify.watch.discovery.choice import any_word, suited
from webclassify.watch.discovery.model import Column
from webclassify.watch.notices.model import Row
from webclassify.watch.sources import list_sources
from webclassify.web.app import create_app

COLUMNS = {"/tzgg/": "通知公告", "/xwdt/": "新闻动态", "/zbcg/": "招标采购", "/gk/zcwj/": "政策文件"}


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(looking, "DELAY", 0)


def rows(folder, name, count=4):
    row = (
        '<li><a href="{0}202403/t{1}.html">青川县{2}：关于办理第{1}批事项的有关情况</a><span>2024-03-{1:02}</span></li>'
    )
    return f"<ul>{''.join(row.format(folder, n, name) for n in range(count, 0, -1))}</ul>"


def box(folder, name, more=True):
    link = f'<a href="{folder}">更多&gt;&gt;</a>' * more
    return f'<div class="box-{len(folder)}"><div><h3>{name}</h3>{link}</div>{rows(folder, name)}</div>'


def list_page(folder, name):
    return document(f"{name} - 青川县", f'<div>{rows(folder, name, 6)}<div class="pager">共6条 第1/1页</div></div>')


def home_page(menu):
    links = "".join(f'<li><a href="{path}">{name}</a></li>' for path, name in menu.items())
    boxes = box("/tzgg/", "通知公告") + box("/xwdt/", "新闻动态") + box("/zbcg/", "招标采购", more=False)
    return document("青川县", f"<nav><ul>{links}</ul></nav>{boxes}")


MENU = {"/about.html": "县情简介", "/staff/": "干部名录", "/gk/": "政务公开", "/xw/": "新闻", "/delete?id=1": "删除"}


@pytest.fixture
def county(site):
    """One column is linked only from a section's front, and one not at all."""
    site["/"] = home_page(MENU)
    for folder, name in COLUMNS.items():
        site[folder] = list_page(folder, name)
    site["/xw/"] = list_page("/xwdt/", "新闻动态")
    site["/gk/"] = document("政务公开", box("/gk/zcwj/", "政策文件") + box("/tzgg/", "通知公告"))
    site["/about.html"] = document(
        "简介", f"<h1>简介</h1>{'<p>青川县位于山区，盛产茶叶，历史悠久。</p>' * 20}{rows('/xwdt/', '新闻')}"
    )
    site["/staff/"] = document(
        "名录", "".join(f'<p><a href="/staff/{n}.html">第{n}科室负责人某某</a></p>' for n in range(9))
    )
    return site


def paths(site, columns):
    return {column.url.removeprefix(site.origin): column.name for column in columns if not column.same_as}


def watched(database, site):
    return {source.url.removeprefix(site.origin) for source in list_sources(database)}


def test_columns_are_found_without_fetching_an_article_or_a_control(county):
    survey = looking.look_at(Source(county.url()))

    assert paths(county, survey.columns) == COLUMNS
    assert [(one.url, one.same_as) for one in survey.columns if one.same_as] == [
        (county.url("/xw/"), county.url("/xwdt/"))
    ]
    assert {one.newest for one in survey.columns} == {"2024-03-06"}
    assert sorted(county.fetched) == sorted(["/", *COLUMNS, *list(MENU)[:-1]])


@pytest.mark.parametrize(
    "doorway", ['<meta http-equiv="refresh" content="0;url=/main.html">', '<a href="/main.html"><img alt="进入"></a>']
)
def test_doorway_is_passed_through(county, doorway):
    county["/main.html"], county["/"] = county.routes["/"], document("青川县", doorway)

    assert paths(county, looking.look_at(Source(county.url())).columns) == COLUMNS


def test_list_that_a_script_file_loads_is_found(county):
    records = [
        {"url": f"/tzgg/{n}.html", "title": f"关于第{n}批补贴的通知", "date": f"2024-03-0{n}"} for n in (3, 2, 1)
    ]
    draw = "$('#l').html(d.map(r => `<li><a href=${r.url}>${r.title}</a>${r.date}`).join(''))"
    county["/tzgg/"] = document("通知公告", '<ul id="l"></ul><script src="/list.js"></script>')
    county["/list.js"] = f"$.getJSON('/rows', {{page: 1}}, function (d) {{ {draw} }})"
    county["/rows?page=1"] = json.dumps(records)

    assert paths(county, looking.look_at(Source(county.url())).columns) == COLUMNS


def test_few_requests_go_to_the_likeliest_links(county):
    survey = looking.look_at(Source(county.url()), max_requests=4)

    assert (set(paths(county, survey.columns)), len(county.hits)) == ({"/tzgg/", "/xwdt/"}, 4)
    assert survey.untried == 5


def test_robots_txt_is_obeyed_with_its_delay(county):
    county["/robots.txt"] = f"User-agent: *\nDisallow: /tzgg/\nCrawl-delay: {looking.MAX_SECONDS + 1}"
    assert "long pauses" in looking.look_at(Source(county.url())).problem
    assert county.fetched == ["/"]

    county["/robots.txt"] = "User-agent: *\nDisallow: /tzgg/"
    assert len(paths(county, looking.look_at(Source(county.url())).columns)) == 3
    assert "/tzgg/" not in county.fetched


def test_site_that_has_had_enough_is_left_and_that_is_an_error(county):
    county["/xwdt/"] = Reply(status=429)

    with pytest.raises(AssertionError, match="ended early: HTTP 429"):
        run("column", "discover", county.url())
    assert county.fetched == ["/", "/tzgg/", "/xwdt/"]


def test_column_on_another_host_is_not_given(county, make_site):
    other = make_site("127.0.0.2")
    other["/tzgg/"], county["/tzgg/"] = county.routes["/tzgg/"], redirect(other.url("/tzgg/"))

    assert "通知公告" not in {column.name for column in looking.look_at(Source(county.url())).columns}


def test_site_of_a_visitor_to_a_shared_server_may_not_be_private(county):
    with pytest.raises(UserError, match="private address"):
        looking.look_at(Source(county.url()), public_only=True)
    assert county.hits == []


def test_columns_on_the_subject_are_ticked_or_else_those_of_notices():
    def column(name, title, day="2024-03-05"):
        return Column(name, name, [Row("", title, day)])

    columns = [column("通知公告", "放假"), column("动态", "茶園开采"), column("茶园旧闻", "往事", "2019-01-01")]

    assert suited(columns, any_word(["茶园"])) == {"动态"}
    assert suited(columns, any_word(["渔业"])) == suited(columns, None) == {"通知公告"}


def test_sheet_of_home_pages_becomes_a_task_in_one_command(county, sqlite_url, tmp_path):
    (sheet := tmp_path / "单位.csv").write_text(f"单位名称,首页\n县政府,{county.url()}\n", "gbk")

    found = run("column", "discover", str(sheet), "--words", "招标，政策", "--task", "日常", "--db", sqlite_url)

    assert sorted(row["name"] for row in found if row["ticked"]) == ["招标采购", "政策文件"]
    with Database.open(sqlite_url) as database:
        assert {source.name for source in list_sources(database, "日常")} == {"县政府 招标采购", "县政府 政策文件"}
        assert tasks.get_task(database, "日常").schedule.cron == "0 8 * * *"
    assert run("column", "offers", "--db", sqlite_url) == []


def test_monthly_look_offers_new_and_moved_columns_once(county, database, db_url):
    def a_month_later():
        with database.write() as connection:
            connection.execute(homes_table.update().values(due_at=now() - timedelta(1)))
        home_pages.look_at_due(database, Event())
        return {row["name"]: row["moved_from"] for row in run("column", "offers", "--db", db_url)}

    run("column", "discover", county.url(), "--words", "政策", "--task", "日常", "--db", db_url)
    kept, county["/"] = county.routes["/"], Reply(status=503)
    assert a_month_later() == {}
    [home] = home_pages.list_homes(database)
    assert ("503" in home.problem, len(home.found), home.due_at < now() + timedelta(2)) == (True, 5, True)

    county["/"] = kept.replace("</nav>", '<a href="/zcwj/">政策文件</a><a href="/rszp/">人事招聘</a></nav>')
    county["/zcwj/"], county["/rszp/"] = county.routes.pop("/gk/zcwj/"), list_page("/rszp/", "人事招聘")
    with database.write() as connection:
        connection.execute(sources_table.update().values(status="down"))
    assert a_month_later() == {"政策文件": county.url("/gk/zcwj/"), "人事招聘": None}

    ids = [source.id for source in list_sources(database)]
    run("column", "adopt", "--db", db_url)
    assert [source.id for source in list_sources(database)] == ids  # so what has appeared meanwhile is news
    run("column", "decline", "--db", db_url)
    assert tasks.get_task(database, "日常").sources == (county.url("/zcwj/"),)
    assert (watched(database, county), a_month_later()) == ({"/zcwj/"}, {})

    run("column", "forget", "青川县", "--db", db_url)
    assert (run("column", "sites", "--db", db_url), watched(database, county)) == ([], {"/zcwj/"})


def test_scheduler_makes_the_look_that_is_due(county, sqlite_url):
    with Database.open(sqlite_url) as database:
        home_pages.remember(database, home_pages.typed_home(county.url()), UserError("down"))
        with database.write() as connection:
            connection.execute(homes_table.update().values(due_at=now()))
        with Scheduler(database, tick_seconds=0.01):
            wait_until(lambda: home_pages.count_offers(database) == 5)


def test_collect_of_a_home_page_names_the_command(county, sqlite_url):
    with pytest.raises(UserError):
        webclassify.crawl("collect", seeds=[county.url()], db=sqlite_url, settings=NO_DELAY)

    with Database.open(sqlite_url) as database:
        assert f"column discover {county.url()}" in list_sources(database)[0].problem


def test_home_page_pasted_in_the_wizard_leads_to_its_columns(county, sqlite_url, monkeypatch):
    monkeypatch.setattr(column_tasks, "start_task", lambda *_: None)  # a crawl's process is another test's matter
    with Database.open(sqlite_url) as database:
        client = create_app(database).test_client()
        with client.session_transaction() as session:
            session["csrf"] = "token"
        client.environ_base.update(HTTP_X_CSRF_TOKEN="token", HTTP_ACCEPT_LANGUAGE="en")

        assert client.post("/watch/sites/", data={"homes": "首页"}).status_code == 400
        assert client.post("/watch/new", data={"url": county.url()}).location == "/watch/sites/"
        wait_until(lambda: home_pages.count_offers(database))
        screen = parsel.Selector(client.get("/watch/sites/").text)
        assert "waiting for your choice: 5" in client.get("/watch/").text
        form = {
            name: screen.css(f"[name={name}]{only}::attr(value)").getall()
            for name, only in (("shown", ""), ("column", "[checked]"))
        }
        form |= {"schedule": "daily", "time": "07:00", "at": "08:00"}
        assert client.post("/watch/sites/choose", data=form | {"target": "a.xlsx"}).status_code == 400
        client.post("/watch/sites/choose", data=form | {"target": county.url("/hook")})
        [brief] = list_digests(database)
        assert (brief.schedule.cron, len(brief.task_ids), brief.even_if_empty) == ("0 8 * * *", 1, True)

        assert watched(database, county) == {"/tzgg/", "/zbcg/", "/gk/zcwj/"}
        assert home_pages.count_offers(database) == 0
        assert "新闻动态" in client.get("/watch/sites/?site=1").text
