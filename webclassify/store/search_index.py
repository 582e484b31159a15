"""The full-text index, the same in every kind of database.

A stored page joins a queue, whose text a search reads directly. When the queue holds enough text, the transaction
that filled it turns it into a batch: one row of positions for each character. Batches are never edited. Of a page's
entries, the one in the queue counts, or else the one in the latest batch.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
import sqlalchemy as sa

from webclassify.store.database import inserted_id
from webclassify.store.dialects import dialect_of
from webclassify.store.dialects.base import Dialect
from webclassify.store.selection import among, ids_where, read_attachments
from webclassify.store.tables.attachments import kept_files, page_files
from webclassify.store.tables.documents import documents
from webclassify.store.tables.results import search_batches, search_postings, search_queue
from webclassify.text.postings import Batch, bm25, followed_by, unpack
from webclassify.text.query import Query, words_of
from webclassify.text.symbols import Positions, Symbols, encode, find

BATCH_CHARACTERS = 500_000
MAX_PAGE_CHARACTERS = 10_000_000
_PAGE_OVERHEAD = 200  # counted for each page, to keep a queue of tiny pages short
_WEIGH_EVERY = 17  # pages, unless one is large: weighing the queue costs as much as joining it
_NUMBERS = "<i8"

_ATTACHED_SIZE = (
    sa.select(sa.func.coalesce(sa.func.sum(sa.func.length(kept_files.c.text)), 0))
    .join_from(page_files, kept_files)
    .where(page_files.c.document_id == documents.c.id, page_files.c.replaced_at.is_(None))
    .scalar_subquery()
)
_SIZES = sa.select(documents.c.id, _PAGE_OVERHEAD + sa.func.length(documents.c.text) + _ATTACHED_SIZE)
_SIZES_OF = _SIZES.where(documents.c.id.in_(sa.bindparam("ids", expanding=True)))
_QUEUED_SIZE = sa.select(sa.func.coalesce(sa.func.sum(search_queue.c.size), 0))
_POSTINGS = sa.select(search_postings.c.batch_id, search_postings.c.positions)


def index_pages(connection: sa.Connection, ids: Sequence[int]) -> None:
    """Call this in the transaction that changes these pages' titles, texts or attachments."""
    size = _enqueue(connection, connection.execute(_SIZES_OF, {"ids": ids}).all())
    if any(page % _WEIGH_EVERY == 0 for page in ids) or size * _WEIGH_EVERY >= BATCH_CHARACTERS:
        while connection.execute(_QUEUED_SIZE).scalar_one() >= BATCH_CHARACTERS and _make_batch(connection):
            pass


def index_all(connection: sa.Connection) -> None:
    _enqueue(connection, connection.execute(_SIZES).all())
    while _make_batch(connection):
        pass


def drop_deleted(connection: sa.Connection) -> None:
    """A batch that holds a deleted page is taken apart, since the page's text could be read back from it."""
    is_stored = sa.exists().where(documents.c.id == search_queue.c.document_id)
    connection.execute(search_queue.delete().where(~is_stored))
    stored = np.sort(ids_where(connection, sa.true()))
    for batch_id, packed in connection.execute(sa.select(*search_batches.c["id", "document_ids"])).all():
        ids = np.frombuffer(packed, _NUMBERS)
        if len(kept := ids[stored.searchsorted(ids, "right") > stored.searchsorted(ids)]) < len(ids):
            connection.execute(search_postings.delete().where(search_postings.c.batch_id == batch_id))
            connection.execute(search_batches.delete().where(search_batches.c.id == batch_id))
            _enqueue(connection, connection.execute(_SIZES.where(among(documents.c.id, kept.tolist()))).all())
    while _make_batch(connection):
        pass


def searched_text(attachment: Mapping[str, Any]) -> str:
    return f"{attachment['name']}\n{attachment['text']}"


