"""How a front reaches the database and the user's key. SQLAlchemy is slow to import, so only those that need it do."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from webclassify.store.database import Database


def open_database(url: str | None, *, create: bool = False) -> "Database":
    """Only what adds something should ``create`` one: otherwise a mistyped URL would look like an empty database."""
    from webclassify.store.database import Database

    return Database.open(url, create=create)


def lasting_key(purpose: str) -> bytes | None:
    """None where the user's key can be neither read nor made."""
    from webclassify.store.sealing import SealError, derived_key

    try:
        return derived_key(purpose)
    except SealError:
        return None
