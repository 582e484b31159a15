"""Put pages in a database without crawling them, and look at what it holds."""

import sqlalchemy as sa

from webclassify.dedup import Sketch
from webclassify.page import Page
from webclassify.store.documents import note_kept, page_columns, save_document
from webclassify.store.run_pages import note_run_pages
from webclassify.store.tables.base import now
from webclassify.store.tables.crawling import runs


def store_page(database, url, title="通知", text="正文", *, original=None, **columns):
    row = page_columns(Page(url=url, title=title, text=text)) | {"fetched_at": now(), "keywords": ""} | columns
    with database.write() as connection:
        document_id = save_document(connection, row, Sketch(title, text), original)
        if crawl_id := connection.scalar(sa.select(runs.c.crawl_id).where(runs.c.id == columns.get("run_id"))):
            note_kept(connection, crawl_id, [document_id])
            note_run_pages(connection, columns["run_id"], [document_id])
    return document_id


def select(database, query):
    with database.read() as connection:
        return connection.execute(sa.text(query)).all()
