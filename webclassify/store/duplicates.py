"""The LSH index. It lives in the database, so that it spans runs and workers and takes no memory."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import sqlalchemy as sa

from webclassify.dedup import SCHEME, Sketch, is_duplicate
from webclassify.dedup.sketch import BANDS
from webclassify.errors import UserError
from webclassify.store.database import upsert
from webclassify.store.dialects import dialect_of
from webclassify.store.tables.documents import dedup_bands, documents, formats

# Thousands of notices from one form share their bands; these bound the work for each of them.
MAX_BAND_HITS = 2000
MAX_CANDIDATES = 10

_BAND_NAMES = [f"band{number}" for number in range(BANDS)]  # a list parameter would be compiled anew each time
_HITS = (
    sa.select(dedup_bands.c.document_id)
    .where(dedup_bands.c.band.in_([sa.bindparam(name) for name in _BAND_NAMES]))
    .limit(MAX_BAND_HITS)
)
_INDEX = dedup_bands.insert()
_ID_OF_KEY = sa.select(documents.c.id).where(documents.c.key == sa.bindparam("key"))
_CANDIDATE = sa.select(documents.c.url, documents.c.title, documents.c.text).where(documents.c.id == sa.bindparam("id"))


class Original(NamedTuple):
    id: int
    url: str


def require_scheme(connection: sa.Connection) -> None:
    """Record how the index is made, and refuse one made otherwise: its bands would silently match nothing."""
    connection.execute(upsert(connection, formats).values(name="dedup", version=SCHEME).on_conflict_do_nothing())
    found = connection.scalar(sa.select(formats.c.version).where(formats.c.name == "dedup"))
    if found != SCHEME:
        raise UserError(f"The database's dedup index has an unknown format ({found}). Upgrade webclassify.")


class OriginalFinder:
    """``find_original`` for several pages. Most share no band with any stored page, and one query tells which."""

    def __init__(self, connection: sa.Connection, sketches: Iterable[Sketch]) -> None:
        self._connection = connection
        bands = [band for sketch in sketches for band in sketch.bands]
        self._known = set(dialect_of(connection).those_in(connection, dedup_bands.c.band, bands) if bands else ())

    def find(self, key: int, sketch: Sketch) -> Original | None:
        return None if self._known.isdisjoint(sketch.bands) else find_original(self._connection, key, sketch)

    def expect(self, sketch: Sketch) -> None:
        """Say that this page has been stored meanwhile."""
        self._known.update(sketch.bands)


def find_original(connection: sa.Connection, key: int, sketch: Sketch) -> Original | None:
    """The stored page of which the page with this URL key is a copy. A page never copies one stored after it."""
    hits = Counter(connection.scalars(_HITS, dict(zip(_BAND_NAMES, sketch.bands, strict=True))).all())
    own_id = connection.scalar(_ID_OF_KEY, {"key": key}) if hits else None
    earlier = [found for found, _ in hits.most_common() if own_id is None or found < own_id]
    for candidate in earlier[:MAX_CANDIDATES]:
        url, title, text = connection.execute(_CANDIDATE, {"id": candidate}).one()
        if is_duplicate(sketch, Sketch(title, text)):
            return Original(candidate, url)
    return None


def review_copy(connection: sa.Connection, document_id: int) -> bool:
    """Judge again a page that is marked as a copy, by the texts as they are now. Return whether it is none."""
    mine = documents.c.id == document_id
    page = connection.execute(sa.select(*documents.c["key", "title", "text", "duplicate_of_id"]).where(mine)).one()
    if page.duplicate_of_id is None:
        return True
    sketch = Sketch(page.title, page.text)
    _, title, text = connection.execute(_CANDIDATE, {"id": page.duplicate_of_id}).one()
    if is_duplicate(sketch, Sketch(title, text)):
        return False
    return _place(connection, document_id, page.key, sketch)


def place_anew(connection: sa.Connection, document_id: int) -> None:
    """For a copy whose original is deleted. Call it in the order of their ids, and the first takes its place."""
    query = sa.select(*documents.c["key", "title", "text"]).where(documents.c.id == document_id)
    if page := connection.execute(query).first():
        _place(connection, document_id, page.key, Sketch(page.title, page.text))


def _place(connection: sa.Connection, document_id: int, key: int, sketch: Sketch) -> bool:
    original, mine = find_original(connection, key, sketch), documents.c.id == document_id
    connection.execute(documents.update().where(mine).values(duplicate_of_id=original.id if original else None))
    if not original:
        index(connection, document_id, sketch)
    return not original


def index(connection: sa.Connection, document_id: int, sketch: Sketch) -> None:
    connection.execute(_INDEX, [{"band": band, "document_id": document_id} for band in sketch.bands])


def unindex(connection: sa.Connection, document_id: int, sketch: Sketch) -> None:
    mine = dedup_bands.c.band.in_(sketch.bands) & (dedup_bands.c.document_id == document_id)
    connection.execute(dedup_bands.delete().where(mine))
