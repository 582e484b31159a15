"""Facts in the database: from a crawl to the view, the filters, the story and the screen."""

import json

import pytest
import sqlalchemy as sa

import webclassify
from tests.support.corpora import run
from tests.support.crawling import NO_DELAY
from tests.support.site import Reply, document
from tests.support.storing import store_page
from webclassify.actions.results.deleting import carry_out, plan_deletion
from webclassify.actions.results.fact_filters import unread_sentences
from webclassify.actions.results.search import parse_filters, search
from webclassify.actions.results.story import find_story
from webclassify.errors import UserError
from webclassify.facts import read_facts
from webclassify.facts.stories import Change
from webclassify.page import Page
from webclassify.store.database import Database
from webclassify.store.facts import keep_facts
from webclassify.web.app import create_app

NUMBER = "QC2024-G1-0017"
FIRM = "青川木器有限公司"


def tender(number=NUMBER, budget="37.5万元", deadline="2024年3月27日9:30", buyer="青川中学"):
    return f"项目编号：{number}\n采购人：{buyer}\n预算金额：{budget}\n投标截止时间：{deadline}"


def stock(database, *pages):
    """Store the pages a day apart, each on its own site."""
    urls = [f"http://site{number}.example/" for number in range(len(pages))]
    for day, (url, (title, text)) in enumerate(zip(urls, pages, strict=True), 1):
        page = Page(title=title, text=text, published_at=f"2024-03-{day:02}")
        document_id = store_page(database, url, title, text, published_at=page.published_at)
        with database.write() as connection:
            keep_facts(connection, {document_id: (page, read_facts(page))})
    return urls


def told(story):
    return [(entry.title, *(change.told() for change in entry.changes)) for entry in story.notices]


PROJECT = (
    ("实验台招标公告", tender()),
    ("实验台更正公告", f"原公告的采购项目编号：{NUMBER.lower()}\n投标截止时间延期至2024年4月27日9:30"),
    ("实验台招标公告（二次）", tender(f"{NUMBER}-1", "40万元", "2024年5月27日14:00")),
    ("实验台中标公告", f"项目编号：{NUMBER}-1\n中标供应商：{FIRM}\n中标金额：39万元"),
)
RULES = (
    ("青川县政府关于印发茶园办法的通知", "青政〔2020〕3号\n各乡镇：\n现予印发。"),
    (
        "青川县政府关于茶园的意见",
        "青政〔2024〕9号\n各乡镇：\n根据省政〔2023〕1号制定。《茶园办法》（青政[2020]3号）同时废止。",
    ),
)


