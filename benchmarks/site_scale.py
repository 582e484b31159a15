"""How the time and memory of learning a site grow from 1,000 pages to 10,000.

    python -m benchmarks.site_scale

The site is the tests' generated bookshop. Clustering includes reading the pages' outlines.
"""

import json
import tempfile
import time
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

from benchmarks.measuring import peak_mib
from tests.support.bookshop import BOOKS_ON_A_LIST, bookshop, save
from webclassify.learn.sites import learn_site, store_folder
from webclassify.store.database import Database

T = TypeVar("T")


def measure(pages: int, folder: Path) -> dict[str, float]:
    saved = save(bookshop(books=pages * BOOKS_ON_A_LIST // (BOOKS_ON_A_LIST + 1)), folder / "shop")
    moments = []

    def note_the_time(steps: Iterable[T], description: str, /) -> Iterable[T]:
        moments.append(time.process_time())
        return steps

    with Database.open(f"sqlite:///{folder / 'shop.db'}") as database:
        families = learn_site(database, store_folder(database, saved, "", None, print), note_the_time)
    seconds = [round(end - start, 2) for start, end in pairwise([*moments, time.process_time()])]
    return dict(zip(("clustering", "induction", "extraction"), seconds, strict=True)) | {
        "pages": sum(family.pages for family in families),
        "families": len(families),
        "peak_mib": peak_mib(),
    }


def main() -> None:
    totals = []
    for pages in (1000, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            figures = measure(pages, Path(folder))
        print(json.dumps(figures))
        totals.append(figures["clustering"] + figures["induction"])
    print(json.dumps({"clustering_and_induction_ratio": round(totals[1] / totals[0], 1)}))


if __name__ == "__main__":
    main()
