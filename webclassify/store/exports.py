"""Which pages an export of what is new has already written."""

import numpy as np
import sqlalchemy as sa

from webclassify.store.database import upsert
from webclassify.store.selection import among, ids_where
from webclassify.store.tables.documents import documents
from webclassify.store.tables.results import exported_pages
from webclassify.text.symbols import Positions

_AT_ONCE = 5000


def not_yet_exported(connection: sa.Connection, series: int, ids: Positions) -> Positions:
    written = sa.select(exported_pages.c.document_id).where(exported_pages.c.series == series)
    return ids[~np.isin(ids, ids_where(connection, documents.c.id.in_(written)))]


def note_exported(connection: sa.Connection, series: int, ids: Positions) -> None:
    for start in range(0, len(ids), _AT_ONCE):
        pages = sa.select(sa.literal(series, sa.BigInteger), documents.c.id)
        pages = pages.where(among(documents.c.id, ids[start : start + _AT_ONCE].tolist()))
        insert = upsert(connection, exported_pages).from_select(["series", "document_id"], pages)
        connection.execute(insert.on_conflict_do_nothing())
