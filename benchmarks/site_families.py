"""Crawl a saved site whole, score its families, and time clustering in two phases against one.

    python benchmarks/site_families.py CRAWL_CHECK_FOLDER SITE.tar.xz [--db FILE]

The crawl check serves the archive, whose gold.json gives each file's ``template``. With an existing --db, the crawl
is not repeated. Both ways of clustering start from the same outlines; the best CPU time of five counts.
"""

import argparse
import importlib
import json
import subprocess
import sys
import tarfile
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

import sqlalchemy as sa
from sklearn.metrics.cluster import pair_confusion_matrix

from webclassify.learn.sites import StoredSite
from webclassify.learn.structure.clustering import cluster
from webclassify.learn.structure.outline import outline_of
from webclassify.store.database import Database

CRAWL = "scrapy crawl site -a max_pages=100000 -s DOWNLOAD_DELAY=0 -s AUTOTHROTTLE_ENABLED=0"


def pairwise_f1(gold: list[str], found: list[int] | list[str]) -> float:
    (_, wrongly_joined), (wrongly_parted, joined) = pair_confusion_matrix(gold, found).tolist()
    return round(2 * joined / (2 * joined + wrongly_joined + wrongly_parted), 4)


def crawl(check: Path, archive: Path, db: str) -> None:
    sys.path.insert(0, str(check))
    web = importlib.import_module("web")
    site = web.SavedSite(archive, web.free_port())
    seeds = ",".join(site.seeds(next(iter(site.topics))))
    with web.serving(site):
        subprocess.run([*CRAWL.split(), "-a", f"seeds={seeds}", "-a", f"db={db}"], check=True)


def measure(database: Database, template_of: dict[str, str]) -> dict[str, float]:
    stored = StoredSite.load(database, None)
    urls = [page.url for page in stored.map.pages]
    paths = (unquote(urlsplit(url).path) for url in urls)
    gold = [template_of[(path + "index.html" * path.endswith("/"))[1:]] for path in paths]
    with database.read() as connection:
        recorded = dict(connection.execute(sa.text("SELECT url, template FROM records")).all())
    figures = {
        "pages": len(urls),
        "records": len(recorded),
        "records_f1": pairwise_f1(gold, [recorded.get(url, url) for url in urls]),
    }
    started = time.process_time()
    outlines = [outline_of(stored.body(page)) for page in range(len(urls))]
    figures["outline_seconds"] = round(time.process_time() - started, 2)
    for name, merge_siblings in (("two_phases", True), ("one_phase", False)):
        run = partial(cluster, outlines, stored.map.parents, merge_siblings=merge_siblings)
        figures[f"{name}_f1"] = pairwise_f1(gold, run())
        figures[f"{name}_seconds"] = round(min(timeit.repeat(run, timer=time.process_time, number=1)), 3)
    return figures | {"times_faster": round(figures["one_phase_seconds"] / figures["two_phases_seconds"], 1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", type=Path)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--db", type=Path)
    options = parser.parse_args()
    with tarfile.open(options.archive) as archive:
        template_of = json.load(archive.extractfile("gold.json"))["template"]
    with tempfile.TemporaryDirectory() as folder:
        file = options.db or Path(folder, "site.db")
        if not file.exists():
            crawl(options.check, options.archive, f"sqlite:///{file}")
        with Database.open(f"sqlite:///{file}") as database:
            print(json.dumps(measure(database, template_of)))


if __name__ == "__main__":
    main()
