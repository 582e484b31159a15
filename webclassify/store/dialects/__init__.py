"""All that differs between the kinds of database. The rest of the store writes one SQL for all of them."""

import sqlalchemy as sa

from webclassify.store.dialects.base import Dialect
from webclassify.store.dialects.mysql import MySQL
from webclassify.store.dialects.postgresql import PostgreSQL
from webclassify.store.dialects.sqlite import SQLite

BY_SCHEME: dict[str, Dialect] = {
    scheme: dialect for dialect in (SQLite(), PostgreSQL(), MySQL()) for scheme in dialect.schemes
}


def dialect_of(bind: sa.Connection | sa.Engine) -> Dialect:
    return BY_SCHEME[bind.dialect.name]
