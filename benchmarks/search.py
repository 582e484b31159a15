"""Time search, browsing and indexing in a large database.

    python benchmarks/search.py CORPUS DATABASE_URL [PAGES]

An empty database is first filled with PAGES (100,000) pages: the corpus's texts, over and over. A filled one is
used as it is. Each case is run five times. Printed are the best time by the clock, and the mean CPU time, which holds
on a busy machine too. That includes PostgreSQL's, so run the server on this machine.
"""

import json
import random
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil
import sqlalchemy as sa

from webclassify.actions.results.search import parse_filters, search
from webclassify.actions.results.stats import stats
from webclassify.labelling.corpus import read_corpus
from webclassify.store.database import Database, inserted_id
from webclassify.store.documents import note_kept
from webclassify.store.runs import Run
from webclassify.store.search_index import index_all, index_pages
from webclassify.store.selection import Filters, count_pages
from webclassify.store.tables.base import now
from webclassify.store.tables.crawling import frontier
from webclassify.store.tables.documents import documents

ONE_BY_ONE = 2000
WORDS = ["补贴", "中国", "的", "一个", "有限公司", "中华人民共和国", "中国 发展 我们", "2016年", "NBA", "茶园补贴标准"]


def cpu_clock(database: Database) -> Callable[[], float]:
    """Seconds of CPU used by this process and by the server's process for its one connection."""
    if database.is_sqlite:
        return time.process_time
    with database.read() as connection:
        server = psutil.Process(connection.scalar(sa.text("SELECT pg_backend_pid()")))
        connection.execute(sa.text("SET max_parallel_workers_per_gather = 0"))  # their time would be missed
        connection.commit()
    return lambda: time.process_time() + sum(server.cpu_times()[:2])


def fill(database: Database, corpus: Path, pages: int, cpu: Callable[[], float]) -> dict[str, float]:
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
        started = cpu()
        index_all(connection)
    migration, indexing = cpu() - started, 0.0
    for number in range(len(bulk), pages):
        with database.write() as connection:
            page = inserted_id(connection, documents.insert(), row(number))
            started = cpu()
            idle = cpu() - started
            index_pages(connection, [page])
            indexing += cpu() - started - 2 * idle  # less what reading the clock costs
    with database.write() as connection:
        note_kept(connection, run.crawl_id, connection.scalars(sa.select(documents.c.id)).all())
        link = {"url": "", "host": "", "priority": 0, "depth": 0, "anchor": "", "state": "done", "outcome": "stored"}
        fetched = frontier.insert().values(crawl_id=run.crawl_id, run_id=run.id, on_topic=True, **link)
        connection.execute(fetched, [{"key": key} for key in range(pages)])
    if not database.is_sqlite:
        with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.execute(sa.text("VACUUM ANALYZE"))  # as autovacuum soon would
    return {
        "mean characters": sum(len(text.body) for text in texts) / len(texts),
        "CPU seconds to index all": migration,
        "CPU ms to index a page": 1000 * indexing / (pages - len(bulk)),
    }


def main(corpus: str, url: str, pages: str = "100000") -> None:
    with Database.open(url) as database:
        cpu = cpu_clock(database)
        with database.read() as connection:
            empty = not count_pages(connection, Filters())
        if empty:
            print(json.dumps(fill(database, Path(corpus), int(pages), cpu)))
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
            times, before = [], cpu()
            for _ in range(5):
                started = time.perf_counter()
                result = case()
                times.append(time.perf_counter() - started)
            spent = {"ms": round(1000 * min(times)), "CPU ms": round(1000 * (cpu() - before) / len(times))}
            print(json.dumps({"case": name, "total": getattr(result, "total", None)} | spent, ensure_ascii=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