def test_crawl_stores_facts_from_pages_and_files_and_an_edit_is_told(db_url, site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # where the files of a PostgreSQL database go

    def publish(deadline):
        site["/1.txt"] = Reply(tender(deadline=deadline), headers={"Content-Type": "text/plain; charset=utf-8"})
        cover = '<p>我校实验台采购项目现公开招标，详见附件。</p><p><a href="/1.txt">附件：公告.txt</a></p>'
        site["/1.html"] = document("实验台招标公告", f"<h1>实验台招标公告</h1><div>发布时间：2024-03-05</div>{cover}")
        site["/"] = document("采购", '<ul><li><a href="/1.html">实验台招标公告</a><span>2024-03-05</span></li></ul>')
        webclassify.crawl("collect", seeds=[site.url()], db=db_url, settings=NO_DELAY)

    publish("2024年3月27日9:30")
    publish("2024年4月27日9:30")

    with Database.open(db_url) as database, database.read() as connection:
        row = connection.execute(sa.text("SELECT * FROM facts WHERE budget > 1e5 AND due_at > '2024-04-27'")).one()
        story = find_story(database, site.url("/1.html"))
    assert (row.kind, row.project_number, row.budget, row.deadline) == ("tender", NUMBER, 375_000, "2024-04-27T09:30")
    assert story.own.facts.found["budget"][1:3] == ("预算金额：37.5万元", "公告.txt")
    assert [change.told() for _, change in story.edits] == ["deadline: 03-27 → 04-27"]


def test_filters_choose_pages_by_their_facts(database):
    urls = stock(database, *PROJECT, *RULES)

    def found(words="", **typed):
        return sorted(urls.index(hit.page["url"]) for hit in search(database, words, parse_filters(**typed)).hits)

    assert found(budget_over="37.5万") == [0, 2]
    assert found("二次", budget_over="300,000", originals=True) == [2]
    assert found(budget_under="375000") == [0]
    assert found(deadline_after="2024年4月27日", deadline_before="2024-04-27") == [1]
    assert found(deadline_after="today") == found(issuer="%") == []
    assert found(issuer="青川县") == found(kind="Policy") == [4, 5]
    assert found(winner="木器") == [3]


@pytest.mark.parametrize(
    "typed",
    [
        {"kind": "bid"},
        {"budget_over": "50万美元"},
        {"deadline_after": "soon"},
        {"budget_over": "9", "budget_under": "8"},
    ],
)
def test_condition_that_cannot_be_meant_is_refused(typed):
    with pytest.raises(UserError, match=next(iter(typed)).replace("_", "-")):
        parse_filters(**typed)


def test_pages_of_an_earlier_release_are_told_of_until_they_are_reprocessed(sqlite_url, tmp_path):
    with Database.open(sqlite_url) as database:
        store_page(database, "http://a.example/1", *PROJECT[0])
        with pytest.raises(UserError, match=r"facts yet: 1\. Run: webclassify reprocess"):
            find_story(database, NUMBER)

    assert [run("reprocess", "--db", sqlite_url)[0]["facts_changed"] for _ in range(2)] == [1, 0]
    run("export", str(tmp_path / "out.jsonl"), "--budget-over", "30万", "--db", sqlite_url)
    assert json.loads((tmp_path / "out.jsonl").read_text("utf-8"))["budget"] == 375_000
    assert run("search", "--purchaser", "青川", "--db", sqlite_url)[0]["facts"]["project_number"] == NUMBER
    assert run("story", NUMBER, "--db", sqlite_url)[0]["relation"] == "this page"


def test_project_is_one_story_from_any_of_its_notices(database):
    urls = stock(database, *PROJECT)

    for asked in (*urls, NUMBER):
        assert told(find_story(database, asked)) == [
            ("实验台招标公告",),
            ("实验台更正公告", "deadline: 03-27 → 04-27"),
            ("实验台招标公告（二次）", "deadline: 04-27 09:30 → 05-27 14:00", "budget: ¥375,000 → ¥400,000"),
            ("实验台中标公告",),
        ]
    assert Change("deadline", "2024-03-27T09:30", "2024-05-27T14:00") in find_story(database, urls[0]).later_changes


@pytest.mark.parametrize(
    ("first", "second"),
    [(tender("2024-001"), tender("2024-001", buyer="白塔医院")), (tender("QCZFCG-2024-1"), tender("QCZFCG-2024-2"))],
    ids=["another buyer's short number", "the next serial number"],
)
def test_like_numbers_do_not_make_one_project(sqlite_url, first, second):
    with Database.open(sqlite_url) as database:
        urls = stock(database, ("实验台招标公告", first), ("病床招标公告", second))

        assert told(find_story(database, urls[0])) == [("实验台招标公告",)]


def test_another_lot_changes_nothing(sqlite_url):
    with Database.open(sqlite_url) as database:
        stock(database, ("校舍一标段招标公告", tender()), ("校舍二标段招标公告", tender(budget="9万元")))

        assert told(find_story(database, NUMBER)) == [("校舍一标段招标公告",), ("校舍二标段招标公告",)]


def test_documents_are_linked_both_ways_by_their_numbers(database):
    old, new = stock(database, *RULES)

    def linked(asked):
        return [(entry.relation, entry.number, entry.url) for entry in find_story(database, asked).documents]

    assert linked("青政[2020]3号") == [("repealed by", "青政〔2024〕9号", new)]
    assert linked(new) == [("repeals", "青政〔2020〕3号", old), ("cites", "省政〔2023〕1号", None)]


def test_facts_and_links_go_with_a_deleted_page(database):
    old, _ = stock(database, *RULES)

    carry_out(database, plan_deletion(database, site="site1.example"))

    assert find_story(database, old).documents == []
    assert unread_sentences(database) == []


def test_screen_of_a_page_shows_its_facts_and_story(sqlite_url):
    with Database.open(sqlite_url) as database:
        urls, client = stock(database, *PROJECT, *RULES), create_app(database).test_client()
        first, repealed = (client.get("/results/page", query_string={"url": urls[n]}).text for n in (0, 4))

    assert all(
        words in first for words in ("¥375,000", "预算金额：37.5万元", "截止时间：03-27 → 04-27", "后续公告", FIRM)
    )
    assert "本文件已被其他文件废止" in repealed
