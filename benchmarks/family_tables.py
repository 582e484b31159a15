"""Say how tidy the tables of a learned site are.

    python benchmarks/family_tables.py DATABASE_FILE

Columns and shares are means over the records, so a large family counts for more. An article is a record whose page
the crawl stored as one. Its title, date and text count if the columns of those names agree with what was stored.
"""

import json
import sys
from collections import Counter

import sqlalchemy as sa

from webclassify.learn.site_results import list_families, table_columns, table_rows
from webclassify.page.sentences import letters
from webclassify.page.urls import host_of
from webclassify.store.database import Database
from webclassify.templates.roles import Reading


def measure(database: Database) -> dict[str, float]:
    with database.read() as connection:
        stored = connection.execute(sa.text("SELECT url, title, published_at, text FROM pages"))
        articles = {url: Reading(title, (date or "")[:10], letters(text)) for url, title, date, text in stored}
    families, sums = list_families(database), Counter[str]()
    for family in families:
        rows, address = list(table_rows(database, family)), table_columns(family)[0]
        sums["mixed"] += len(rows) * (len({host_of(row[address]) for row in rows}) > 1)
        for row in rows:
            sums.update(records=1, columns=len(family.shown), empty=sum(not cell for cell in row.values()))
            if article := articles.get(row[address]):
                title, date, text = ("\n".join(row.get(name, ())) for name in ("title", "date", "text"))
                sums.update(articles=1, dated=bool(article.day), title=article.is_title(title))
                sums.update(date=article.is_date(date), text=article.is_text(text))
    shares = {"columns": "records", "empty": "columns", "title": "articles", "date": "dated", "text": "articles"}
    return {
        "families": len(families),
        "records": sums["records"],
        "records_in_families_of_several_hosts": sums["mixed"],
        "most_columns": max(len(family.shown) for family in families),
    } | {name: round(sums[name] / max(1, sums[whole]), 3) for name, whole in shares.items()}


if __name__ == "__main__":
    with Database.open(f"sqlite:///{sys.argv[1]}") as opened:
        print(json.dumps(measure(opened)))
