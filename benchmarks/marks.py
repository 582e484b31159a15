"""Time the marks of a crawl that has judged many articles: the screen's query, a mark, and judging all again.

python benchmarks/marks.py [PAGES]
"""

import json
import random
import sys
import tempfile

from measuring import cpu_seconds

from webclassify.find import marks
from webclassify.page.urls import url_key
from webclassify.store.database import Database
from webclassify.store.runs import Run
from webclassify.store.tables.marks import Standing, judged_pages

AT_ONCE = 5000


def fill(database: Database, pages: int) -> None:
    run, chance = Run.join(database, "c", "topic", {}, None), random.Random(0)
    texts = [{f"词{word}": 0.1 for word in chance.sample(range(5000), 100)} for _ in range(1000)]
    for start in range(0, pages, AT_ONCE):
        rows = []
        for number in range(start, min(start + AT_ONCE, pages)):
            url, odds = f"http://a.example/{number}", chance.uniform(-4, 4)
            row = {"crawl_id": run.crawl_id, "key": url_key(url), "link": url_key(url), "url": url, "odds": odds}
            row |= {"standing": (Standing.KEPT if odds > 0 else Standing.DISCARDED).value, "title": "标题"}
            rows.append(row | {"excerpt": "正文" * 80, "terms": chance.choice(texts)})
        with database.write() as connection:
            connection.execute(judged_pages.insert(), rows)


def main() -> None:
    pages = int(sys.argv[1]) if sys.argv[1:] else 100_000
    with tempfile.TemporaryDirectory() as folder, Database.open(f"sqlite:///{folder}/marks.db") as database:
        fill(database, pages)
        review = marks.review(database, "c")
        answers = {page["url"]: number % 2 == 0 for number, page in enumerate(review.kept + review.discarded)}
        times = {
            "ten_marks_ms": round(1000 * cpu_seconds(marks.mark_pages, database, "c", answers)),
            "judging_again_ms": round(1000 * cpu_seconds(marks.judge_again, database, "c")),
            "screen_ms": round(1000 * cpu_seconds(marks.review, database, "c")),
        }
    print(json.dumps({"pages": pages} | times))


if __name__ == "__main__":
    main()
