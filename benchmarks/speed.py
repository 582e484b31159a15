"""The whole crawl's speed and memory beside its peers, in one run, with the cost per page of each stage.

    python benchmarks/speed.py CRAWL_CHECK_FOLDER PEERS_FOLDER TRAIN.jsonl.gz TEST.jsonl.gz

The crawl check lays the test corpus out as news sites and measures each crawler, start-up included. The peers are
the same job glued together from the usual libraries, and a Scrapy that only fetches. They are run with `uv run`.
A shared machine's speed drifts, so the peers run on a second core meanwhile, and each row is the middle of three runs.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

PRODUCT = (
    "scrapy crawl topic -a seeds={seeds} -a db={db} -a max_pages={budget} -a topic={topic} -a keep=all "
    "-s DOWNLOAD_DELAY=0 -s AUTOTHROTTLE_ENABLED=0 -s STATS_DUMP=1"
)
TEXTBOOK = "crawl --seeds {seeds} --budget {budget} --db {db} --topic {topic} --bfs --keep-all --concurrency 16"
ROUNDS = 3
SHOWN = ("pages_per_cpu_second", "pages_per_second", "peak_mib", "duplicate_precision", "duplicate_recall")


def measure(name: str, check: list[str], command: list[str]) -> dict[str, Any]:
    done = subprocess.run([*check, "--", *command], capture_output=True, text=True, check=True)
    scores = json.loads(done.stdout.splitlines()[-1])
    row = {"crawler": name} | {key: scores[key] for key in SHOWN if key in scores}
    if stages := re.findall(r"'webclassify/seconds/(\w+)': ([\d.]+)", done.stderr):
        costs = {stage: 1000 * float(seconds) / scores["fetches"] for stage, seconds in stages}
        costs["scrapy, scheduler, start-up"] = 1000 / scores["pages_per_cpu_second"] - sum(costs.values())
        row["ms_per_page"] = {stage: round(cost, 2) for stage, cost in costs.items()}
    return row


def middle_runs(cases: list[tuple[str, list[str], list[str]]]) -> list[dict[str, Any]]:
    rounds = [[measure(*case) for case in cases] for _ in range(ROUNDS)]
    return [sorted(runs, key=lambda row: row["pages_per_second"])[ROUNDS // 2] for runs in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("check", "peers", "train", "test"):
        parser.add_argument(name)
    parser.add_argument("--topic", default="体育")
    parser.add_argument("--pages", default="3000")
    options = parser.parse_args()
    check = [sys.executable, options.check, options.test, "--topic", options.topic, "--budget", options.pages]
    textbook, bare = (
        ["uv", "run", "--quiet", "--no-project", str(Path(options.peers, f"{peer}_crawler.py"))]
        for peer in ("textbook", "bare")
    )
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = f"{folder}/ours.model", f"{folder}/theirs.model"
        subprocess.run(["webclassify", "train", options.train, "--model", ours], check=True, capture_output=True)
        subprocess.run([*textbook, "train", options.train, theirs], check=True, capture_output=True)
        product = [*PRODUCT.split(), "-a", f"model={ours}"]
        cases = [
            ("webclassify, best-first", check, product),
            ("webclassify, bfs", check, [*product, "-a", "strategy=bfs"]),
            ("webclassify, best-first, replies after 0.1 s", [*check, "--latency", "0.1"], product),
        ]
        peers = [
            ("textbook", check, [*textbook, *TEXTBOOK.split(), "--model", theirs]),
            ("fetching alone", check, [*bare, "{seeds}", "{budget}"]),
        ]
        with ThreadPoolExecutor() as pool:
            for rows in pool.map(middle_runs, [cases, peers]):
                print("\n".join(map(json.dumps, rows)), flush=True)


if __name__ == "__main__":
    main()
