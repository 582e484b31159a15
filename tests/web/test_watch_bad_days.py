"""What the Watch screens say when a check does not get everything, and when columns are paused, moved and renamed."""

import threading
from contextlib import suppress
from datetime import timedelta
from io import BytesIO

import pytest
import time_machine
from parsel import Selector

import webclassify
from tests.support.columns import Column, title
from tests.support.corpora import run
from tests.support.crawling import NO_DELAY, wait_until
from tests.support.site import Reply
from tests.support.storing import store_page
from tests.support.watching import NO_RETRY
from webclassify.actions.running import digests, jobs, tasks
from webclassify.actions.running.delivery.report import DeliveryError
from webclassify.actions.running.delivery.sending import preview_digest, send_digest
from webclassify.actions.running.scheduling import Scheduler
from webclassify.entities import Digest, Source, State, Status, Task
from webclassify.errors import UserError
from webclassify.schedules import Schedule
from webclassify.store.attachments import Attachment, keep_file, set_attachments
from webclassify.store.jobs import add_job, update_active_job
from webclassify.store.source_checks import add_checks
from webclassify.store.sources import list_sources
from webclassify.store.tables.base import now
from webclassify.watch import sources
from webclassify.watch.queries.health import note_fault
from webclassify.web.app import create_app

CHINESE = {"Accept-Language": "zh-CN"}
HOURLY = Schedule.parse(every="1h")
A, B = "http://127.0.0.1/a/", "http://127.0.0.1/b/"


def shown(client, path, selector):
    reply = client.get(f"/watch/{path}", headers=CHINESE)
    assert reply.status_code == 200
    return [" ".join(one.xpath("string()").get().split()) for one in Selector(reply.text).css(selector)]


def upload(client, text, group="县里"):
    form = {"file": (BytesIO(text.encode()), "栏目.csv"), "group": group, "schedule": "manual"}
    return client.post("/watch/import", data=form, headers=CHINESE, follow_redirects=True)


def test_notice_and_file_that_do_not_arrive_are_named_until_they_do(database, site):
    def check():
        webclassify.crawl("collect", seeds=[column.url], db=database.url, settings=NO_DELAY | NO_RETRY)

    client, column = create_app(database).test_client(), Column(site).add(1, 2, 3)
    check()
    assert shown(client, "", "tbody .tag") == ["正常"]
    assert shown(client, "changes/?kind=new", ".watch-feed a") == []

    column.add(4, 5, 6).notices[4] += '<p><a href="/f.txt">验收清单.txt</a></p>'
    site["/a/5.html"] = Reply(status=500)
    check()
    for path in ("", "columns/1"):
        notice, file = shown(client, path, ".watch-missing li")
        assert (title(5) in notice, "500" in notice, "验收清单.txt" in file, "404" in file) == (True,) * 4
        assert not shown(client, path, "tbody .tag.good, .watch-facts .tag.good")
    rows = shown(client, "columns/1", ".watch-notices li > :first-child")
    assert rows[:3] == [title(6), f"{title(5)} ↗ 正文未取到", f"{title(4)} 附件 1 1 个未下载"]
    assert shown(client, "changes/", ".watch-feed a") == [title(n) for n in (6, 4, 3, 2, 1)]
    link = Selector(client.get("/watch/columns/1").text).xpath("//a[.=$title]/@href", title=title(4)).get()
    file = Selector(client.get(link, headers=CHINESE).text).css(".entries .missing").get()
    assert all(words in file for words in ("验收清单.txt", "未下载", "404"))

    column.add(5)
    site["/f.txt"] = Reply("监护仪两台", headers={"Content-Type": "text/plain"})
    check()
    assert shown(client, "", ".watch-missing li, tbody .tag.warn") == []
    assert shown(client, "columns/1", ".watch-notices .tag") == ["附件 1"]
    assert shown(client, "changes/?kind=new", ".watch-feed a") == [title(n) for n in (5, 6, 4)]


def test_first_check_names_what_it_could_not_fetch_from_a_later_list_page(database, site):
    column = Column(site).add(*range(1, 13))
    column.notices[1] += '<p><a href="/f.txt">验收清单.txt</a></p>'
    site["/a/2.html"] = Reply(status=404)

    webclassify.crawl("collect", seeds=[column.url], db=database.url, settings=NO_DELAY | NO_RETRY)

    notice, file = shown(create_app(database).test_client(), "columns/1", ".watch-missing li")
    assert (title(2) in notice, "验收清单.txt" in file) == (True, True)


