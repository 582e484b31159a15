import base64
import hmac
import json
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.support.news import find
from tests.support.site import Reply
from tests.support.storing import store_page
from webclassify.actions.running import digests
from webclassify.actions.running.delivery import sending
from webclassify.actions.running.delivery.messages import WEBHOOKS
from webclassify.actions.running.delivery.report import DeliveryError, Entry, Report
from webclassify.entities import Digest, Source
from webclassify.files import read_table
from webclassify.store.attachments import Attachment, keep_file, set_attachments
from webclassify.store.digests import update_digest
from webclassify.store.sources import save_source
from webclassify.store.tables.base import now
from webclassify.store.tables.watching import notices, sources

HOOK = "/hook?key=t0ken-s3cret"
HOSTILE = "=1+1 ](http://a.example) <@all> <b>**粗**</b>\n# \x0b&amp;"
ATOM = {"": "http://www.w3.org/2005/Atom"}


def break_a_source(database):
    with database.write() as connection:
        save_source(connection, Source("http://127.0.0.1/tzgg/", "通知"))
        connection.execute(sources.update().values(status="down", problem="HTTP 503"))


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


def test_broken_source_causes_one_delivery_and_is_named_in_later_ones(db, site):
    site[HOOK] = "ok"
    digests.create_digest(db, Digest("d", site.url(HOOK)))
    break_a_source(db)
    sending.send_digest(db, "d")
    sending.send_digest(db, "d")
    find(db, "一")
    sending.send_digest(db, "d")

    assert [[broken["problem"] for broken in json.loads(hit.body)["broken"]] for hit in site.hits] == [["HTTP 503"]] * 2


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
        ("feishu", '{"code": 19021, "msg": "sign match fail"}', "19021"),
        ("wecom", "<html>Sign in</html>", "no errcode"),
        ("json", Reply(status=500), "HTTP 500"),
        ("json", Reply(status=302, headers={"Location": "/"}), "HTTP 302"),
    ],
)
def test_refusal_keeps_the_entries_and_shows_no_token(db, site, form, reply, message):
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
    assert titles == ["[异常] 通知: down", "二", " ".join(HOSTILE.split())]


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
