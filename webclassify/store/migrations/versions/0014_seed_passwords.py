"""Take the passwords that seeds were given with out of every stored URL, and keep them sealed."""

import json
import re
from typing import Any

import sqlalchemy as sa
from alembic import op

from webclassify.page.urls import split_login, url_key
from webclassify.store.sealing import seal
from webclassify.store.secret_values import conceal

revision = "0014_seed_passwords"
down_revision = "0013_page_versions"

HOLDERS = {
    "bodies": "url",
    "crawls": "state",
    "digests": "reported problem",
    "documents": "url parent_url",
    "extracted": "url key",
    "frontier": "url parent_url context outcome",
    "jobs": "log problem",
    "notices": "url",
    "page_files": "url",
    "site_families": "example",
    "site_graph": "url",
    "sources": "url name problem",
}
JSON_COLUMNS = ("state", "reported", "context")
LOGIN = re.compile(r"//[^/?#\s]*@")


def upgrade() -> None:
    connection = op.get_bind()
    # A crawl remembers only its latest seeds, but the frontier has them all.
    urls = list(connection.scalars(sa.text("SELECT url FROM frontier WHERE depth = 0 AND url LIKE '%@%'")))
    urls += [*_seal_seeds("crawls"), *_seal_seeds("tasks"), *_seal_sources()]
    for login in {found[0] for url in urls if (found := LOGIN.match(url.partition(":")[2]))}:
        for name, columns in HOLDERS.items():
            for column in (sa.column(one, sa.Text) for one in columns.split()):
                text = sa.cast(column, sa.Text)
                cleaned: Any = sa.func.replace(text, login, "//")
                if column.name in JSON_COLUMNS and connection.dialect.name == "postgresql":
                    cleaned = sa.cast(cleaned, sa.JSON)
                update = sa.table(name, column).update().where(text.contains(login, autoescape=True))
                connection.execute(update.values({column.name: cleaned}))


def _seal_seeds(name: str) -> list[str]:
    connection, found = op.get_bind(), []
    table = sa.table(name, sa.column("id"), sa.column("arguments", sa.JSON))
    for row_id, arguments in connection.execute(table.select()).all():
        given = arguments.get("seeds", "").split()
        seeds = [split_login(url) for url in given]
        if logins := {url: login for url, login in seeds if login}:
            found += given
            arguments |= {"seeds": "\n".join(url for url, _ in seeds), "logins": seal(json.dumps(logins))}
            connection.execute(table.update().where(table.c.id == row_id).values(arguments=arguments))
    return found


def _seal_sources() -> list[str]:
    connection, found = op.get_bind(), []
    table = sa.table("sources", sa.column("id"), sa.column("url"), sa.column("headers", sa.JSON))
    for source_id, given, headers in connection.execute(table.select()).all():
        url, login = split_login(given)
        if login:
            found.append(given)
            headers["Authorization"] = conceal(login)
            connection.execute(table.update().where(table.c.id == source_id).values(headers=headers))
            _rekey_rows(source_id, url)
    return found


def _rekey_rows(source_id: int, url: str) -> None:
    """A row that has no page of its own is known by its source's URL, and would come back as new."""
    connection = op.get_bind()
    query = sa.text("SELECT key, title FROM listings WHERE source_id = :source AND url = ''")
    for old, title in connection.execute(query, {"source": source_id}).all():
        for table in ("listings", "notices"):
            rekey = sa.text(f"UPDATE {table} SET key = :new WHERE key = :old")
            connection.execute(rekey, {"old": old, "new": url_key(f"row {title} of {url}")})
