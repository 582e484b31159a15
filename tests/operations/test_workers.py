"""Several processes on one crawl."""

from itertools import pairwise

from tests.support import servers
from tests.support.crawling import ONE_AT_A_TIME, wait_until
from tests.support.site import STORIES, Reply, article, hub, stories

CRAWL_DELAY, SLACK = 0.5, 0.2


def test_four_workers_on_an_empty_postgresql_lose_nothing_when_one_is_killed(make_site, crawls, new_postgres_url):
    crawls.db = new_postgres_url
    patient, slow = make_site(), make_site()
    patient.publish(STORIES)
    patient["/robots.txt"] = f"User-agent: *\nCrawl-delay: {CRAWL_DELAY}"
    slow["/"] = hub([story.path for story in STORIES])
    for story in STORIES:
        slow[story.path] = Reply(article(story), delay=2)
    command = {"seeds": f"{patient.url()},{slow.url()}", "crawl": "shared", "settings": {"CONCURRENT_REQUESTS": 2}}
    workers = [crawls.start(**command) for _ in range(4)]
    wait_until(lambda: len(slow.fetched) > 4)
    holders = "SELECT w.pid FROM workers w JOIN frontier f ON f.worker_id = w.id WHERE f.state = 'leased'"
    doomed = next(worker for worker in workers if (worker.pid,) in crawls.rows(holders))

    doomed.kill()
    for worker in sorted(workers, key=lambda worker: worker is not doomed):
        crawls.wait(worker, status=-9 if worker is doomed else 0)

    rows = crawls.rows()
    assert sorted(row.url for row in rows) == sorted(site.url(s.path) for site in (patient, slow) for s in STORIES)
    assert sum(row.duplicate_of is not None for row in rows) == len(STORIES)
    assert len(patient.fetched) + len(slow.fetched) <= 2 * (len(STORIES) + 1) + 2
    times = [hit.at for hit in patient.hits if hit.path != "/robots.txt"]
    assert min(later - earlier for earlier, later in pairwise(times)) > CRAWL_DELAY - SLACK


def test_scrapy_redis_runs_the_crawl_by_settings_alone(site, crawls):
    site.publish(STORIES[::-1])
    with servers.redis() as url:
        settings = {
            "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
            "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
            "SCHEDULER_PERSIST": True,
            "REDIS_URL": url,
            "CONCURRENT_REQUESTS": 1,
        }

        crawls.run(seeds=site.url(), topic="体育", max_pages=7, settings=settings)
        assert (len(site.fetched), crawls.titles()) == (7, {story.title for story in stories("体育")})

        crawls.run(seeds=site.url(), topic="体育", settings=settings)
        assert sorted(site.fetched) == sorted(["/", "/", *(story.path for story in STORIES)])


def test_workers_option_shares_one_budget_and_gives_one_report(site, crawls):
    site["/"] = hub([f"/{number}" for number in range(100)])
    for number in range(100):
        site[f"/{number}"] = Reply(hub(["/"]), delay=0.3)
    process = crawls.start(seeds=site.url(), max_pages=70, options=["--workers", "2"], settings=ONE_AT_A_TIME)
    wait_until(lambda: site.fetched and len(crawls.rows("SELECT * FROM workers")) == 2)

    log = crawls.wait(process)

    assert len(site.fetched) == len(set(site.fetched)) == 70
    assert log.count("Finished: fetched") == 1 and "requests 70/70" in log
    assert len(crawls.rows("SELECT * FROM runs WHERE finished_at IS NOT NULL")) == 1
