import json
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import psutil
import pytest

from tests.support.crawling import NO_DELAY, ONE_AT_A_TIME, wait_until
from tests.support.site import STORIES, Reply, article, document
from webclassify.actions.running import jobs, tasks
from webclassify.actions.running.digests import create_digest, list_digests
from webclassify.actions.running.scheduling import Scheduler
from webclassify.entities import Digest, Task
from webclassify.errors import UserError
from webclassify.schedules import Schedule
from webclassify.store.tables.base import now

MISSED_FOR_YEARS = Schedule.parse(every="1w", start="2020-01-01")
URL = "http://127.0.0.1/tzgg/"


def states(db):
    return [job.state for job in reversed(tasks.task_history(db, "t"))]


def publish_column(site, stories):
    rows = "".join(f'<li><a href="{s.path}">{s.title}</a><span>{s.date}</span></li>' for s in stories)
    site.publish(stories)
    site["/"] = document("通知公告", f"<ul>{rows}</ul>")


def slow_topic_task(db, site):
    site.publish(STORIES[:8])
    for story in STORIES[:8]:
        site[story.path] = Reply(article(story), delay=0.3)
    task = Task("t", MISSED_FOR_YEARS, spider="topic", arguments={"seeds": site.url()})
    return tasks.create_task(db, replace(task, settings=NO_DELAY | ONE_AT_A_TIME))


def test_two_schedulers_run_a_missed_task_once_and_tell_only_of_what_came_later(db, site):
    publish_column(site, STORIES[1:7])
    site["/hook"] = "ok"
    with Scheduler(db, tick_seconds=0.1), Scheduler(db, tick_seconds=0.1):
        create_digest(db, Digest("d", site.url("/hook")))
        tasks.create_task(db, Task("t", MISSED_FOR_YEARS, (site.url(),), quick=True, settings=NO_DELAY))
        wait_until(lambda: states(db) and states(db) != ["running"])
        time.sleep(0.5)
        assert states(db) == ["finished"]
        assert tasks.get_task(db, "t").next_run_at > now()

        publish_column(site, STORIES[:7])
        soon = Schedule.parse(start=(now() + timedelta(seconds=3)).isoformat())
        tasks.edit_task(db, "t", lambda task: replace(task, schedule=soon))
        wait_until(lambda: list_digests(db)[0].delivered_at)

    [sent] = [json.loads(hit.body) for hit in site.hits if hit.path == "/hook"]
    assert [entry["title"] for entry in sent["entries"]] == [STORIES[0].title]
    assert [jobs.job_counts(db, job)["new"] for job in tasks.task_history(db, "t")] == [1, 6]


def test_task_goes_on_after_the_scheduler_is_stopped_and_after_its_crawl_is_killed(db, sqlite_url, site):
    slow_topic_task(db, site)
    command = [sys.executable, "-m", "webclassify", "scheduler", "--db", sqlite_url]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as scheduler:
        try:
            wait_until(lambda: len(site.fetched) > 1)
        finally:
            scheduler.send_signal(signal.SIGTERM)
        log = scheduler.communicate()[1]
    assert (scheduler.returncode, states(db), "Traceback" in log) == (0, ["stopped"], False)

    fetched = len(site.fetched)
    with Scheduler(db, tick_seconds=0.1):
        wait_until(lambda: len(site.fetched) > fetched)
        psutil.Process(tasks.task_history(db, "t")[0].handle["pid"]).kill()
        wait_until(lambda: "finished" in states(db))

    assert states(db) == ["stopped", "interrupted", "finished"]
    assert jobs.job_counts(db, tasks.task_history(db, "t")[0])["new"] == 8


def test_task_never_overlaps_itself_and_deleting_it_stops_it(database, site):
    task = slow_topic_task(database, site)
    with ThreadPoolExecutor(4) as pool:
        [job] = filter(None, pool.map(lambda _: tasks.run_if_due(database, task.id), range(4)))
    with pytest.raises(jobs.AlreadyRunningError, match=f"as job {job.id}"):
        tasks.run_task(database, "t")

    tasks.delete_task(database, "t")

    wait_until(lambda: not psutil.pid_exists(job.handle["pid"]))
    assert (tasks.list_tasks(database), jobs.list_jobs(database)) == ([], [])


def test_paused_task_is_not_due_and_does_not_make_up_for_the_pause(database):
    task = tasks.create_task(database, Task("t", MISSED_FOR_YEARS, (URL,)))
    tasks.pause_task(database, "t")

    assert tasks.run_if_due(database, task.id) is None
    assert tasks.resume_task(database, "t").next_run_at > now()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "t"}, "already a task"),
        ({"name": " "}, "one line"),
        ({"spider": "site"}, "collect or the topic"),
        ({"spider": "topic"}, "seeds in place of sources"),
        ({"reread_days": -1}, "re-read window"),
        ({"arguments": {"quick": "yes"}}, "sets quick itself"),
        ({"arguments": {"max_page": "5"}}, "Did you mean max_pages"),
    ],
)
def test_bad_task_is_refused(db, change, message):
    task = Task("t", MISSED_FOR_YEARS, (URL,))
    tasks.create_task(db, task)

    with pytest.raises(UserError, match=message):
        tasks.create_task(db, replace(task, **({"name": "other"} | change)))
