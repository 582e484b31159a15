"""What one kind of database does otherwise by default, and must not."""

import math
import random
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta, timezone

import pytest
import sqlalchemy as sa

from tests.support.storing import store_page
from webclassify.crawling.frontier import Frontier
from webclassify.crawling.lead import Lead
from webclassify.dedup import Sketch
from webclassify.page.urls import Resolver, host_of, url_key
from webclassify.store.database import Database
from webclassify.store.dialects import mysql
from webclassify.store.documents import Body, load_bodies, save_document
from webclassify.store.records import Record, read_records, save_records
from webclassify.store.runs import Run
from webclassify.store.selection import Filters, newest_ids
from webclassify.store.tables.documents import documents


def test_page_comes_back_as_it_was_given(database):
    url, text = f"http://a.example/{'路' * 3000}", "𠮷野家😀 \\n '%s' \"؟\" " * 20_000
    moment = datetime(2040, 3, 5, 7, 8, 9, 123456, timezone(timedelta(hours=8)))
    page = store_page(database, url, "𬬻😀 ", text, fetched_at=moment, score=0.1 + 0.2)
    body = Body(url, "text/html", random.Random(0).randbytes(200_000))
    with database.write() as connection:
        save_document(connection, {"key": url_key(url)}, Sketch("𬬻😀 ", text), None, [body])

        row = connection.execute(documents.select()).one()
        assert (row.url, row.title, row.text, row.fetched_at, row.score) == (url, "𬬻😀 ", text, moment, 0.1 + 0.2)
        assert connection.scalar(sa.select(sa.func.length(documents.c.text))) == len(text)
        assert load_bodies(connection, page) == [body]


def test_names_differ_by_case_accent_emoji_and_trailing_space(database):
    names = ["cafe", "Cafe", "café", "cafe ", "😀", "😁"]

    assert len({Run.join(database, name, "topic", {}, None).crawl_id for name in names}) == len(names)


def test_fields_keep_their_order(database):
    fields = {"名称很长": ["茶"], "z": ["1"], "a": ["2"]}
    run = Run.join(database, "market", "collect", {}, None)
    with database.write() as connection:
        save_records(connection, [Record("http://a.example/", "t", "k", fields, run.id)])

        assert [list(record.fields) for record in read_records(connection)] == [list(fields)]


def test_newest_come_first_and_undated_last(database):
    days = ["2024-02-01", None, "2024-03-01", "2024-01-01"]
    ids = [store_page(database, f"http://a.example/{n}", published_at=day) for n, day in enumerate(days)]

    with database.read() as connection:
        assert newest_ids(connection, Filters()).tolist() == [ids[2], ids[0], ids[3], ids[1]]


def test_every_host_that_a_link_can_have_is_kept(database):
    longest, too_long = (Resolver("")(f"http://{'a' * size}:65535/") for size in (254, 255))
    frontier = Frontier(Run.join(database, "far", "topic", {}, None))
    with database.write() as connection:
        frontier.add(connection, [Lead(longest, url_key(longest), 0.5)])

        assert [host.name for host in frontier.hosts.leading(connection, math.inf, 1)] == [host_of(longest)]
    assert too_long is None
    assert [Resolver("")(f"http://{'a' * size}/1.html") is None for size in (254, 255)] == [False, True]


@pytest.mark.parametrize(("gone", "is_noticed"), [("id = 0", False), ("id = 1", True), ("id = 3", True), ("1", True)])
def test_pages_that_are_lost_at_either_end_are_noticed_without_triggers(sqlite_url, monkeypatch, gone, is_noticed):
    monkeypatch.setattr(mysql, "PAGES_PROBED", 1)
    with Database.open(sqlite_url) as database, closing(sqlite3.connect(database.location)) as by_hand:
        for number in range(3):
            store_page(database, f"http://a.example/{number}")
        by_hand.executescript(f"DELETE FROM documents WHERE {gone}")

        with database.read() as connection:
            assert bool(mysql.MySQL().tables_that_lost_rows(connection)) is is_noticed
