"""Harvest when the topic is taken from one seed page, beside breadth-first from the same page.

    python benchmarks/seed_topic.py CRAWL_CHECK_FOLDER CORPUS.jsonl.gz 体育

The crawl check lays the corpus out as news sites and scores the crawl. The seed is the list page that the first
portal's menu names with the label. The crawler is told nothing else, and uses the starter model.
"""

import argparse
import importlib
import json
import sys
from pathlib import Path

from webclassify.page import read_page

COMMAND = "scrapy crawl topic -a seeds={seeds} -a db={db} -a max_pages={budget} -s DOWNLOAD_DELAY=0"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("label")
    options = parser.parse_args()
    sys.path.insert(0, str(options.check))
    layout, portals, trial, web = map(importlib.import_module, ["layout", "portals", "trial", "web"])

    sites = portals.Portals(layout.read_stories(options.corpus), web.free_port(), 1)
    home = sites.get(sites.seeds(options.label)[0])
    seed = next(link.url for link in read_page(home.body, home.url).links if link.anchor == options.label)
    sites.seeds = lambda _: [seed]
    budget = len(sites.relevant(options.label))
    harvests = {}
    for strategy in ("best-first", "bfs"):
        command = [*COMMAND.split(), "-s", "AUTOTHROTTLE_ENABLED=0", "-a", f"strategy={strategy}"]
        harvests[strategy] = round(trial.run_trial(sites, options.label, budget, command)["harvest"], 3)
    print(json.dumps(harvests | {"ratio": round(harvests["best-first"] / harvests["bfs"], 1)}))


if __name__ == "__main__":
    main()
