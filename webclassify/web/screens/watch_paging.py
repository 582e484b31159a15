"""A long list of a Watch screen, a page at a time."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlencode

from flask import request

_LAST_PAGE = 100_000


class Paged(NamedTuple):
    rows: Sequence[Any]
    links: tuple[str | None, str | None]  # to the page before and the page after


def paged(read: Callable[..., Sequence[Any]], size: int, name: str = "page") -> Paged:
    """``read`` takes ``skip`` and ``limit``, and the query's ``name`` gives the page. One past the end is the first."""
    page = min(max(1, request.args.get(name, 1, int)), _LAST_PAGE)
    if not (rows := read(skip=(page - 1) * size, limit=size + 1)) and page > 1:
        page, rows = 1, read(skip=0, limit=size + 1)

    def link(number: int) -> str:
        return f"{request.script_root}{request.path}?{urlencode(request.args.to_dict() | {name: number})}"

    return Paged(rows[:size], (link(page - 1) if page > 1 else None, link(page + 1) if len(rows) > size else None))
