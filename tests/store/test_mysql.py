"""MySQL and MariaDB on a bad day. All that works on every database is tested through ``db_url``."""

import random
import shutil
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
import sqlalchemy as sa

from tests.support.attachments import docx
from tests.support.crawling import wait_until
from tests.support.site import STORIES, Reply, article, hub
from tests.support.storing import store_page
from webclassify.actions.results.backup import backup
from webclassify.actions.results.search import search
from webclassify.errors import DatabaseUnavailableError, UserError
from webclassify.store import migrate
from webclassify.store.database import Database
from webclassify.store.dialects.mysql_connection import Connection
from webclassify.store.runs import Run

PASSWORD = "s3cret@密/'%"


def name_of(url):
    return url.rpartition("/")[2]


def as_new_user(server, url):
    """With every right in that database, and none elsewhere."""
    user, password = uuid.uuid4().hex[:12], PASSWORD.replace("'", "''")
    server.run(f"CREATE USER u{user} IDENTIFIED BY '{password}'", f"GRANT ALL ON {name_of(url)}.* TO u{user}")
    return url.replace("root@", f"u{user}:{quote(PASSWORD, safe='')}@")


def schema(server, url):
    tables = [table for table, _ in server.run(f"SHOW FULL TABLES FROM {name_of(url)}")]
    columns = "SELECT table_name, column_name, column_type, collation_name FROM information_schema.columns"
    indexes = "SELECT table_name, index_name, column_name, sub_part FROM information_schema.statistics"
    return tables, *(set(server.run(f"{query} WHERE table_schema = '{name_of(url)}'")) for query in (columns, indexes))


def test_set_up_that_is_cut_short_in_each_migration_goes_on(mysql_server, mysql_url, monkeypatch):
    url, seen = as_new_user(mysql_server, mysql_server.new_database()), set()

    def query(self, sql, unbuffered=False, send=Connection.query):
        if str(sql).startswith(f"UPDATE {migrate.VERSION_TABLE}") and sql not in seen:
            seen.add(sql)
            mysql_server.run(f"KILL {self.thread_id()}")
        return send(self, sql, unbuffered)

    monkeypatch.setattr(Connection, "query", query)
    for _ in migrate.revisions()[1:]:
        with pytest.raises(DatabaseUnavailableError):
            Database.open(url)
    with ThreadPoolExecutor() as pool:
        for database in pool.map(Database.open, [url] * 3):
            database.close()

    assert schema(mysql_server, url) == schema(mysql_server, mysql_url)


def test_rows_that_a_cut_migration_has_changed_are_not_changed_again(mysql_url):
    def migration(*last):
        with database.write() as connection, database.dialect.migrating(connection):
            counting = ["UPDATE counters SET last = last + 1"] * 2
            for statement in ["INSERT INTO counters VALUES ('n', 0)", *counting, "CREATE VIEW v AS SELECT 1", *last]:
                connection.execute(sa.text(statement))
            return connection.scalar(sa.text("SELECT last FROM counters WHERE name = 'n'"))

    with Database.open(mysql_url) as database:
        with pytest.raises(DatabaseUnavailableError):
            migration("KILL connection_id()")

        assert migration("DROP VIEW v") == 2


def test_users_own_table_is_never_taken_for_ours(mysql_server):
    url = mysql_server.new_database()
    mysql_server.run(f"CREATE TABLE {name_of(url)}.hosts (mine INT)")

    for _ in range(2):
        with pytest.raises(UserError, match="'hosts' already exists"):
            Database.open(url)


@pytest.mark.parametrize("scheme", ["mysql", "mariadb", "mysql+mysqldb"])
def test_every_usual_url_opens_and_hides_its_password(mysql_server, mysql_url, scheme):
    url = as_new_user(mysql_server, mysql_url).replace("mysql+pymysql", scheme)

    with Database.open(f"{url}?charset=latin1") as database, Database.open(database.url) as again:
        store_page(database, "http://a.example/", "😀")

        assert search(again, "正文").total == 1
        assert "s3cret" not in database.location


def test_password_may_come_from_the_environment(mysql_server, mysql_url, monkeypatch):
    url = sa.make_url(as_new_user(mysql_server, mysql_url))._replace(password=None)
    monkeypatch.setenv("MYSQL_PWD", PASSWORD)

    with Database.open(url.render_as_string()) as database:
        assert search(database, "正文").total == 0


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("s3cret", "s3cret2", "Access denied.* Check the user and the password"),
        ("/test_", "/tset_", "CREATE DATABASE"),
        ("?", "?useSSL=false&", "option of the database's URL.*useSSL"),
    ],
)
def test_wrong_url_is_refused_with_the_remedy(mysql_server, mysql_url, right, wrong, message):
    with pytest.raises(UserError, match=message) as refusal:
        Database.open(f"{as_new_user(mysql_server, mysql_url)}?charset=utf8".replace(right, wrong))

    assert "s3cret" not in str(refusal.value)


def test_missing_driver_is_named(mysql_url):
    code = "import sys; sys.modules['pymysql'] = None; from webclassify.store.database import Database"
    done = subprocess.run([sys.executable, "-c", f"{code}; Database.open({mysql_url!r})"], capture_output=True)

    assert b"Install webclassify's 'mysql' extra" in done.stderr.splitlines()[-1]


