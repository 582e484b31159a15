import base64
import hmac
import json
import re
import threading
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import webclassify
from tests.support.columns import Column
from tests.support.columns import title as headline
from tests.support.crawling import NO_DELAY
from tests.support.news import find
from tests.support.site import Reply
from tests.support.storing import store_page
from webclassify.actions.running import digests
from webclassify.actions.running.column_tasks import schedule_source
from webclassify.actions.running.delivery import coverage, sending
from webclassify.actions.running.delivery.messages import WEBHOOKS
from webclassify.actions.running.delivery.replies import refusal_in
from webclassify.actions.running.delivery.report import DeliveryError, Entry, Report
from webclassify.actions.running.tasks import create_task
from webclassify.entities import Digest, Source, Task
from webclassify.files import read_table
from webclassify.schedules import Schedule
from webclassify.store.attachments import Attachment, keep_file, set_attachments
from webclassify.store.digests import update_digest
from webclassify.store.sources import save_source
from webclassify.store.tables.base import now
from webclassify.store.tables.watching import notices, sources
from webclassify.watch.sources import find_sources, remove_sources

HOOK = "/hook?key=t0ken-s3cret"
HOSTILE = "=1+1 ](http://a.example) <@all> <b>**粗**</b>\n# \x0b&amp;"
ATOM = {"": "http://www.w3.org/2005/Atom"}


def break_a_source(database, status="down"):
    with database.write() as connection:
        save_source(connection, Source("http://127.0.0.1/tzgg/", "通知"))
        connection.execute(sources.update().values(status=status, problem="HTTP 503"))


def report(*titles, url="http://127.0.0.1/a(1).html"):
    return Report(
        "日报", [Entry(n, "new", title, url, "通知", None, now(), None, "") for n, title in enumerate(titles)]
    )


def test_digest_tells_each_matching_notice_once_and_nothing_of_a_first_run(database, site):
    site[HOOK] = "ok"
    find(database, "早先的补贴")
    digests.create_digest(database, Digest("d", site.url(HOOK), keywords=["补贴"], secret="k"))
    digests.create_digest(database, Digest("sport", site.url(HOOK), labels=["体育"]))
    find(database, "存档的补贴", first_run=True)
    find(database, "購車補貼", "停水通知")

    assert [sending.send_digest(database, name) for name in ("d", "d", "sport")] == [1, 0, 0]
    [hit] = site.hits
    assert [entry["title"] for entry in json.loads(hit.body)["entries"]] == ["購車補貼"]
    assert hit.headers["X-Webclassify-Signature"] == "sha256=" + hmac.new(b"k", hit.body, "sha256").hexdigest()


def test_keyword_is_found_in_an_attachment(database, tmp_path):
    digests.create_digest(database, Digest("d", "d.xlsx", keywords=["补贴"]))
    find(database, "详见附件", "停水通知")
    page = store_page(database, "http://127.0.0.1/1", "详见附件", "正文")
    file = Attachment("http://127.0.0.1/f", "f.txt", keep_file(database, tmp_path, "購車補貼".encode(), "f.txt"))
    with database.write() as connection:
        set_attachments(connection, page, [file])
        connection.execute(notices.update().where(notices.c.key == hash("详见附件")).values(document_id=page))

    assert [entry.title for entry in sending.preview_digest(database, "d").entries] == ["详见附件"]


def test_lasting_trouble_is_told_when_it_begins_then_weekly_and_when_it_ends(database, site, monkeypatch):
    site[HOOK], began, told = "ok", now(), {}
    digests.create_digest(database, Digest("d", site.url(HOOK)))
    for day in range(20):
        for module in (coverage, sending):
            monkeypatch.setattr(module, "now", lambda day=day: began + timedelta(day, minutes=-day))
        break_a_source(database, "ok" if day >= 17 else "layout changed" if day in (1, 3) else "down")
        find(database, f"第{day}天")
        sending.send_digest(database, "d")
        body = json.loads(site.hits[-1].body)
        if troubles := [(kind, one["status"]) for kind in ("broken", "recovered") for one in body[kind]]:
            [told[day]] = troubles

    down = ("broken", "down")
    assert told == {0: down, 1: ("broken", "layout changed"), 8: down, 15: down, 17: ("recovered", "down")}


def test_reminder_needs_no_run_and_a_removed_column_has_not_recovered(db, site):
    site[HOOK] = "ok"
    digests.create_digest(db, Digest("d", site.url(HOOK)))
    break_a_source(db)
    sending.send_digest(db, "d")
    assert (digests.list_digests(db)[0].due_at - now()).days == 6

    remove_sources(db, ["通知"])
    sending.send_digest(db, "d")
    assert (len(site.hits), digests.list_digests(db)[0].due_at) == (1, None)


