"""Each story once, with its facts."""

import json
from dataclasses import replace
from datetime import date, timedelta

import pytest
import sqlalchemy as sa
import time_machine
from openpyxl import load_workbook

import webclassify
from tests.support.columns import Column
from tests.support.corpora import run
from tests.support.county import collect_county
from tests.support.crawling import NO_DELAY
from tests.support.news import find
from tests.support.site import Reply
from tests.support.storing import store_page
from webclassify.actions.results.stars import star
from webclassify.actions.results.subjects import get_subject, save_subject
from webclassify.actions.running import digests, tasks
from webclassify.actions.running.delivery import sending
from webclassify.actions.running.delivery.messages import WEBHOOKS
from webclassify.actions.running.delivery.wording import Wording
from webclassify.demo.county import pages
from webclassify.entities import Digest, State, Subject, Task, Verdict
from webclassify.find.judged_pages import save_pages
from webclassify.find.marks import mark_pages
from webclassify.page.urls import url_key
from webclassify.schedules import Schedule
from webclassify.store import migrate
from webclassify.store.crawls import crawl_id_of
from webclassify.store.database import Database, resolve_url
from webclassify.store.runs import Run
from webclassify.store.tables.base import now
from webclassify.store.tables.marks import Standing
from webclassify.store.tables.tasks import jobs
from webclassify.watch.sources import list_sources

NEVER = Schedule.parse(cron="0 8 29 2 *", timezone="Asia/Shanghai")


def day(days):
    return date.today() + timedelta(days)


@pytest.fixture(autouse=True)
def _hook(site, monkeypatch):
    site["/hook"] = '{"errcode": 0}'
    monkeypatch.setattr(WEBHOOKS["wecom"], "pause_seconds", 0)


def sent(database, site, name="d"):
    before = len(site.hits)
    sending.send_digest(database, name)
    return [json.loads(hit.body) for hit in site.hits[before:]]


def test_brief_tells_a_subjects_stories_once_by_kind_and_deadline(database, site, tmp_path):
    collect_county(database, site, is_second_day=False)
    subject = save_subject(database, Subject("器械", "医疗设备, 医用耗材 -物业"))
    digest = Digest("d", site.url("/hook"), "wecom", subject_id=subject.id, schedule=NEVER, even_if_empty=True)
    digests.create_digest(database, digest)
    digests.create_digest(
        database, replace(digest, name="表", target=str(tmp_path / "a.xlsx"), format="", language="zh")
    )
    collect_county(database, site)

    [message] = sent(database, site)
    lines = [line.partition("](")[0].strip() for line in message["markdown"]["content"].splitlines()]
    assert [line for line in lines if line[0] in "*【"] == [
        *(
            "**招标采购**",
            "【新增】[示例县妇幼保健院医用耗材采购项目招标公告",
            "【新增】[示例县中医院监护仪等医疗设备采购项目招标公告",
        ),
        *("**更正**", "【新增】[示例县人民医院彩超采购项目更正公告"),  # it has none of the words, but its tender has
        *("**政策文件**", "【新增】[示例县人民政府办公室关于提升乡镇卫生院服务能力的通知"),
    ]
    assert f"截止时间 {day(12)} 09:30 · 预算 ¥1,200,000 · 采购人 示例县妇幼保健院" in lines
    assert "县财政安排专项资金，两年内更新全部乡镇卫生院的医疗设备。" in lines
    assert any(line.startswith("截止时间：") and line.endswith(f"{day(25):%m-%d}") for line in lines)
    assert (lines.count("另见 127.0.0.1"), lines[-1].startswith("监测 3 个来源：3 个正常")) == (1, True)
    assert "没有新动态。 监测 3 个来源" in sent(database, site)[0]["markdown"]["content"]

    sending.send_digest(database, "表")
    headings, *rows = load_workbook(next(tmp_path.glob("a-*.xlsx"))).active.values
    first = dict(zip(headings, rows[0], strict=True))
    assert (first["预算"], f"{first['截止时间（北京时间）']:%F %R}", first["时区"]) == (
        1_200_000,
        f"{day(12)} 09:30",
        "Asia/Shanghai",
    )
    assert (len(rows), rows[-1][0]) == (5, "栏目状况")


@pytest.mark.parametrize("columns", [("/zbgg/", "/tzgg/"), ("/tzgg/", "/zbgg/")])
def test_reposts_of_one_day_give_the_same_entry_whichever_is_fetched_first(db, site, columns):
    collect_county(db, site, is_second_day=False, columns=columns)
    digests.create_digest(db, Digest("d", site.url("/hook"), keywords=["监护仪"], schedule=NEVER))
    for column in columns:
        collect_county(db, site, columns=[column])

    [entry] = sent(db, site)[0]["entries"]
    assert [one["url"] for one in (entry, *entry["also"])] == [site.url("/tzgg/11.html"), site.url("/zbgg/10.html")]


