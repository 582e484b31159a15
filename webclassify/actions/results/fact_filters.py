"""Conditions on facts, from what a person typed."""

import re
from dataclasses import fields
from datetime import UTC, datetime, timedelta
from typing import Any

from webclassify.crawling.arguments import day, one_of
from webclassify.errors import UserError
from webclassify.facts import KINDS
from webclassify.facts.amounts import amount
from webclassify.store.database import Database
from webclassify.store.facts import FactFilters, count_unread

CONDITIONS = tuple(declared.name for declared in fields(FactFilters))

_SUM = re.compile(r"[¥￥]?[\d,，.]+\s*(?:亿|[千百]?万)?元?")


def parse_fact_filters(**typed: str | None) -> FactFilters | None:
    """By the names of ``FactFilters``. A blank one is not set, and with none set there are no filters."""
    parsers = {"kind": one_of(*KINDS), "budget": _yuan, "deadline": _day}
    given: dict[str, Any] = {}
    for name, text in typed.items():
        if text := (text or "").strip():
            try:
                given[name] = parsers.get(name.partition("_")[0], _name)(text)
            except ValueError as expected:
                raise UserError(f"{name.replace('_', '-')} must be {expected}, not {text!r}.") from None
    for low, high in (("budget_over", "budget_under"), ("deadline_after", "deadline_before")):
        if low in given and high in given and given[low] > given[high]:
            both = f"{low} ({typed[low]}) and {high} ({typed[high]})".replace("_", "-")
            raise UserError(f"Nothing can meet both {both}.")
    return FactFilters(**given) if given else None


def unread_sentences(database: Database) -> list[str]:
    """Pages of an earlier release meet no condition on facts, which must not pass for finding nothing."""
    with database.read() as connection:
        pages = count_unread(connection)
    return [f"Pages that have not been read for facts yet: {pages:,}. Run: webclassify reprocess"] if pages else []


def _yuan(text: str) -> float:
    if text == "0":
        return 0
    if not _SUM.fullmatch(text) or not (yuan := amount(f"{text.removesuffix('元')}元")):
        raise ValueError("a sum of yuan such as 500000 or 50万")
    return yuan


def _day(text: str) -> str:
    """Deadlines are in China's time, so today is China's."""
    return f"{datetime.now(UTC) + timedelta(hours=8):%F}" if text.lower() in ("today", "今天") else day(text)


def _name(text: str) -> str:
    if not text.isprintable():
        raise ValueError("a name, or a part of one")
    return text