def test_dead_links_in_the_archive_stay_listed_and_only_news_that_fails_is_a_warning(database, site):
    def check():
        webclassify.crawl("collect", seeds=[column.url], db=database.url, settings=NO_DELAY | NO_RETRY, scheduled="yes")
        verdict = client.get("/api/runs").json["runs"][0]["verdict"]
        return verdict, client.get("/health").json["columns_needing_attention"], len(dead())

    def dead():
        return shown(client, "columns/1", "#dead li")

    client, column = create_app(database).test_client(), Column(site).add(1, 2, 3, 4, 5)
    column.notices[5] += '<p><a href="/f.txt">验收清单.txt</a></p>'
    for n in (1, 2, 3):
        site[f"/a/{n}.html"] = Reply(status=404)
    assert check() == check() == ("complete", 0, 4)  # the second asks for nothing but the list and the dead links
    assert shown(client, "", ".watch-missing li, tbody .tag.warn, tbody .tag.bad") == []
    assert (title(3) in dead()[0], "验收清单.txt" in dead()[3]) == (True, True)

    column.add(6, 7).notices[5] += '<p><a href="/g.txt">补充名单.txt</a></p>'
    site["/a/6.html"] = Reply(status=404)
    with time_machine.travel(now() + timedelta(40)):
        assert check()[1:] == (1, 4)
        notice, file = shown(client, "", ".watch-missing li")
    assert (title(6) in notice, "补充名单.txt" in file) == (True, True)


@pytest.mark.parametrize(
    ("statuses", "moment"),
    [({1: 403}, "2030-01-01"), ({1: 404}, "2024-03-05"), ({1: 404, 2: 404, 3: 404}, "2030-01-01")],
    ids=["refused", "days old", "all of them"],
)
def test_archive_notice_that_may_yet_be_had_is_a_warning(client, site, statuses, moment):
    column = Column(site).add(1, 2, 3)
    for n, status in statuses.items():
        site[f"/a/{n}.html"] = Reply(status=status)

    with time_machine.travel(moment), suppress(UserError):
        webclassify.crawl("collect", seeds=[column.url], db=client.database.url, settings=NO_DELAY | NO_RETRY)

    assert len(shown(client, "columns/1", "#missing li")) == len(statuses)


def test_column_that_is_imported_into_a_second_group_says_so_and_names_both(client):
    for name in ("甲组", "乙组"):
        tasks.create_task(client.database, Task(name, HOURLY, paused=True))
    upload(client, f"名称,网址\n通知,{A}\n招标,{B}", "甲组")

    reply = upload(client, f"名称,网址\n公告,{A}", "乙组")

    assert "“通知”已改名为“公告”" in reply.text
    assert "仍在分组“甲组”中" in reply.text
    for name in ("甲组", "乙组"):
        assert name in " ".join(shown(client, "columns/1", "#checks .hint"))
        tasks.resume_task(client.database, name)
    assert "每小时" in shown(client, "columns/1", ".watch-facts dd")


def test_columns_of_a_group_have_their_own_checks_pauses_and_history(client, site, make_site):
    def checks(number):
        return shown(client, f"columns/{number}", "#checks li .watch-extra, #checks li .tag")

    def wait_for(count):
        wait_until(lambda: sum(not job.is_active for job in jobs.list_jobs(database)) == count)

    database, go_on, other = client.database, threading.Event(), make_site()
    first, second = Column(site).add(1, 2, 3), Column(other).add(11, 12)
    site["/a/1.html"] = lambda _: go_on.wait(60) and Reply(status=503)
    tasks.create_task(database, Task("县里", Schedule.parse(), settings=NO_DELAY | NO_RETRY))
    with Scheduler(database, tick_seconds=0.1):
        upload(client, f"单位,栏目名称,网址\n住建局,通知公告,{first.url}\n")
        upload(client, f"单位,栏目名称,网址\n财政局,通知公告,{second.url}\n")
        assert shown(client, "", "tbody b, tbody .tag") == [
            "财政局 通知公告",
            "等待检查",
            "住建局 通知公告",
            "正在检查",
        ]
        client.post("/watch/columns/1/pause")
        go_on.set()
        wait_for(2)

    assert shown(client, "columns/2/runs/2", ".notice") == []
    assert site.fetched.count("/tzgg/") == site.fetched.count("/a/1.html") == 1
    assert (checks(1), checks(2)) == (
        ["首次收录 2 条", "有 1 条公告或附件未取到。", "部分完成"],
        ["首次收录 2 条", "已完成"],
    )
    for number in (1, 2):
        client.post(f"/watch/columns/{number}/edit", data={"name": f"栏目{number}", "schedule": "1h"})
    assert [task.name for task in tasks.list_tasks(database)] == ["县里", "栏目1"]
    assert (checks(1), checks(2)) == (
        ["首次收录 2 条", "有 1 条公告或附件未取到。", "部分完成"],
        ["首次收录 2 条", "已完成"],
    )
    assert shown(client, "", "tbody .tag") == ["正常", "已暂停"]
    assert shown(client, "columns/1/runs/1", ".watch-feed a") == [title(3), title(2)]


