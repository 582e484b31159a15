"""Put pages in a database without crawling them."""

from webclassify.dedup import Sketch
from webclassify.page import Page
from webclassify.store.documents import page_columns, save_document
from webclassify.store.tables.base import now


def store_page(database, url, title="通知", text="正文", *, original=None, **columns):
    row = page_columns(Page(url=url, title=title, text=text)) | {"fetched_at": now(), "keywords": ""} | columns
    with database.write() as connection:
        return save_document(connection, row, Sketch(title, text), original)
