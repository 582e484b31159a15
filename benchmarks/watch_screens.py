"""Time the Watch screens with 200 sources and 100,000 notices, all found by one run.

    python -m benchmarks.watch_screens DATABASE_URL

An empty database is filled first. One source lists half of the notices, and each has a task with 100 past jobs.
Printed for each address is the median of five times, in CPU milliseconds of this process.
"""

import json
import statistics
import sys
import time
from datetime import timedelta

import sqlalchemy as sa

from webclassify.entities import Task
from webclassify.schedules import Schedule
from webclassify.store.database import Database
from webclassify.store.sources import list_sources
from webclassify.store.tables.base import now
from webclassify.store.tables.crawling import crawls, runs
from webclassify.store.tables.tasks import jobs, source_checks
from webclassify.store.tables.watching import changes, listings, notices, versions
from webclassify.store.tasks import save_task
from webclassify.web.app import create_app

SOURCES, NOTICES, JOBS_EACH = 200, 100_000, 100
ADDRESSES = (
    *(
        "",
        "?page=8",
        "?q=199",
        "columns/1",
        "columns/1?page=10",
        "columns/1?notices=1000",
        "columns/200",
        "columns/1/edit",
        "columns/1/runs/1",
    ),
    *("changes/", "changes/?column=1", "changes/?column=1&kind=removed", "changes/?run=1&page=1000", "changes/500"),
    *("changes/?column=200", "changes/?kind=first", "digests/", "import"),
)


def fill(connection: sa.Connection) -> None:
    moment, schedule = now(), Schedule.parse(cron="0 8 * * *")
    connection.execute(crawls.insert().values(name="past", spider="collect", arguments={}, state={}, created_at=moment))
    connection.execute(runs.insert(), [{"crawl_id": 1, "spent": 0, "started_at": moment}] * 2)
    job = {
        "crawl_id": 1,
        "settings": {},
        "handle": {},
        "state": "finished",
        "started_at": moment,
        "finished_at": moment,
    }
    for n in range(SOURCES):
        task = save_task(connection, Task(f"栏目{n}", schedule, (f"http://site{n}.example/",)))
        connection.execute(
            jobs.insert(), [job | {"task_id": task.id, "run_id": 2 if k else 1} for k in range(JOBS_EACH)]
        )
    checks = sa.select(jobs.c.task_id, jobs.c.id)  # each task has its source's id
    connection.execute(source_checks.insert().from_select(["source_id", "job_id"], checks))
    shared = {"run_id": 1, "title": "关于开展验收工作的通知", "text": "请各乡镇提前备齐档案。" * 50, "first_run": False}
    shared |= {"validators": {}, "files": [], "fields": {}, "kind": "new"}
    shared |= dict.fromkeys(("seen_at", "first_seen_at", "changed_at"), moment)
    rows = [
        shared
        | dict.fromkeys(("id", "key", "notice_id", "version_id"), n)
        | {"url": f"http://site.example/{n}", "source_id": 1 if n % 2 else 1 + n // 2 % SOURCES}
        | {"published_at": f"{moment - timedelta(hours=n):%F}"}
        for n in range(1, NOTICES + 1)
    ]
    for table in (notices, versions, listings, changes):
        connection.execute(table.insert(), rows)


def main(url: str) -> None:
    with Database.open(url) as database:
        with database.write() as connection:
            if not list_sources(connection):
                fill(connection)
        client = create_app(database).test_client()
        for address in (f"/watch/{path}" for path in ADDRESSES):
            times = []
            for _ in range(5):
                started = time.process_time()
                if client.get(address).status_code != 200:
                    sys.exit(f"{address} failed.")
                times.append(time.process_time() - started)
            print(json.dumps({"address": address, "CPU ms": round(1000 * statistics.median(times))}))


if __name__ == "__main__":
    main(*sys.argv[1:])