@pytest.mark.parametrize("choice", ["6h", "task-2"])
def test_column_of_a_paused_group_stays_paused_on_another_schedule(client, choice):
    tasks.create_task(client.database, Task("县里", HOURLY, (A, B), paused=True))
    tasks.create_task(client.database, Task("市里", HOURLY))

    client.post("/watch/columns/1/edit", data={"name": "甲", "schedule": choice})
    assert shown(client, "", "tbody .tag") == ["已暂停", "已暂停"]
    client.post("/watch/columns/1/resume")
    assert (
        shown(client, "columns/1", ".watch-facts .tag") != ["已暂停"] == shown(client, "columns/2", ".watch-facts .tag")
    )


def test_paused_column_raises_no_alarm_and_its_task_lets_its_turns_pass(client):
    def alarms():
        report = preview_digest(database, "日报")
        return len(report.troubles), report.health.troubled, client.get("/health").json["columns_needing_attention"]

    database = client.database
    task = tasks.create_task(database, Task("县里", HOURLY, (A,)))
    digests.create_digest(database, Digest("日报", "http://127.0.0.1/hook", task_ids=[task.id]))
    with database.write() as connection:
        note_fault(connection, 1, Status.SILENT, "nothing new for 90 days")
    assert alarms() == (1, 1, 1)

    client.post("/watch/columns/1/pause")
    assert alarms() == (0, 0, 0)
    assert tasks.run_if_due(database, task.id) is None
    assert tasks.get_task(database, "县里").next_run_at > now()
    client.post("/watch/columns/1/resume")
    assert alarms() == (1, 1, 1)


def test_column_whose_check_is_late_or_breaks_down_does_not_look_well(client, site):
    def told_to_programs():
        [column] = client.get("/api/columns").json["columns"]
        return client.get("/health").json["columns_needing_attention"], column["needs_attention"], column["paused"]

    task = tasks.create_task(client.database, Task("远程", HOURLY, (A,), node=site.origin))  # it answers 404
    with client.database.write() as connection:
        note_fault(connection, 1, Status.NOTHING_NEW, None)

    with time_machine.travel(now() + timedelta(days=1)):
        assert shown(client, "", "tbody .tag") == ["逾期未检查"]
        assert told_to_programs() == (1, True, False)
    tasks.run_task(client.database, task.name)
    assert shown(client, "", "tbody .tag") == ["检查失败"]
    assert told_to_programs() == (1, True, False)
    assert len(run("source", "list", "--broken", "--db", client.database.url)) == 1
    tasks.pause_task(client.database, task.name)
    assert told_to_programs() == (0, False, True)


def test_board_and_digest_agree_on_which_checks_are_overdue(client):
    def overdue():
        on_board = shown(client, "", "tbody .tag").count("逾期未检查")
        assert preview_digest(database, "日报").health.unchecked == on_board
        return on_board

    database = client.database
    task = tasks.create_task(database, Task("县里", HOURLY, (A,), paused=True))
    by_hand = tasks.create_task(database, Task("手动", Schedule.parse(), (B,)))
    digests.create_digest(database, Digest("日报", "http://127.0.0.1/hook", task_ids=[task.id, by_hand.id]))
    with database.write() as connection:
        for source_id in (1, 2):
            note_fault(connection, source_id, Status.NOTHING_NEW, None)

    with time_machine.travel(now() + timedelta(3)):
        tasks.resume_task(database, task.name)
        assert overdue() == 0
        with database.write() as connection:  # a check that ends before it gets to the column, as on a small budget
            job = add_job(connection, "task-1", "collect", {}, task_id=task.id, settings={}, node=None)
            add_checks(connection, job.id, list_sources(connection, [A]))
            update_active_job(connection, job.id, state=State.PARTIAL, finished_at=now())
        assert overdue() == 1
        assert "还没轮到" in shown(client, "columns/1", ".notice.warn")[0]


def test_task_that_is_resumed_checks_its_column_again_or_says_why_not(client):
    def problem(*words):
        return run("task", *words, "--db", client.database.url)[0]["problem"]

    tasks.create_task(client.database, Task("甲", HOURLY, (A,), paused=True))
    client.post("/watch/columns/1/edit", data={"name": "甲", "schedule": "6h"})
    assert shown(client, "", "tbody .tag") == ["已暂停"]
    assert (problem("resume", "甲"), sources.list_sources(client.database)[0].paused) == (None, False)

    client.post("/watch/columns/1/pause")
    assert problem("resume", "甲") == problem("list") == "Every source of the task '甲' is paused. Resume one first."