def test_late_repost_is_only_counted_and_an_edit_says_what_changed(db, site):
    def edited(pages):
        old, new = (f"{one.year}年{one.month}月{one.day}日" for one in (day(13), day(14)))
        return pages | {
            "/zbgg/2.html": pages["/zbgg/2.html"].replace(old, new),
            "/zcwj/6.html": pages["/zcwj/6.html"].replace("月底前", "年底前"),
        }

    collect_county(db, site, is_second_day=False)
    digests.create_digest(db, Digest("d", site.url("/hook"), schedule=NEVER))
    collect_county(db, site, columns=["/zbgg/"])
    assert len(sent(db, site)[0]["entries"]) == 4
    collect_county(db, site, change=edited)

    [message] = sent(db, site)
    told = {entry["url"].removeprefix(site.origin): entry for entry in message["entries"]}
    assert told.keys() == {"/zbgg/2.html", "/zcwj/6.html", "/zcwj/15.html", "/tzgg/16.html"}
    assert told["/zbgg/2.html"]["changes"] == [
        {"name": "deadline", "before": f"{day(13)}T09:30", "after": f"{day(14)}T09:30"}
    ]
    assert told["/zcwj/6.html"]["edits"] == ["托管机构须在月底前备案 → 托管机构须在年底前备案"]
    assert told["/zbgg/2.html"]["edits"] == []
    assert message["health"]["repeats"] == 1


def test_starred_notice_is_recalled_once_before_its_deadline_as_corrected(db, site):
    collect_county(db, site)
    digests.create_digest(db, Digest("d", site.url("/hook"), keywords=["无关"]))
    other = next(source for source in list_sources(db) if source.url.endswith("/zcwj/"))
    digests.create_digest(db, Digest("other", site.url("/hook"), source_ids=[other.id]))
    assert star(db, site.url("/zbgg/1.html")) == f"{day(25)}T09:30"

    told = {}
    for days in (9, 20, 23, 24):  # it was first due in 11 days
        with time_machine.travel(now() + timedelta(days)):
            told[days] = [(one["kind"], one["facts"]["deadline"]) for body in sent(db, site) for one in body["entries"]]
            assert sent(db, site, "other") == []
    assert told == {9: [], 20: [], 23: [("due", f"{day(25)}T09:30")], 24: []}


def test_health_line_does_not_call_a_column_well_that_nothing_checks(db, site):
    collect_county(db, site, is_second_day=False)
    daily = Schedule.parse(every="1d", start=f"{day(1)} 08:00")
    task = tasks.create_task(db, Task("t", daily, (site.url("/zbgg/"), site.url("/new/"))))
    digests.create_digest(db, Digest("d", site.url("/hook"), task_ids=[task.id], language="en"))

    def line():
        return Wording(sending.preview_digest(db, "d")).health()

    assert line().startswith("Watching 2: 1 well, read since ") and line().endswith("; 1 not checked.")
    with time_machine.travel(now() + timedelta(3)):  # and no scheduler has run
        assert line() == "Watching 2: 2 not checked."


def test_notice_waits_for_the_file_that_puts_it_on_the_subject_and_an_unread_one_is_a_trouble(db, site):
    def told_after_a_run():
        webclassify.crawl("collect", seeds=[column.url], db=db.url, settings=NO_DELAY | {"RETRY_TIMES": 0})
        [message] = sent(db, site)
        return [entry["sentence"] for entry in message["entries"]], message["health"]["troubled"]

    column, subject = Column(site).add(1, 2, 3), save_subject(db, Subject("器械", "监护仪"))
    digests.create_digest(db, Digest("d", site.url("/hook"), subject_id=subject.id, schedule=NEVER, even_if_empty=True))
    told_after_a_run()
    column.add(4, 5).notices[4] += '<p><a href="/f.txt">清单.txt</a></p>'
    site["/f.txt"] = site["/a/5.html"] = Reply(status=503)
    assert told_after_a_run() == ([], 1)

    column.add(5)
    site["/f.txt"] = Reply("监护仪两台", headers={"Content-Type": "text/plain"})
    assert [told_after_a_run() for _ in range(2)] == [(["清单.txt: 监护仪两台"], 0), ([], 0)]


def test_brief_that_is_due_with_its_check_waits_for_it(db, site):
    task = tasks.create_task(db, Task("t", Schedule.parse(every="1d"), (site.url("/zbgg/"),)))
    digests.create_digest(
        db, Digest("d", site.url("/hook"), schedule=Schedule.parse(cron="@daily"), even_if_empty=True)
    )

    with time_machine.travel(now() + timedelta(2)):
        assert list(sending.send_due_digests(db, patiently=True)) == []
        keep(db, task, "检查结束")
        assert list(sending.send_due_digests(db, patiently=True)) == [("d", 0)]