@pytest.mark.parametrize(
    ("form", "refusal"),
    [("dingtalk", Reply('{"errcode": 430102}')), ("feishu", Reply('{"code": 230028, "msg": "audit"}', 400))],
)
def test_entry_that_a_robot_refuses_is_set_aside_and_the_rest_goes_out(database, site, monkeypatch, form, refusal):
    monkeypatch.setattr(WEBHOOKS[form], "pause_seconds", 0)
    taken = []

    def robot(hit):
        if "违禁" in hit.body.decode():
            return refusal
        taken.append(hit.body.decode())
        return '{"errcode": 0, "code": 0}'

    site[HOOK] = robot
    digests.create_digest(database, Digest("d", site.url(HOOK), form))
    find(database, "甲号", "违禁一", "乙号", "丙号", "违禁二")

    with pytest.raises(sending.SetAsideError, match=r"违禁一 http.*违禁二 http.*delivered: 3"):
        sending.send_digest(database, "d")
    assert sending.send_digest(database, "d") == 0
    assert re.findall(".号|拒收", "".join(taken)) == ["甲号", "拒收", "乙号", "丙号", "拒收"]
    assert [item["title"] for item in digests.list_digests(database)[0].set_aside] == ["违禁一", "违禁二"]


@pytest.mark.parametrize(
    "reply",
    [
        *("", "ok", "{}", "[1]", '{"code": 200}', '{"code": "0000"}', '{"code": 1, "msg": "操作成功"}', '{"id": 7}'),
        *('{"ok": true, "code": 5}', '{"status": "queued", "error": null}', "<html><body>OK</body></html>"),
    ],
)
def test_json_receiver_may_acknowledge_in_many_ways(reply):
    assert refusal_in(WEBHOOKS["json"], 200, reply.encode()) is None


@pytest.mark.parametrize(
    "reply",
    [
        *('{"errcode": 310000}', '{"code": "401", "msg": "未登录"}', '{"ok": false}', '{"success": false, "code": 0}'),
        *('{"error": {"message": "no"}}', '{"status": "error"}', '{"StatusCode": 500}', "请先登录", "Error: token"),
        *('<form><input type="password"></form>', '<!doctype html><div id="app"></div>', "<html>Anmelden</html>"),
    ],
)
def test_error_or_web_page_under_status_200_is_no_delivery(reply):
    assert refusal_in(WEBHOOKS["json"], 200, reply.encode())


def test_digests_to_one_robot_share_its_turns(database, site):
    class Waits(threading.Event):
        def wait(self, seconds):
            waited.append(seconds)

    waited = []
    for name, path in {"a": HOOK, "b": f"{HOOK}&debug=1", "other": "/hook?key=other"}.items():
        site[path] = '{"errcode": 0}'
        digest = digests.create_digest(database, Digest(name, site.url(path), "wecom"))
        with database.write() as connection:
            update_digest(connection, digest.id, due_at=now())
    find(database, "一")

    assert dict(sending.send_due_digests(database, Waits())) == {"a": 1, "b": 1, "other": 1}
    assert [bool(seconds) for seconds in waited] == [False, True, False]


def test_digest_follows_a_run_by_hand_and_a_column_that_gets_another_schedule(database, db_url, site):
    def told_after_a_run(*numbers):
        column.add(*numbers)
        webclassify.crawl("collect", seeds=[column.url], db=db_url, settings=NO_DELAY)
        return [entry["title"] for hit in site.hits if hit.body for entry in json.loads(hit.body)["entries"]]

    site[HOOK], column = "ok", Column(site)
    group = create_task(database, Task("组", Schedule.parse(every="1d"), (column.url, site.url("/other/"))))
    digests.create_digest(database, Digest("d", site.url(HOOK), task_ids=[group.id]))

    assert told_after_a_run(1, 2, 3, 4) == []
    assert told_after_a_run(5) == [headline(5)]
    schedule_source(database, find_sources(database, [column.url])[0], Schedule.parse(every="1h"))
    assert told_after_a_run(6) == [headline(5), headline(6)]


def test_delivery_that_fails_half_way_is_tried_again_from_there(db, site, monkeypatch):
    monkeypatch.setattr(WEBHOOKS["wecom"], "pause_seconds", 0)
    site[HOOK] = lambda _: json.dumps({"errcode": 45009 if len(site.hits) == 2 else 0, "errmsg": "too often"})
    digest = digests.create_digest(db, Digest("d", site.url(HOOK), "wecom"))
    titles = [f"关于第{number}批项目的公示" for number in range(100)]
    find(db, *titles)

    with pytest.raises(DeliveryError, match="45009"):
        sending.send_digest(db, "d")
    assert list(sending.send_due_digests(db)) == []
    assert digests.list_digests(db)[0].due_at <= now() + timedelta(minutes=1)
    with db.write() as connection:
        update_digest(connection, digest.id, due_at=now())
    list(sending.send_due_digests(db))

    arrived = "".join(json.loads(hit.body)["markdown"]["content"] for hit in [site.hits[0], *site.hits[2:]])
    assert {arrived.count(title) for title in titles} == {1}
    assert digests.list_digests(db)[0].problem is None


