"""A database whose secrets were stored in plain text, and whose removed ids could come back."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from tests.support.secrecy import stored_text
from webclassify.actions.running.digests import create_digest, list_digests
from webclassify.actions.running.jobs import job_log, list_jobs
from webclassify.actions.running.tasks import list_tasks
from webclassify.crawling.arguments import CrawlArguments
from webclassify.entities import Digest, Source
from webclassify.labelling import starter_model
from webclassify.page.urls import url_key
from webclassify.store import erasing, migrate, models
from webclassify.store.database import Database, resolve_url
from webclassify.store.runs import find_crawl
from webclassify.store.sealing import SealError
from webclassify.watch.sources import add_sources, list_sources

WHEN = "2025-03-05 00:00:00"
SETTINGS = {"DOWNLOAD_DELAY": "2", "MAIL_PASS": "mail-s3cret"}
NODE, PROXY, HOOK = "http://me:s3cret@127.0.0.1:1", "http://me:s3cret@127.0.0.1:2", "http://127.0.0.1:3/s3cret"
LOG = "INFO: Overridden settings:\n{'MAIL_PASS': 'mail-'\n              's3cret'}\nCookie: sid=s3cret\nINFO: Finished\n"
SOURCE = {"name": "", "render": False, "headers": {}, "cookies": {}}
DIGEST = {"keywords": [], "labels": [], "kinds": ["new"], "position": 0, "reported": [], "failures": 0}
LAUNCH = {"settings": SETTINGS, "node": NODE}
TASK = {"spider": "collect", "reread_days": 90, "quick": False, "paused": False, "schedule": {"timezone": "UTC"}}
PAGE = {"site": "", "title": "", "fetched_at": WHEN, "keywords": "", "summary": "", "media": [], "text": ""}
ROWS = [
    ("sources", SOURCE | {"key": 1, "url": "http://127.0.0.1/plain"}),
    ("sources", SOURCE | {"key": 2, "url": "http://127.0.0.1/a", "cookies": {"sid": "s3cret"}, "proxy": PROXY}),
    ("sources", SOURCE | {"key": 3, "url": "http://127.0.0.1/b", "headers": {"X-Key": "s3cret"}}),
    ("sources", SOURCE | {"key": 4, "url": "http://127.0.0.1/removed", "cookies": {"sid": "s3cret" * 5000}}),
    ("named_templates", {"name": "watched-column-4", "saved_at": WHEN, "text": "{}"}),
    ("digests", DIGEST | {"name": "hook", "format": "json", "target": HOOK, "secret": "s3cret"}),
    ("digests", DIGEST | {"name": "file", "format": "xlsx", "target": "/digests/a.xlsx"}),
    ("tasks", TASK | LAUNCH | {"name": "t", "arguments": {"model": "named@5"}}),
    ("task_sources", {"task_id": 1, "source_id": 2}),
    ("crawls", {"name": "c", "spider": "collect", "arguments": {}, "state": {}, "created_at": WHEN}),
    ("jobs", LAUNCH | {"crawl_id": 1, "handle": {}, "state": "finished", "started_at": WHEN, "log": LOG}),
    ("documents", PAGE | {"key": 1, "url": "http://127.0.0.1/1", "model_name": "mine@2"}),
]


def fill(url, rows=ROWS):
    with sa.create_engine(resolve_url(url), poolclass=sa.NullPool).begin() as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("PRAGMA secure_delete=OFF")  # as most builds have it
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        migrate.upgrade(connection, "0011_crawl_pages")
        for table, row in rows:
            values = {name: json.dumps(cell) if isinstance(cell, dict | list) else cell for name, cell in row.items()}
            names = ", ".join(row), ", ".join(f":{name}" for name in row)
            connection.execute(sa.text(f"INSERT INTO {table} ({names[0]}) VALUES ({names[1]})"), values)
        connection.execute(sa.text("DELETE FROM sources WHERE key = 4"))
    return Path(str(resolve_url(url).database))


def plain_copies(path):
    return sum(file.read_bytes().count(b"s3cret") for file in path.parent.glob(f"{path.name}*"))


def test_stored_secrets_are_sealed_and_still_usable(old_db_url):
    fill(old_db_url)

    with Database.open(old_db_url) as database:
        assert "s3cret" not in stored_text(database)
        assert [(one.cookies, one.headers, one.proxy) for one in list_sources(database)] == [
            ({}, {}, None),
            ({"sid": "s3cret"}, {}, PROXY),
            ({}, {"X-Key": "s3cret"}, None),
        ]
        assert [(one.target, one.secret) for one in list_digests(database)] == [
            (HOOK, "s3cret"),
            ("/digests/a.xlsx", None),
        ]
        [task], [job] = list_tasks(database), list_jobs(database)
        assert (task.settings, task.node, task.sources) == (SETTINGS, NODE, ("http://127.0.0.1/a",))
        assert (job.settings, job.node, job_log(database, job.id)[-15:]) == (SETTINGS, NODE, "INFO: Finished\n")


def test_no_plain_copy_stays_in_the_file_or_its_log_even_while_it_is_open(new_sqlite_url):
    path = fill(new_sqlite_url)
    assert plain_copies(path) > 4000

    with Database.open(new_sqlite_url):
        assert plain_copies(path) == 0


def test_reader_who_keeps_the_old_pages_alive_only_puts_the_erasing_off(new_sqlite_url, monkeypatch, caplog):
    monkeypatch.setattr(erasing, "WAIT_SECONDS", 0)
    path = fill(new_sqlite_url)
    with closing(sqlite3.connect(path, isolation_level=None)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM sources").fetchall()
        with Database.open(new_sqlite_url) as database:
            assert len(list_sources(database)) == 3
        assert "may still hold secrets in plain text" in caplog.text

    with Database.open(new_sqlite_url):
        assert plain_copies(path) == 0


def test_upgrade_that_cannot_make_a_key_changes_nothing(old_db_url, key_file):
    fill(old_db_url)
    key_file.parent.write_text("a file in the way")
    with pytest.raises(SealError, match="WEBCLASSIFY_KEY"):
        Database.open(old_db_url)

    key_file.parent.unlink()
    with Database.open(old_db_url) as database:
        assert list_sources(database)[1].cookies == {"sid": "s3cret"}


def test_database_without_secrets_needs_no_key(old_db_url, key_file):
    fill(old_db_url, ROWS[:1])

    with Database.open(old_db_url) as database:
        add_sources(database, [Source("http://127.0.0.1/more")])
    assert not key_file.exists()


def test_numbers_that_were_used_before_are_not_used_again(old_db_url):
    fill(old_db_url)

    with Database.open(old_db_url) as database:
        assert add_sources(database, [Source("http://127.0.0.1/new")])[0].id == 5
        assert create_digest(database, Digest("new", HOOK)).id == 3
        with database.write() as connection:
            names = [models.save(connection, name, starter_model()).name for name in ("mine", "named", "other")]
    assert names == ["mine@3", "named@6", "other@1"]


def test_passwords_of_seeds_leave_the_stored_urls_and_still_sign_in(old_db_url):
    seed, plain = "http://li:s3cret@127.0.0.1/a/", "http://127.0.0.1/a/"
    link = {"crawl_id": 1, "key": 1, "host": "h", "priority": 1, "depth": 0, "anchor": "", "state": "queued"}
    path = fill(
        old_db_url,
        [
            ("sources", SOURCE | {"key": url_key(plain), "url": seed}),
            ("tasks", TASK | {"name": "t", "arguments": {"seeds": seed}, "settings": {}}),
            ("crawls", {"name": "c", "spider": "site", "arguments": {"seeds": seed}, "state": {}, "created_at": WHEN}),
            ("frontier", link | {"url": seed, "context": {"list": {"step": {"url": seed}}}}),
            ("documents", PAGE | {"key": 1, "url": f"{plain}1", "parent_url": seed}),
        ],
    )

    with Database.open(old_db_url) as database:
        assert "s3cret" not in stored_text(database)
        [source] = list_sources(database)
        logins = CrawlArguments.parse(find_crawl(database, "c").arguments).authorizations()
    assert logins == {source.url: source.headers["Authorization"]} == {plain: "Basic bGk6czNjcmV0"}
    assert plain_copies(path) == 0