def test_command_that_is_run_again_changes_only_what_is_given(db, site, monkeypatch):
    monkeypatch.setattr("webclassify.actions.running.column_tasks.start_task", lambda *_: None)
    for path, markup in pages(date.today(), is_second_day=False).items():
        site[path] = markup
    line = ["brief", "器械", site.url(), "--delay", 0, "--db", db.url]
    run(
        *line,
        "--words",
        "彩超",
        "--to",
        site.url("/hook"),
        "--secret",
        "k",
        "--at",
        "0:30",
        "--timezone",
        "Asia/Shanghai",
    )
    run(*line, "--budget-over", "50万")

    [digest], [task] = digests.list_digests(db), tasks.list_tasks(db)
    assert (digest.secret, str(digest.schedule), digest.task_ids) == ("k", "30 0 * * * (Asia/Shanghai)", [task.id])
    assert (task.schedule.cron, len(task.sources), get_subject(db, "器械").words) == ("30 23 * * *", 3, "彩超")


def keep(database, task, title):
    run = Run.join(database, f"crawl of {task.name}", "topic", {}, None)
    with database.write() as connection:
        job = {"task_id": task.id, "crawl_id": run.crawl_id, "run_id": run.id, "state": State.FINISHED.value}
        connection.execute(jobs.insert().values(settings={}, handle={}, started_at=now(), finished_at=now(), **job))
        run.leave(connection, Verdict.COMPLETE)
    store_page(database, f"http://a.example/{title}", title, title * 20, run_id=run.id)


def test_digest_covers_several_topic_tasks_and_outlives_one(database, site):
    arguments = {"seeds": "http://127.0.0.1/", "topic": "体育"}
    one, two = (tasks.create_task(database, Task(name, NEVER, spider="topic", arguments=arguments)) for name in "ab")
    digests.create_digest(database, Digest("d", site.url("/hook"), task_ids=[one.id]))
    for task, title in ((one, "首轮"), (two, "另一首轮"), (one, "足球"), (two, "加入之前")):
        keep(database, task, title)
    digests.edit_digest(database, "d", lambda digest: replace(digest, task_ids=[one.id, two.id]))
    keep(database, two, "篮球")
    find(database, "未覆盖的通知")

    assert [entry["title"] for entry in sent(database, site)[0]["entries"]] == ["足球", "篮球"]
    tasks.delete_task(database, "a")
    assert (sent(database, site), digests.list_digests(database)[0].task_ids) == ([], [two.id])
    tasks.delete_task(database, "b")
    assert digests.list_digests(database) == []


def test_digest_leaves_out_a_page_that_a_mark_has_set_aside(database, site):
    task = tasks.create_task(
        database, Task("a", NEVER, spider="topic", arguments={"seeds": site.url(), "topic": "体育"})
    )
    digests.create_digest(database, Digest("d", site.url("/hook"), task_ids=[task.id]))
    for title in ("首轮", "足球", "彩票"):
        keep(database, task, title)
    url = "http://a.example/彩票"
    row = {"link": 0, "document_id": None, "standing": Standing.KEPT.value, "odds": 1.0, "terms": {}}
    with database.write() as connection:
        row |= {"url": url, "title": "", "excerpt": ""}
        save_pages(connection, crawl_id_of(connection, "crawl of a"), {url_key(url): row})

    mark_pages(database, "crawl of a", {url: False})

    assert [entry["title"] for entry in sent(database, site)[0]["entries"]] == ["足球"]


def test_digests_of_the_last_release_keep_their_task_place_and_headings(old_db_url):
    task = "'{}', '{}', 90, false, '{\"timezone\": \"UTC\"}', false"
    with sa.create_engine(resolve_url(old_db_url), poolclass=sa.NullPool).begin() as connection:
        migrate.upgrade(connection, "0011_crawl_pages")
        for statement in (
            "tasks (name, spider, arguments, settings, reread_days, quick, schedule, paused) "
            f"VALUES ('a', 'collect', {task}), ('b', 'topic', {task})",
            "digests (name, task_id, format, target, keywords, labels, kinds, position, reported, failures) VALUES "
            + ", ".join(
                f"('{name}', {task_id}, '{form}', '/{name}', '[]', '[]', '[]', 7, '[]', 0)"
                for name, task_id, form in (("all", "NULL", "xlsx"), ("a", 1, "atom"), ("b", 2, "atom"))
            ),
        ):
            connection.execute(sa.text(f"INSERT INTO {statement}"))

    with Database.open(old_db_url) as database:
        found = [(one.task_ids, list(one.page_positions), one.language) for one in digests.list_digests(database)]
        assert found == [([], [], "en"), ([1], [], "zh"), ([2], ["2"], "zh")]
        assert digests.list_digests(database)[1].position == 7