def test_one_who_may_only_read_can_search(mysql_server, mysql_url):
    with Database.open(mysql_url) as database:
        store_page(database, "http://a.example/")
    mysql_server.run("CREATE USER reader", f"GRANT SELECT ON {name_of(mysql_url)}.* TO reader")

    with Database.open(mysql_url.replace("root@", "reader@")) as database:
        assert search(database, "正文").total == 1
        with pytest.raises(UserError, match="denied"):
            store_page(database, "http://a.example/2")


def test_dropped_idle_connection_is_made_anew(mysql_server, mysql_url):
    with Database.open(mysql_url) as database:
        with database.read() as connection:
            number = connection.scalar(sa.text("SELECT connection_id()"))
        mysql_server.run(f"KILL {number}")
        store_page(database, "http://a.example/")

        assert search(database, "正文").total == 1


def test_name_that_is_too_long_is_refused_and_not_cut(mysql_url):
    with Database.open(mysql_url) as database:
        with pytest.raises(UserError, match="too long"):
            Run.join(database, "长" * 301, "topic", {}, None)

        assert Run.join(database, "长" * 300, "topic", {}, None).crawl_id


@pytest.mark.parametrize("statement", ["TRUNCATE documents", "DELETE FROM documents WHERE id = 1"])
def test_delete_by_hand_without_foreign_keys_is_finished(mysql_server, mysql_url, statement):
    with Database.open(mysql_url) as database:
        store_page(database, "http://a.example/1")
    mysql_server.run(f"USE {name_of(mysql_url)}", "SET foreign_key_checks = 0", statement)

    with Database.open(mysql_url) as database:
        store_page(database, "http://a.example/2")

        assert search(database, "正文").total == 1


def test_dump_is_restored_by_another_user(mysql_server, mysql_url, tmp_path):
    with Database.open(as_new_user(mysql_server, mysql_url)) as database:
        store_page(database, "http://a.example/", "𠮷😀", "正文\n/*!50013 DEFINER=")
        made = backup(database, tmp_path / "copy")
    url = sa.make_url(as_new_user(mysql_server, mysql_server.new_database()))
    client = [
        shutil.which("mysql") or "mariadb",
        "--no-defaults",
        f"-h{url.host}",
        f"-P{url.port}",
        f"-u{url.username}",
    ]
    subprocess.run([*client, url.database], input=made.database.read_bytes(), env={"MYSQL_PWD": PASSWORD}, check=True)

    with Database.open(url.render_as_string(hide_password=False)) as database, database.read() as connection:
        assert connection.execute(sa.text("SELECT title, text FROM pages")).one() == ("𠮷😀", "正文\n/*!50013 DEFINER=")
        assert search(database, "𠮷").total == 1


def test_page_or_file_over_the_packet_limit_fails_alone(mysql_server, mysql_url, site, crawls, tmp_path):
    first, second = STORIES[:2]
    site.publish(STORIES)
    site[first.path] = article(first, head=f"<!-- {random.Random(0).randbytes(2_200_000).hex()} -->")
    site[second.path] = article(second).replace("</article>", '<a href="/a.docx">附件.docx</a></article>')
    site["/a.docx"] = Reply(docx("汉" * 1_500_000), headers={"Content-Type": "application/octet-stream"})
    crawls.db = mysql_url
    mysql_server.run("SET GLOBAL max_allowed_packet = 4194304")
    try:
        crawls.run(seeds=site.url(), media="attachments", settings={"WEBCLASSIFY_FILES": tmp_path})
    finally:
        mysql_server.run("SET GLOBAL max_allowed_packet = 16777216")

    assert crawls.titles() == {story.title for story in STORIES[1:]}
    assert {url: "max_allowed_packet of 4 MiB" in reason for url, reason in crawls.failures().items()} == {
        site.url(first.path): True,
        site.url("/a.docx"): True,
    }


def test_two_workers_and_another_crawl_lose_nothing_to_a_restart(mysql_server, mysql_url, site, crawls):
    site["/"] = hub([story.path for story in STORIES])
    for story in STORIES:
        site[story.path] = Reply(article(story), delay=0.3)
    crawls.db = mysql_url
    process = crawls.start(seeds=site.url(), crawl="shared", settings={"CONCURRENT_REQUESTS": 2})
    wait_until(lambda: len(site.fetched) > 3)
    mysql_server.stop()
    try:
        log = crawls.wait(process, status=1)
    finally:
        mysql_server.start()

    commands = [{"crawl": "shared", "options": ["--workers", "2"]}, {"crawl": "other"}]
    for process in [crawls.start(seeds=site.url(), **command) for command in commands]:
        crawls.wait(process)

    assert log.splitlines()[-1].startswith("Error: Cannot use the database")
    assert sorted(row.title for row in crawls.rows()) == sorted(story.title for story in STORIES)
    assert crawls.rows("SELECT count(*) FROM crawl_pages GROUP BY crawl_id") == [(len(STORIES),)] * 2
