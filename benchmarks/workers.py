"""Pages per second of one worker and of two, when slow replies make the network the limit.

python -m benchmarks.workers postgresql://user@host/empty_database
"""

import argparse
import json
import subprocess
import sys
import uuid

from tests.support.crawling import NO_DELAY_OPTIONS
from tests.support.site import STORIES, Reply, Site, article, hub

HOSTS, PAGES_A_HOST, REPLY_SECONDS, AT_ONCE = 8, 60, 0.5, 8


def pages_per_second(db: str, workers: int) -> float:
    """Between the first and the last request that the servers see."""
    sites = [Site() for _ in range(HOSTS)]
    for site in sites:
        site["/"] = hub([f"/{number}" for number in range(PAGES_A_HOST)])
        for number in range(PAGES_A_HOST):
            site[f"/{number}"] = Reply(article(STORIES[number % len(STORIES)]), delay=REPLY_SECONDS)
    command = [sys.executable, "-m", "webclassify", "crawl", "topic", "-L", "WARNING"]
    for argument in (f"seeds={','.join(site.url() for site in sites)}", f"db={db}", f"crawl={uuid.uuid4().hex}"):
        command += ["-a", argument]
    command += [*NO_DELAY_OPTIONS, "-s", f"CONCURRENT_REQUESTS={AT_ONCE}"]
    processes = [subprocess.Popen([*command, "-a", "strategy=bfs"]) for _ in range(workers)]
    if any([process.wait() for process in processes]):  # noqa: C419 (wait for all of them)
        sys.exit("A worker failed.")
    times = [hit.at for site in sites for hit in site.hits if hit.path != "/robots.txt"]
    return len(times) / (max(times) - min(times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("db")
    db = parser.parse_args().db
    one, two = pages_per_second(db, 1), pages_per_second(db, 2)
    print(json.dumps({"one": round(one, 1), "two": round(two, 1), "ratio": round(two / one, 2)}))


if __name__ == "__main__":
    main()
