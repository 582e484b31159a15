from dataclasses import replace

import pytest
import sqlalchemy as sa

import webclassify
from tests.support.crawling import NO_DELAY
from tests.support.site import STORIES
from webclassify.actions.running import jobs
from webclassify.actions.running.delivery.sending import preview_digest, send_digest
from webclassify.actions.running.digests import create_digest
from webclassify.actions.running.tasks import create_task
from webclassify.crawling.progress import progress_of
from webclassify.entities import Digest, State, Task
from webclassify.schedules import Schedule
from webclassify.store import migrate
from webclassify.store.database import Database, resolve_url
from webclassify.store.jobs import add_job, select_jobs, update_active_job
from webclassify.store.run_pages import last_kept_id, note_run_pages
from webclassify.store.tables.base import metadata, now


@pytest.fixture
def crawl(database, db_url, site):
    def run(name, task=None):
        """As the task's job, but in this process."""
        arguments = {"seeds": site.url(), "keep": "all"}
        with database.write() as connection:
            job = add_job(connection, name, "topic", arguments, settings={}, task_id=task and task.id)
        webclassify.crawl("topic", crawl=name, db=db_url, settings=NO_DELAY)
        with database.write() as connection:
            [job] = select_jobs(connection, id=job.id)
            update_active_job(connection, job.id, state=State.FINISHED, run_id=job.run_id, finished_at=now())
        return job

    return run


def test_counts_and_digest_stay_a_crawls_own_whoever_else_stores_its_pages(database, site, crawl, tmp_path):
    task = create_task(database, Task("t", Schedule.parse(), spider="topic", arguments={"seeds": site.url()}))
    create_digest(database, Digest("d", str(tmp_path / "d.xml"), task_ids=[task.id]))
    site.publish(STORIES[:2])
    first = crawl("task", task)
    site.publish([*STORIES[:4], replace(STORIES[4], path="/elsewhere.html")])
    crawl("before")
    site.publish([*STORIES[:6], replace(STORIES[0], path="/repost.html")])
    second = crawl("task", task)
    crawl("after")

    with database.read() as connection:
        assert [progress_of(connection, job.run_id).kept for job in (first, second)] == [2, 5]
    assert [jobs.job_counts(database, job)["new"] for job in (first, second)] == [2, 5]
    assert sorted(entry.title for entry in preview_digest(database, "d").entries) == sorted(
        story.title for story in STORIES[2:6]
    )
    send_digest(database, "d")
    crawl("task with an edited topic", task)
    assert preview_digest(database, "d").entries == []


def test_upgrade_gives_a_run_back_the_pages_that_were_taken_over(old_db_url):
    page = {"key": 7, "url": "", "site": "", "title": "", "keywords": "", "summary": "", "media": [], "text": ""}
    link = {"key": 7, "url": "", "host": "", "priority": 0, "depth": 0, "anchor": "", "state": "done"}
    rows = [
        ("crawls", {"name": "c", "spider": "topic", "arguments": {}, "state": {}, "created_at": now()}),
        *[("runs", {"crawl_id": 1, "spent": 0, "started_at": now()})] * 3,
        ("documents", page | {"id": 40, "run_id": 2, "fetched_at": now()}),
        ("frontier", link | {"crawl_id": 1, "run_id": 1, "outcome": "stored"}),
    ]
    with sa.create_engine(resolve_url(old_db_url), poolclass=sa.NullPool).begin() as connection:
        migrate.upgrade(connection, "0011_crawl_pages")
        for name, row in rows:
            columns = (sa.column(column, metadata.tables[name].c[column].type) for column in row)
            connection.execute(sa.table(name, *columns).insert().values(row))

    with Database.open(old_db_url) as database, database.write() as connection:
        assert [progress_of(connection, run_id).kept for run_id in (1, 2, 3)] == [1, 1, 0]
        note_run_pages(connection, 3, [40])
        assert last_kept_id(connection) == 41
