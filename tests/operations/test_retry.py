import json
import subprocess
import sys

from tests.support.site import STORIES, Reply, article


def webclassify(*words):
    return subprocess.run([sys.executable, "-m", "webclassify", *words], capture_output=True, text=True, check=False)


def test_failures_are_listed_and_retried_by_cause(site, crawls):
    site.publish(STORIES[:3])
    site[STORIES[0].path], site[STORIES[1].path] = Reply(status=502), Reply(status=404)
    crawls.run(seeds=site.url(), crawl="mine")
    site[STORIES[0].path] = article(STORIES[0])

    listed = webclassify("failures", "--db", crawls.db, "--reason", "http 5").stdout
    retried = webclassify("retry", "--db", crawls.db, "--reason", "HTTP 5", "-s", "DOWNLOAD_DELAY=0")

    assert json.loads(listed) == {"url": site.url(STORIES[0].path), "reason": "HTTP 502", "crawl": "mine"}
    assert retried.returncode == 0, retried.stderr
    assert crawls.titles() == {STORIES[0].title, STORIES[2].title}
    assert crawls.failures() == {site.url(STORIES[1].path): "HTTP 404"}
    assert "no crawl named 'yours'" in webclassify("retry", "--db", crawls.db, "--crawl", "yours").stderr
