"""Time search, browsing and indexing in a large database.

    python benchmarks/search.py CORPUS DATABASE_URL [PAGES]

An empty database is first filled with PAGES (100,000) pages: the corpus's texts, over and over. A filled one is
used as it is. Times are the best of five, in milliseconds, as the clock shows them.
"""

import json
import random
import sys
import time
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from webclassify.actions.search import parse_filters, search
from webclassify.actions.stats import stats
from webclassify.labelling.corpus import read_corpus
from webclassify.store.database import Database
from webclassify.store.listing import Filters, count_pages
from webclassify.store.runs import Run
from webclassify.store.search_index import index_all, index_page
from webclassify.store.tables.base import now
from webclassify.store.tables.documents import documents

ONE_BY_ONE = 2000
WORDS = ["补贴", "中国", "的", "一个", "有限公司", "中华人民共和国", "中国 发展 我们", "2016年", "NBA", "茶园补贴标准"]


def fill(database: Database, corpus: Path, pages: int) -> dict[str, float]:
    """Load most pages in bulk. Store the last as a crawl does, and time what the index adds to that."""
    texts, generator = read_corpus(corpus), random.Random(0)
    run = Run.join(database, "benchmark", "topic", {}, None)

    def row(number: int) -> dict[str, object]:
        text, site = texts[number % len(texts)], f"www.site{number % 200}.example"
        day = f"{generator.randint(2015, 2024)}-{generator.randint(1, 12):02}-{generator.randint(1, 28):02}"
        known = {"key": number, "url": f"http://{site}/{number}", "site": site, "run_id": run.id, "fetched_at": now()}
        read = {"title": text.title or text.body[:26], "text": text.body, "summary": text.body[:120], "media": []}
        return known | read | {"label": text.label, "published_at": day, "keywords": ""}

    bulk = range(max(0, pages - ONE_BY_ONE))
    with database.write() as connection:
        for start in bulk[::1000]:
            connection.execute(documents.insert(), [row(number) for number in bulk[start : start + 1000]])
        started = time.perf_counter()
        index_all(connection)
    migration, clock, cpu = time.perf_counter() - started, 0.0, 0.0
    for number in range(len(bulk), pages):
        with database.write() as connection:
            page = connection.execute(documents.insert().returning(documents.c.id), row(number)).scalar_one()
            clock, cpu = clock - time.perf_counter(), cpu - time.process_time()
            index_page(connection, page)
            clock, cpu = clock + time.perf_counter(), cpu + time.process_time()
    if not database.is_sqlite:
        with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.execute(sa.text("VACUUM ANALYZE"))  # as autovacuum soon would
    return {
        "mean characters": sum(len(text.body) for text in texts) / len(texts),
        "seconds to index all": migration,
        "ms to index a page": 1000 * clock / (pages - len(bulk)),
        "CPU ms to index a page": 1000 * cpu / (pages - len(bulk)),
    }


def main(corpus: str, url: str, pages: str = "100000") -> None:
    with Database.open(url) as database:
        with database.read() as connection:
            empty = not count_pages(connection, Filters())
        if empty:
            print(json.dumps(fill(database, Path(corpus), int(pages))))
        label = search(database, limit=1).hits[0].page["label"]
        narrow = parse_filters(label=label, site="example", crawl="benchmark", since="2016-01-01", originals=True)
        wide = parse_filters(site="example", crawl="benchmark", originals=True)
        cases = {word: partial(search, database, word) for word in WORDS} | {
            "的, narrow filters": partial(search, database, "的", narrow),
            "的, wide filters": partial(search, database, "的", wide),
            "中国, newest": partial(search, database, "中国", newest=True),
            "browse": partial(search, database),
            "browse, narrow filters": partial(search, database, "", narrow),
            "browse, last page": partial(search, database, "", wide, offset=int(pages) - 20),
            "stats": partial(stats, database),
        }
        for name, case in cases.items():
            times = []
            for _ in range(5):
                started = time.perf_counter()
                result = case()
                times.append(time.perf_counter() - started)
            total = getattr(result, "total", None)
            print(json.dumps({"case": name, "total": total, "ms": round(1000 * min(times))}, ensure_ascii=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
