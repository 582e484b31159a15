import pytest

from webclassify.actions.running.jobs import list_jobs, stop_job, wait_for_job
from webclassify.store.database import Database


@pytest.fixture
def db(sqlite_url):
    """One kind of database, for tests that start processes. None of those outlives the test."""
    with Database.open(sqlite_url) as opened:
        yield opened
        for job in list_jobs(opened, active=True):
            wait_for_job(opened, stop_job(opened, job.id).id)
