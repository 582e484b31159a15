"""Write a page's row, with its raw bytes and its place in the dedup and search indexes."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import sqlalchemy as sa
from isal import isal_zlib

from webclassify.dedup import Sketch
from webclassify.page import Page
from webclassify.page.language import language_of
from webclassify.page.model import text_hash
from webclassify.page.urls import host_of, url_key
from webclassify.store import duplicates
from webclassify.store.database import inserted_id, upsert
from webclassify.store.search_index import index_pages
from webclassify.store.tables.documents import bodies, crawl_pages, documents, page_traits, page_versions
from webclassify.store.tables.watching import listings, notices

_STORED = sa.select(documents.c.id, documents.c.title, documents.c.text).where(documents.c.key == sa.bindparam("key"))
_BEFORE = documents.select().where(documents.c.key.in_(sa.bindparam("keys", expanding=True))).with_for_update()
_COPIES = sa.select(documents.c.id).where(documents.c.duplicate_of_id == sa.bindparam("document")).order_by("id")
_KEYS: sa.BindParameter[Any] = sa.bindparam("keys", expanding=True)
_WATCHED = sa.union(
    sa.select(listings.c.key, notices.c.document_id).join_from(listings, notices).where(listings.c.key.in_(_KEYS)),
    sa.select(notices.c.key, notices.c.document_id).where(notices.c.key.in_(_KEYS)),
)
_INSERT = documents.insert()
_UPDATE = documents.update().where(documents.c.id == sa.bindparam("document"))
_INSERT_TRAITS = page_traits.insert()
_INSERT_BODIES = bodies.insert()
_DELETE_BODIES = bodies.delete().where(bodies.c.document_id == sa.bindparam("document"))


class Body(NamedTuple):
    """One reply as it came. An article split over several pages has one for each."""

    url: str
    content_type: str
    data: bytes


def page_columns(page: Page) -> dict[str, Any]:
    """The columns that are read from the page itself."""
    return {
        "key": url_key(page.url),
        "url": page.url,
        "site": host_of(page.url),
        "title": page.title,
        "text": page.text,
        "summary": page.summary,
        "published_at": page.published_at,
        "source": page.source,
        "author": page.author,
        "media": [asdict(medium) for medium in page.media],
    }


def stored_pages(connection: sa.Connection, keys: Sequence[int]) -> dict[int, sa.Row[*tuple[Any, ...]]]:
    """By key: what a later crawl must look at before it replaces a row."""
    return {row.key: row for row in connection.execute(_BEFORE, {"keys": keys})}


def watched_among(connection: sa.Connection, keys: Sequence[int]) -> dict[int, int | None]:
    """Those of the keys that are a watched notice's, or a link's to one, each with the id of its page."""
    return dict(connection.execute(_WATCHED, {"keys": keys}).all()) if keys else {}


def keep_version(connection: sa.Connection, stored: sa.Row[*tuple[Any, ...]]) -> None:
    """Keep the text of a row from ``stored_pages`` that is about to be replaced."""
    values = {name: getattr(stored, name) for name in ("run_id", "title", "published_at", "text")}
    connection.execute(page_versions.insert().values(document_id=stored.id, seen_at=stored.fetched_at, **values))


class DocumentWriter:
    """Saves pages in one transaction. A new page's traits, raw bytes and search entry are written by ``finish``."""

    def __init__(self, connection: sa.Connection, stored_keys: Iterable[int]) -> None:
        """``stored_keys`` has each of these pages' keys that may have a row already."""
        self._connection, self._keys = connection, set(stored_keys)
        self._traits: list[dict[str, Any]] = []
        self._bodies: list[dict[str, Any]] = []

    def save(
        self, row: Mapping[str, Any], sketch: Sketch, original: duplicates.Original | None, parts: Sequence[Body] = ()
    ) -> int:
        """Insert the row, or update the one with its key, and return its id. What is not given is kept, bytes too."""
        connection, values = self._connection, {**row, "duplicate_of_id": original.id if original else None}
        if row["key"] in self._keys and (stored := connection.execute(_STORED, {"key": row["key"]}).first()):
            self.finish()  # it may be one of these
            _replace(connection, stored, values, sketch, parts)
            return int(stored.id)
        document_id = inserted_id(connection, _INSERT, values)
        if not original:
            duplicates.index(connection, document_id, sketch)
        self._keys.add(row["key"])
        self._traits.append(_traits(row) | {"document_id": document_id, "first_seen_at": row["fetched_at"]})
        self._bodies += _body_rows(document_id, parts)
        return document_id

    def finish(self) -> None:
        if self._traits:
            self._connection.execute(_INSERT_TRAITS, self._traits)
            index_pages(self._connection, [traits["document_id"] for traits in self._traits])
        if self._bodies:
            self._connection.execute(_INSERT_BODIES, self._bodies)
        self._traits, self._bodies = [], []


def save_document(
    connection: sa.Connection,
    row: Mapping[str, Any],
    sketch: Sketch,
    original: duplicates.Original | None,
    parts: Sequence[Body] = (),
) -> int:
    """``DocumentWriter.save`` for a page on its own."""
    writer = DocumentWriter(connection, [row["key"]])
    document_id = writer.save(row, sketch, original, parts)
    writer.finish()
    return document_id


def _replace(
    connection: sa.Connection, stored: Any, values: dict[str, Any], sketch: Sketch, parts: Sequence[Body]
) -> None:
    own = {"document": stored.id}
    connection.execute(_UPDATE, values | own)
    duplicates.unindex(connection, stored.id, Sketch(stored.title, stored.text))
    if original_id := values["duplicate_of_id"]:
        copies = documents.update().where(documents.c.duplicate_of_id == stored.id)
        connection.execute(copies.values(duplicate_of_id=original_id))
    else:
        duplicates.index(connection, stored.id, sketch)
    page = stored._asdict() | values
    if (page["title"], page["text"]) != (stored.title, stored.text):
        index_pages(connection, [stored.id])
        connection.execute(page_traits.update().where(page_traits.c.document_id == stored.id), _traits(page))
        for copy_id in connection.scalars(_COPIES, own).all():
            duplicates.review_copy(connection, copy_id)
    if parts:
        connection.execute(_DELETE_BODIES, own)
        connection.execute(_INSERT_BODIES, _body_rows(stored.id, parts))


def _traits(page: Mapping[str, Any]) -> dict[str, Any]:
    text = page["text"]
    return {"language": language_of(page["title"], text), "length": len(text), "text_hash": text_hash(text)}


def _body_rows(document_id: int, parts: Sequence[Body]) -> list[dict[str, Any]]:
    return [
        {
            "document_id": document_id,
            "part": number,
            "url": body.url,
            "content_type": body.content_type,
            "compressed": isal_zlib.compress(body.data),  # zlib's format and size, in a quarter of the time
        }
        for number, body in enumerate(parts, 1)
    ]


def note_kept(connection: sa.Connection, crawl_id: int, document_ids: Iterable[int | None]) -> None:
    """Count these pages among the crawl's, whichever crawl stores them last."""
    if rows := [{"crawl_id": crawl_id, "document_id": document_id} for document_id in filter(None, document_ids)]:
        connection.execute(upsert(connection, crawl_pages).on_conflict_do_nothing(), rows)


def load_bodies(connection: sa.Connection, document_id: int) -> list[Body]:
    rows = connection.execute(bodies.select().where(bodies.c.document_id == document_id).order_by(bodies.c.part))
    return [Body(row.url, row.content_type, zlib.decompress(row.compressed)) for row in rows]
