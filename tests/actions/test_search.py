import random
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from tests.support.attachments import docx
from tests.support.storing import store_page
from webclassify.actions.results.search import parse_filters, search
from webclassify.errors import UserError
from webclassify.store import migrate, search_index
from webclassify.store.attachments import Attachment, keep_file, set_attachments
from webclassify.store.database import Database, resolve_url
from webclassify.store.duplicates import Original
from webclassify.store.runs import Run


@pytest.fixture(params=[1, 10**6], ids=["in batches", "in the queue"])
def _either_way(request, monkeypatch):
    monkeypatch.setattr(search_index, "BATCH_CHARACTERS", request.param)


def store(database, name, text="正文", title="通知", host="a.example", **columns):
    return store_page(database, f"http://{host}/{name}", title, text, **columns)


def found(database, typed="", *, newest=False, **filters):
    results = search(database, typed, parse_filters(**filters), newest=newest, limit=1000)
    assert results.total == len(results.hits)
    return " ".join(hit.page["url"].rpartition("/")[2] for hit in results.hits)


@pytest.mark.usefixtures("_either_way")
def test_words_are_found_as_a_reader_would_find_them(database):
    store(database, "a", "茶园补贴政策隨著ＡＩ技術調整，增长50%。", "申 报 指 南")
    store(database, "b", "He said: 贴补家用，修补。贴纸 500 C++")
    expected = {"补贴": "a", "園補貼": "a", "茶": "a", "随着ai技术": "a", "AI": "a", "申报指南": "a", "SAID": "b"}
    expected |= {"50%": "a", "c++": "b", "茶园 技术": "a", "茶园 家用": "", "指南茶": "", "茶园政策调整": "a"}

    assert {typed: found(database, typed) for typed in expected} == expected


def test_chinese_or_needs_no_spaces_unless_a_page_has_the_very_phrase(database):
    store(database, "a", "茶园的补贴")
    store(database, "b", "果园改造")
    store(database, "c", "货物或服务")
    store(database, "d", "货物")
    expected = {
        "茶园或果园": "ab",
        "茶园补贴或者果园": "ab",
        "改造 茶园或果园": "b",
        "货物或服务": "c",
        "茶园不可或缺": "",
    }

    assert {typed: "".join(sorted(found(database, typed).split())) for typed in expected} == expected


def test_typed_text_is_never_sql_or_a_pattern(database):
    store(database, "a", "茶园补贴")
    nothing = ["补贴 or 无", "补*", "补_", "%", "-补贴", "NEAR(补贴)", "title:补贴", "' OR 1=1 --", '"', "\\", "\0"]

    assert [typed for typed in nothing if found(database, typed)] == []
    assert {
        found(database, typed) for typed in ['"补贴', "补贴 OR 无", "-无", "《补贴》", "补贴\ud800", "茶园，补贴"]
    } == {"a"}


@pytest.mark.usefixtures("_either_way")
def test_title_then_frequency_then_brevity_rank_a_page(database):
    store(database, "title", "其他内容" * 9, "补贴通知")
    store(database, "twice", "补贴补贴" + "其他内容" * 8)
    store(database, "short", "补贴内容" + "其他内容" * 8)
    store(database, "long", "补贴内容" + "其他内容" * 40)

    assert found(database, "补贴") == "title twice short long"


@pytest.mark.usefixtures("_either_way")
def test_attachment_is_searched_while_the_page_has_it(database, tmp_path):
    page = store(database, "a", "详见附件")
    for text in ("茶园补贴", "果园补助"):
        file = Attachment("http://a.example/f", "指南.docx", keep_file(database, tmp_path, docx(text), ""))
        with database.write() as connection:
            set_attachments(connection, page, [file])
    [hit] = search(database, "补助").hits

    assert (hit.attachment, hit.snippet.pieces()) == ("指南.docx", [("指南.docx 果园", False), ("补助", True)])
    assert (found(database, "补贴"), found(database, "详见 果园")) == ("", "a")


def test_index_agrees_with_reading_every_page_after_rewrites(database, monkeypatch):
    monkeypatch.setattr(search_index, "BATCH_CHARACTERS", 1500)
    generator, texts = random.Random(1), {}
    for _ in range(60):
        name = str(generator.randrange(25))
        texts[name] = "".join(generator.choices("甲乙丙丁。", k=generator.randrange(30)))
        store(database, name, texts[name], title="")
    for _ in range(25):
        words = ["".join(generator.choices("甲乙丙丁", k=generator.randint(1, 3))) for _ in range(2)]
        expected = {name for name, text in texts.items() if all(word in text for word in words)}

        assert set(found(database, " ".join(words)).split()) == expected


def test_crawls_writing_at_once_lose_no_page(database, monkeypatch):
    monkeypatch.setattr(search_index, "BATCH_CHARACTERS", 1000)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: store(database, number, "补贴"), range(60)))

    assert search(database, "补贴").total == 60


@pytest.mark.parametrize("typed", ["", "正文"])
def test_filters_narrow_a_search_and_a_listing(database, typed):
    run = Run.join(database, "tea", "topic", {}, None)
    first = store(database, "a", host="www.gov.cn", label="三农", published_at="2024-03-05T23:59", run_id=run.id)
    store(database, "b", host="gov.cn:8080", label="体育", corrected_label="三农", published_at="2024-03-06")
    store(database, "c", host="notgov.cn", original=Original(first, ""))
    cases = [
        ({}, "b a c"),
        ({"label": "三农"}, "b a"),
        ({"unlabelled": True}, "c"),
        ({"site": "GOV.cn"}, "b a"),
        ({"site": "https://www.gov.cn/news/"}, "a"),
        ({"site": "%"}, ""),
        ({"crawl": "tea"}, "a"),
        ({"until": "2024年3月5日"}, "a"),
        ({"since": "2024/3/6", "label": " "}, "b"),
        ({"originals": True}, "b a"),
    ]

    assert [(given, found(database, typed, newest=True, **given)) for given, _ in cases] == cases
    assert found(database, typed, crawl="tea") == "a"
    second = search(database, typed, newest=True, limit=1, offset=1)
    assert (second.total, [hit.page["id"] for hit in second.hits]) == (3, [first])


@pytest.mark.parametrize(
    ("typed", "filters", "message"),
    [
        ("", {"since": "soon"}, "since must be a date"),
        ("", {"since": "2024-03-06", "until": "2024-03-05"}, "later than"),
        ("", {"crawl": "tea"}, "no crawl 'tea'"),
        ("", {"label": "a\0b"}, "cannot be printed"),
        ("字" * 201, {}, "at most"),
    ],
)
def test_bad_request_is_refused_with_the_cause(sqlite_url, typed, filters, message):
    with Database.open(sqlite_url) as database, pytest.raises(UserError, match=message):
        found(database, typed, **filters)


@pytest.mark.usefixtures("_either_way")
def test_migration_indexes_what_the_database_holds(old_db_url):
    names = migrate.revisions()
    before = names[[name[5:] for name in names].index("search") - 1]
    with sa.create_engine(resolve_url(old_db_url), poolclass=sa.NullPool).begin() as connection:
        migrate.upgrade(connection, before)
        columns = "key, url, site, title, fetched_at, keywords, summary, media, text"
        values = "1, 'http://a.example/old', '', '', '2024-03-05 00:00:00', '', '', '[]', '茶园补贴'"
        connection.execute(sa.text(f"INSERT INTO documents ({columns}) VALUES ({values})"))

    with Database.open(old_db_url) as database:
        assert found(database, "补贴") == "old"