class Searcher:
    """The index as it stands now."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        if connection.dialect.driver == "psycopg":
            sa.event.listen(connection, "before_cursor_execute", _ask_for_binary)
        # The queue first: a page that leaves it meanwhile is then in a batch.
        queued, self._queue = _read_pages(connection, connection.scalars(sa.select(search_queue.c.document_id)).all())
        batches = connection.execute(search_batches.select().order_by(search_batches.c.id)).all()
        self._bounds = {batch.id: np.frombuffer(batch.bounds, _NUMBERS) for batch in batches}
        ids = np.concatenate([*(np.frombuffer(batch.document_ids, _NUMBERS) for batch in batches), queued])
        self._ids, from_the_end = np.unique(ids[::-1], return_index=True)
        self._current = len(ids) - 1 - from_the_end
        self._counts: dict[str, Positions] = {}

    def knows(self, word: str) -> bool:
        return bool(self._count(word).any())

    @property
    def size(self) -> int:
        return len(self._ids)

    def matching(self, query: Query) -> Positions:
        """The ids of the pages that it holds for, in rising order."""
        return self._ids[self._places(query)]

    def rank(self, query: Query) -> Positions:
        """The same, best first. Of equals, the later page is first."""
        if not len(found := self._places(query)):
            return found
        lengths = np.concatenate([np.diff(bounds[::2]) for bounds in [*self._bounds.values(), self._queue.bounds]])
        scores = bm25([self._count(word) for word in words_of(query)], lengths[self._current])
        return self._ids[found[np.argsort(scores[found], kind="stable")[::-1]]]

    def _places(self, query: Query) -> Positions:
        holds = query.holds(lambda word: np.logical_or(*self._count(word).T))
        return np.flatnonzero(np.broadcast_to(holds, self._ids.shape))

    def _count(self, word: str) -> Positions:
        """For each page, how often the word is in its title and in its body."""
        if word not in self._counts:
            symbols, nowhere = encode(word)[0], np.empty(0, np.intp)
            starts = self._find_in_batches(symbols)
            found = [(starts.get(batch, nowhere), bounds) for batch, bounds in self._bounds.items()]
            found.append((find(symbols, self._queue.symbols), self._queue.bounds))
            before = [places.searchsorted(bounds) for places, bounds in found]
            counts = np.concatenate([passed[1:] - passed[:-1] for passed in before])
            self._counts[word] = counts.reshape(-1, 2)[self._current]
        return self._counts[word]

    def _find_in_batches(self, word: Symbols) -> dict[int, Positions]:
        starts: dict[int, Positions] = {}
        batches = list(self._bounds)
        for step, symbol in enumerate(word.tolist()):
            query = _POSTINGS.where(search_postings.c.symbol == symbol, among(search_postings.c.batch_id, batches))
            starts = {
                batch: followed_by(starts[batch], unpack(posting), step) if step else unpack(posting)
                for batch, posting in self._connection.execute(query).all()
            }
            if not (batches := [batch for batch, places in starts.items() if len(places)]):
                break
        return starts


def _ask_for_binary(_: sa.Connection, cursor: Any, *__: object) -> None:
    """By default PostgreSQL spells bytes out in hexadecimal, which would be a third of a search's time."""
    from psycopg.pq import Format

    cursor.format = Format.BINARY


def _enqueue(connection: sa.Connection, sizes: Sequence[Any]) -> int:
    """Take rows of ``_SIZES``, and return their sum."""
    if sizes:
        connection.execute(_joining(dialect_of(connection)), [{"document_id": row[0], "size": row[1]} for row in sizes])
    return int(sum(size for _, size in sizes))


@cache
def _joining(dialect: Dialect) -> sa.Insert:
    insert = dialect.insert(search_queue)
    return insert.on_conflict_do_update(index_elements=["document_id"], set_={"size": insert.excluded.size})


def _make_batch(connection: sa.Connection) -> bool:
    """Index the head of the queue, if it fills a batch. Rows that another crawl is writing are left to it."""
    head = search_queue.select().order_by(search_queue.c.document_id).limit(BATCH_CHARACTERS // _PAGE_OVERHEAD + 1)
    rows = connection.execute(head.with_for_update(skip_locked=True)).all()
    sizes = accumulate(row.size for row in rows)
    if not (count := next((n for n, size in enumerate(sizes, 1) if size >= BATCH_CHARACTERS), 0)):
        return False
    taken = [row.document_id for row in rows[:count]]
    ids, batch = _read_pages(connection, taken)
    batch_id = inserted_id(
        connection,
        search_batches.insert(),
        {"document_ids": ids.astype(_NUMBERS).tobytes(), "bounds": batch.bounds.astype(_NUMBERS).tobytes()},
    )
    if postings := [{"batch_id": batch_id, "symbol": s, "positions": packed} for s, packed in batch.postings()]:
        connection.execute(search_postings.insert(), postings)
    connection.execute(search_queue.delete().where(search_queue.c.document_id.in_(taken)))
    return True


def _read_pages(connection: sa.Connection, ids: Sequence[int]) -> tuple[Positions, Batch]:
    rows = connection.execute(sa.select(*documents.c["id", "title", "text"]).where(among(documents.c.id, ids))).all()
    attached = read_attachments(connection, ids)
    pages = []
    for row in rows:
        body = "\n".join([row.text, *(searched_text(file) for file in attached.get(row.id, ()))])
        pages.append((row.title, body[:MAX_PAGE_CHARACTERS]))
    return np.array([row.id for row in rows], np.intp), Batch.of(pages)
