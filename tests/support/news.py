"""Changes for a digest to tell of, without a crawl."""

from webclassify.store.database import inserted_id
from webclassify.store.runs import Run
from webclassify.store.tables.base import now
from webclassify.store.tables.watching import notices, versions
from webclassify.watch.queries.changes import add_change


def find(database, *titles, first_run=False):
    run = Run.join(database, "c", "collect", {}, None)
    with database.write() as connection:
        for title in titles:
            notice = notices.insert().values(key=hash(title), url=f"http://127.0.0.1/{hash(title)}", validators={})
            ids = {"run_id": run.id, "notice_id": inserted_id(connection, notice)}
            version = versions.insert().values(seen_at=now(), title=title, files=[], fields={}, text="正文", **ids)
            version_id = inserted_id(connection, version)
            add_change(connection, "new", source_id=None, version_id=version_id, first_run=first_run, **ids)