@pytest.mark.parametrize(
    ("form", "reply", "message"),
    [
        ("dingtalk", '{"errcode": 310000, "errmsg": "bad token t0ken-s3cret"}', "310000"),
        ("dingtalk", '{"errcode": 430102, "errmsg": "whatever is sent"}', "430102"),
        ("json", '{"errcode": 310000, "errmsg": "bad token t0ken-s3cret"}', "310000"),
        ("feishu", '{"code": 19021, "msg": "sign match fail"}', "19021"),
        ("wecom", "<html>Sign in</html>", "no errcode"),
        ("json", Reply(status=500), "HTTP 500"),
        ("json", Reply(status=302, headers={"Location": "/"}), "HTTP 302"),
    ],
)
def test_refusal_keeps_the_entries_and_shows_no_token(db, site, monkeypatch, form, reply, message):
    monkeypatch.setattr(WEBHOOKS[form], "pause_seconds", 0)
    site[HOOK], site["/"] = reply, "ok"
    digests.create_digest(db, Digest("d", site.url(HOOK), form))
    find(db, "一")

    with pytest.raises(DeliveryError, match=message):
        sending.send_digest(db, "d")
    assert "s3cret" not in repr(digests.list_digests(db))
    assert len(sending.preview_digest(db, "d").entries) == 1


def test_dingtalk_signs_in_the_query(db, site):
    digests.create_digest(db, Digest("d", site.url(HOOK), "dingtalk", secret="SECx"))
    with pytest.raises(DeliveryError, match="HTTP 404"):
        sending.send_trial(db, "d")

    query = parse_qs(urlsplit(site.hits[0].path).query)
    expected = hmac.digest(b"SECx", f"{query['timestamp'][0]}\nSECx".encode(), "sha256")
    assert (query["key"], base64.b64decode(query["sign"][0])) == (["t0ken-s3cret"], expected)
    assert int(query["timestamp"][0]) / 1000 == pytest.approx(now().timestamp(), abs=60)


def test_feishu_signs_in_the_body():
    body = json.loads(WEBHOOKS["feishu"].message(report("一"), "demo", 1599360473).body)

    assert (body["timestamp"], body["sign"]) == ("1599360473", "l1N0gAcBjdwBvGm1xMjOF0XSyaLRpR7tuO5dHfhAYc8=")


@given(st.sampled_from(sorted(WEBHOOKS)), st.lists(st.integers(0, 400), max_size=20), st.integers(0, 2200))
def test_messages_keep_every_entry_within_the_size_limit(form, lengths, url_length):
    webhook, whole = WEBHOOKS[form], report(*("𠮷" * n for n in lengths), url="http://127.0.0.1/" + "a" * url_length)
    parts = list(webhook.split(whole))

    assert [entry for part in parts for entry in part.entries] == whole.entries
    assert all(len(webhook.message(part, "SEC", 2e9).body) <= webhook.max_bytes for part in parts)


def test_crawled_title_stays_text_in_markdown():
    text = json.loads(WEBHOOKS["dingtalk"].message(report(HOSTILE), None, 0).body)["markdown"]["text"]
    _, line = [token.children for token in MarkdownIt().parse(text) if token.children]

    assert [token.type for token in line] == ["text", "link_open", "text", "link_close", "text"]
    assert line[1].attrs["href"] == "http://127.0.0.1/a%281%29.html"


def test_feed_keeps_earlier_entries_and_titles_as_text(db, tmp_path):
    digests.create_digest(db, Digest("d", str(tmp_path / "feed.xml")))
    break_a_source(db)
    for title in (HOSTILE, "二"):
        find(db, title)
        sending.send_digest(db, "d")

    titles = [title.text for title in ElementTree.parse(tmp_path / "feed.xml").findall("entry/title", ATOM)]
    assert titles == ["二", "[异常] 通知: down", " ".join(HOSTILE.split())]


def test_feed_does_not_overwrite_another_file(db, tmp_path):
    (tmp_path / "mine.xml").write_text("<mine/>")
    digests.create_digest(db, Digest("d", str(tmp_path / "mine.xml")))
    find(db, "一")

    with pytest.raises(DeliveryError, match="not a feed that webclassify wrote"):
        sending.send_digest(db, "d")
    assert (tmp_path / "mine.xml").read_text() == "<mine/>"


def test_each_delivery_is_a_spreadsheet_of_its_own(db, tmp_path):
    digests.create_digest(db, Digest("d", str(tmp_path / "日报.xlsx")))
    for title in ("=1+1", "二"):
        find(db, title)
        sending.send_digest(db, "d")

    sheets = [[row["title"] for row in read_table(path, ["title"])] for path in tmp_path.glob("日报-*.xlsx")]
    assert sorted(sheets) == [["=1+1"], ["二"]]