def test_no_check_is_promised_to_a_paused_column_and_a_saved_draft_is_dropped(client, site, make_site, quick_jobs):
    column, busy, go_on = Column(site).add(1, 2, 3), make_site(), threading.Event()
    tasks.create_task(client.database, Task("县里", Schedule.parse(), (column.url,)))
    client.post("/watch/columns/1/pause")
    assert "没有开始检查" in upload(client, f"名称,网址\n通知,{column.url}\n").text

    busy["/"] = lambda _: go_on.wait(60) and Reply(status=404)
    upload(client, f"名称,网址\n政策,{busy.url()}\n")
    draft = client.post("/watch/new/from/1").location
    saved = client.post(f"{draft}/schedule", data={"name": "通知", "schedule": "keep"}, follow_redirects=True)
    go_on.set()
    jobs.wait_for_job(client.database, 1)

    assert "no check has started" in saved.text
    assert client.get(draft).status_code == 410


def test_task_that_is_named_after_its_column_is_renamed_with_it_and_no_other(client):
    sources.add_sources(client.database, [Source(A), Source(B, "乙")])
    tasks.create_task(client.database, Task("政策", HOURLY, (B,)))
    for number, name, schedule in ((1, "甲", "1h"), (1, "政策", "keep"), (1, "丙", "keep"), (2, "丁", "keep")):
        client.post(f"/watch/columns/{number}/edit", data={"name": name, "schedule": schedule})

    assert [task.name for task in tasks.list_tasks(client.database)] == ["政策", "丙"]


def test_import_says_which_rows_are_home_pages(client, site):
    tasks.create_task(client.database, Task("县里", HOURLY, node=site.origin))  # so that nothing is crawled

    said = upload(client, f"名称,网址\n甲,{A}\n乙,http://127.0.0.1/\n丙,http://127.0.0.2/index.html\n").text

    assert "第 3, 4 行：已导入，但这像是网站首页" in Selector(said).css(".notice.warn::text").get()


def test_digest_is_edited_without_typing_its_secrets_again(client):
    def edit(**form):
        reply = client.post("/watch/digests/1", data={"name": "早报", "schedule": "keep", "group": "1"} | form)
        [digest] = digests.list_digests(client.database)
        return reply.status_code, digest.name, digest.target, digest.secret, digest.keywords, digest.schedule.cron

    tasks.create_task(client.database, Task("县里", HOURLY, (A,)))
    form = {"name": "日报", "target": f"{A}hush", "secret": "hush", "group": "1", "schedule": "daily", "time": "08:00"}
    client.post("/watch/digests/", data=form)
    page = client.get("/watch/digests/1").text

    assert "hush" not in page and Selector(page).css("[name=group][checked]")
    assert edit(keywords="补贴 招标") == (302, "早报", f"{A}hush", "hush", ["补贴", "招标"], "0 8 * * *")
    assert edit(target=B, schedule="daily", time="9:30") == (302, "早报", B, None, [], "30 9 * * *")
    assert [edit(**wrong)[:3] for wrong in ({"target": "a.xlsx"}, {"group": ""})] == [(400, "早报", B)] * 2


def test_mail_digest_keeps_its_account_when_its_recipients_change(client):
    account = {"sender": "me@example.com", "password": "hush", "server": "127.0.0.1:1"}
    client.post("/watch/digests/", data={"name": "日报", "target": "a@example.com"} | account)
    [before] = digests.list_digests(client.database)

    assert client.post("/watch/digests/1", data={"name": "日报", "server": "127.0.0.1:2"}).status_code == 400
    client.post("/watch/digests/1", data={"name": "日报", "target": "a@example.com，b@example.com"})

    [after] = digests.list_digests(client.database)
    assert (after.target, after.secret) == ("a@example.com, b@example.com", before.secret)


def test_board_says_that_a_digest_is_not_delivered(client, site):
    digests.create_digest(client.database, Digest("日报", site.url("/gone"), even_if_empty=True))
    with pytest.raises(DeliveryError):
        send_digest(client.database, "日报")

    assert shown(client, "", ".notice.warn") == ["以下推送未能送达：日报"]


def test_attachment_that_is_unread_says_why_in_chinese(client, tmp_path):
    page_id = store_page(client.database, A, "通知", "详见附件。")
    sha256 = keep_file(client.database, tmp_path, b"", "清单.txt")
    with client.database.write() as connection:
        set_attachments(connection, page_id, [Attachment(f"{A}1.txt", "清单.txt", sha256)])

    assert "文件里没有文字" in client.get("/results/page", query_string={"url": A}, headers=CHINESE).text
