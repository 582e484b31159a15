"""How a front opens the database. SQLAlchemy is slow to import, so only a command that needs it pays for that."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from webclassify.store.database import Database


def open_database(url: str | None, *, create: bool = False) -> "Database":
    """Only what adds something should ``create`` one: otherwise a mistyped URL would look like an empty database."""
    from webclassify.store.database import Database

    return Database.open(url, create=create)
