import psutil
import pytest

from tests.support import scrapyd
from tests.support.crawling import NO_DELAY, ONE_AT_A_TIME, wait_until
from tests.support.servers import free_port
from tests.support.site import STORIES, Reply, article
from webclassify.actions.running import jobs
from webclassify.crawling.progress import progress_of
from webclassify.errors import UserError
from webclassify.store.database import Database


def test_stopped_job_resumes_in_the_same_run_and_shows_no_password(postgres_url, site):
    site.publish(STORIES[:6])
    for story in STORIES[:6]:
        site[story.path] = Reply(article(story), delay=0.3)
    with Database.open(postgres_url.replace("postgres@", "postgres:s3cret@")) as db:
        job = jobs.start_job(db, "topic", {"seeds": site.url()}, settings=NO_DELAY | ONE_AT_A_TIME)
        wait_until(lambda: len(site.fetched) > 1)
        command_line = " ".join(psutil.Process(job.handle["pid"]).cmdline())
        assert "Starting crawl" in jobs.job_log(db, job.id)
        with pytest.raises(jobs.AlreadyRunningError):
            jobs.start_job(db, "topic", {"seeds": site.url()})

        jobs.stop_job(db, job.id)
        stopped = jobs.wait_for_job(db, job.id)
        resumed = jobs.wait_for_job(db, jobs.resume_job(db, job.id).id)

        assert (stopped.state, resumed.state, resumed.run_id) == ("stopped", "finished", stopped.run_id)
        assert sorted(site.fetched) == sorted(["/", *(story.path for story in STORIES[:6])])
        with db.read() as connection:
            assert progress_of(connection, resumed.run_id).kept == 6
        assert "Stopped: fetched" in jobs.job_log(db, job.id)
        assert "s3cret" not in command_line + jobs.job_log(db, job.id) + jobs.job_log(db, resumed.id)


def test_job_on_a_node_is_followed_to_its_end(db, site, tmp_path):
    site.publish(STORIES[:3])
    with scrapyd.deployed(tmp_path) as node:
        seeds = [site.url(), site.url("/absent")]
        started = [jobs.start_job(db, "topic", {"seeds": seed}, settings=NO_DELAY, node=node) for seed in seeds]
        good, bad = (jobs.wait_for_job(db, job.id) for job in started)

    assert (good.state, jobs.job_counts(db, good)["new"]) == ("finished", 3)
    assert "Finished: fetched 4" in jobs.job_log(db, good.id)
    assert (bad.state, bad.problem) == ("failed", "No seed could be read: HTTP 404 (1).")


def test_failed_job_gives_the_crawls_own_message(db, site):
    job = jobs.wait_for_job(db, jobs.start_job(db, "topic", {"seeds": site.url("/absent")}).id)

    assert (job.state, job.problem) == ("failed", "No seed could be read: HTTP 404 (1).")


def test_bad_argument_is_refused_before_any_job_is_recorded(db):
    with pytest.raises(UserError, match="max_pages must be"):
        jobs.start_job(db, "topic", {"seeds": "http://127.0.0.1/", "max_pages": "many"})
    assert jobs.list_jobs(db) == []


def test_job_for_a_node_that_is_down_has_failed(db, site):
    job = jobs.start_job(db, "topic", {"seeds": site.url()}, node=f"http://me:s3cret@127.0.0.1:{free_port()}")

    assert job.state == "failed"
    assert job.problem.startswith("Cannot reach the scrapyd")
    assert "s3cret" not in repr(job) + jobs.job_log(db, job.id)
