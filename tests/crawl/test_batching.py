import asyncio

from webclassify.crawling.batching import Batcher
from webclassify.errors import DatabaseUnavailableError


def gathered(batcher, jobs):
    async def submit_all():
        return await asyncio.gather(*map(batcher.submit, jobs), return_exceptions=True)

    return asyncio.run(submit_all())


def test_jobs_of_one_moment_are_one_batch_and_each_gets_its_own_result():
    batches = []

    def double(jobs):
        batches.append(list(jobs))
        return [2 * job for job in jobs]

    assert gathered(Batcher(double), [1, 2, 3]) == [2, 4, 6]
    assert batches == [[1, 2, 3]]


def test_job_that_breaks_its_batch_fails_alone():
    first, broken, last = gathered(Batcher(lambda jobs: [6 // job for job in jobs]), [2, 0, 3])

    assert (first, last) == (3, 2)
    assert isinstance(broken, ZeroDivisionError)


def test_full_batch_does_not_wait():
    batcher = Batcher(lambda jobs: [len(jobs)] * len(jobs), patience=3600, is_enough=lambda count: count == 2)

    assert gathered(batcher, "abcd") == [2, 2, 2, 2]


def test_batch_waits_for_an_unavailable_database_only_once():
    tries = []

    def store(jobs):
        tries.append(list(jobs))
        raise DatabaseUnavailableError("It is locked.")

    assert [type(result) for result in gathered(Batcher(store), [1, 2])] == [DatabaseUnavailableError] * 2
    assert tries == [[1, 2]]
