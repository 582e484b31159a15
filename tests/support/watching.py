"""What the collect spider has recorded about a test column."""

from webclassify.store.database import Database
from webclassify.store.sources import list_sources

NO_RETRY = {"RETRY_ENABLED": 0}


def changes(crawls, run):
    found = crawls.rows(f"SELECT url, kind FROM changes WHERE run_id = {run}")
    return sorted((int(url.rpartition("/")[2].partition(".")[0]), kind) for url, kind in found)


def sources(crawls):
    with Database.open(crawls.db) as database, database.read() as connection:
        return list_sources(connection)
