import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

import webclassify
from tests.support.columns import Column
from tests.support.crawling import NO_DELAY
from tests.support.site import Reply
from tests.support.storing import store_page
from webclassify.actions.results.backup import backup
from webclassify.actions.running.jobs import list_jobs
from webclassify.errors import UserError
from webclassify.store.attachments import Attachment, keep_file, set_attachments
from webclassify.store.database import Database
from webclassify.store.file_folders import files_folder
from webclassify.store.jobs import add_job

DATA = b"\0\1 no kind of file that is read"


def attach(database, folder):
    page, sha256 = store_page(database, "http://a.example/1"), keep_file(database, folder, DATA, "章.bin")
    with database.write() as connection:
        set_attachments(connection, page, [Attachment("http://a.example/f", "章.bin", sha256)])


def paths(url):
    with Database.open(url, create=False) as database, database.read() as connection:
        return [Path(*row) for row in connection.execute(sa.text("SELECT folder, path FROM attachments"))]


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
@pytest.mark.parametrize("files", ["news.files", "data/my files"])
def test_files_follow_a_folder_that_is_moved_or_copied(tmp_path, move, files):
    (tmp_path / "a").mkdir()
    with Database.open(f"sqlite:///{tmp_path}/a/news.db") as database:
        attach(database, tmp_path / "a" / files)
    move(tmp_path / "a", tmp_path / "b")

    [path] = paths(f"sqlite:///{tmp_path}/b/news.db")
    assert (path.parents[2], path.read_bytes()) == (tmp_path / "b" / files, DATA)


def test_backup_in_the_middle_of_a_write_works_where_it_is_moved(sqlite_url, tmp_path):
    with Database.open(sqlite_url) as database:
        attach(database, files_folder(database))
        with database.write() as connection:
            add_job(connection, "c", "topic", {}, settings={})
        with database.write() as connection:
            connection.execute(sa.text("UPDATE documents SET title = 'not committed'"))
            assert backup(database, tmp_path / "copy").files == 1
        with pytest.raises(UserError, match="replaces nothing"):
            backup(database, tmp_path / "copy")
    moved = (tmp_path / "copy").rename(tmp_path / "moved")

    assert sorted(path.name for path in moved.iterdir()) == ["webclassify.db", "webclassify.files"]
    with closing(sqlite3.connect(moved / "webclassify.db")) as plain:
        [(title, *path)] = plain.execute("SELECT title, folder, path FROM attachments JOIN pages ON id = page_id")
    assert (title, moved.joinpath(*path).read_bytes()) == ("通知", DATA)
    assert paths(f"sqlite:///{moved}/webclassify.db") == [moved.joinpath(*path)]
    with Database.open(f"sqlite:///{moved}/webclassify.db") as copy:
        assert [job.state for job in list_jobs(copy)] == ["interrupted"]


def test_backup_names_the_files_that_it_lacks(sqlite_url, tmp_path):
    with Database.open(sqlite_url) as database:
        attach(database, tmp_path / "lost")
        shutil.rmtree(tmp_path / "lost")

        assert backup(database, tmp_path / "copy").missing == paths(sqlite_url)


def test_postgresql_is_dumped_and_finds_its_files_once_restored(postgres_url, tmp_path, monkeypatch):
    with Database.open(postgres_url) as database:
        attach(database, tmp_path / "old")
        made = backup(database, tmp_path / "copy")
        with database.write() as connection:
            connection.execute(sa.text("DROP SCHEMA public CASCADE; CREATE SCHEMA public"))
    shutil.rmtree(tmp_path / "old")
    subprocess.run(["pg_restore", "--no-owner", "-d", postgres_url.replace("+psycopg", ""), made.database], check=True)
    monkeypatch.setenv("WEBCLASSIFY_FILES", str(tmp_path / "copy" / "webclassify.files"))

    assert [path.read_bytes() for path in paths(postgres_url)] == [DATA]


@pytest.mark.parametrize("spider", ["collect", "topic"])
def test_lost_file_is_fetched_again_though_the_site_would_answer_304(db_url, site, tmp_path, spider):
    def crawl():
        settings = NO_DELAY | {"WEBCLASSIFY_FILES": str(tmp_path / "files")}
        more = {"keep": "all"} if spider == "topic" else {}
        webclassify.crawl(spider, seeds=column.url, media="attachments", db=db_url, settings=settings, **more)

    def unchanging(body):
        headers = {"ETag": '"1"', "Content-Type": "text/html" if isinstance(body, str) else "application/pdf"}
        return lambda hit: Reply(status=304) if "If-None-Match" in hit.headers else Reply(body, headers=headers)

    column = Column(site).add(1, 2, 3, 4)
    column.notices[1] += '<p><a href="/f/a.pdf">指南.pdf</a></p>'
    listed = column.list_page(1).replace("/a/2.html", "/f/b.pdf")  # a row that is itself a file
    site[column.path], site["/a/1.html"] = listed, unchanging(column.notice(1))
    site["/f/a.pdf"], site["/f/b.pdf"] = unchanging(DATA), unchanging(DATA * 2)
    crawl()
    shutil.rmtree(tmp_path / "files")
    crawl()

    assert sorted(path.read_bytes() for path in paths(db_url)) == [DATA, DATA * 2][: 1 + (spider == "collect")]
