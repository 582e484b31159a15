"""Sealed secrets, digests that keep off private networks, and counters for the numbers that are never used again."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from alembic import op

from webclassify.store.harmless import harmless_log
from webclassify.store.secret_values import conceal, conceal_launch, conceal_values

revision = "0012_secrets_and_counters"
down_revision = "0011_crawl_pages"

JSON_COLUMNS = ("headers", "cookies", "settings", "arguments")


def upgrade() -> None:
    _rewrite("sources", ["headers", "cookies", "proxy"], _source)
    _rewrite("digests", ["target", "secret"], _digest)
    _rewrite("tasks", ["settings", "node"], conceal_launch)
    _rewrite("jobs", ["settings", "node", "problem", "log"], _job)
    op.add_column("digests", sa.Column("public_only", sa.Boolean, nullable=False, server_default=sa.false()))
    counters = op.create_table(
        "counters", sa.Column("name", sa.Text, primary_key=True), sa.Column("last", sa.Integer, nullable=False)
    )
    op.bulk_insert(counters, [{"name": name, "last": last} for name, last in _numbers_used().items()])


def _table(name: str, *columns: str) -> sa.TableClause:
    return sa.table(name, *(sa.column(column, sa.JSON if column in JSON_COLUMNS else None) for column in columns))


def _rewrite(name: str, columns: list[str], change: Callable[..., dict[str, Any]]) -> None:
    """Row by row, as each job may have a megabyte of log."""
    connection, table = op.get_bind(), _table(name, "id", *columns)
    for row_id in connection.scalars(sa.select(table.c.id)).all():
        row = connection.execute(sa.select(*table.c[*columns]).where(table.c.id == row_id)).one()._asdict()
        if (changed := change(**row)) != row:
            connection.execute(table.update().where(table.c.id == row_id).values(changed))


def _source(headers: dict[str, str], cookies: dict[str, str], proxy: str | None) -> dict[str, Any]:
    return {"headers": conceal_values(headers), "cookies": conceal_values(cookies), "proxy": proxy and conceal(proxy)}


def _digest(target: str, secret: str | None) -> dict[str, Any]:
    return {"target": conceal(target) if "://" in target else target, "secret": secret and conceal(secret)}


def _job(settings: dict[str, str], node: str | None, **texts: str | None) -> dict[str, Any]:
    cleaned = {name: text and harmless_log(text, settings) for name, text in texts.items()}
    return conceal_launch(settings, node) | cleaned


def _numbers_used() -> Counter[str]:
    """Also those of things that are gone, as far as anything still names them."""
    connection = op.get_bind()
    used: Counter[str] = Counter()

    def values(query: str) -> list[Any]:
        return [value for value in connection.scalars(sa.text(query)) if value]

    for table in ("sources", "digests"):
        ids = values(f"SELECT max(id) FROM {table}")
        if connection.dialect.name == "postgresql":
            ids += values(f"SELECT last_value FROM {table}_id_seq WHERE is_called")
        used[table] = max(ids, default=0)
    for name in values("SELECT name FROM named_templates"):
        if column := re.fullmatch(r"watched-column-(\d{1,9})", name):
            used["sources"] = max(used["sources"], int(column[1]))
    models = values("SELECT name || '@' || version FROM models") + values("SELECT DISTINCT model_name FROM documents")
    for table in ("crawls", "tasks"):
        models += [saved.get("model", "") for saved in connection.scalars(_table(table, "arguments").select())]
    for reference in models:
        if model := re.fullmatch(r"(.+)@(\d{1,9})", reference):
            used[f"model {model[1]}"] = max(used[f"model {model[1]}"], int(model[2]))
    return used
