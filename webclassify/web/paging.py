"""A long list on a screen, a page at a time."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

from flask import request

from webclassify.web.paths import screen_path

_LAST_PAGE = 100_000


class Paged(NamedTuple):
    """Unless its rows were counted, ``last`` is only the last page that is known of."""

    rows: Sequence[Any]
    number: int
    last: int
    is_counted: bool = True
    name: str = "page"  # in the query

    def link(self, number: int) -> str:
        return f"{urlsplit(screen_path()).path}?{urlencode(request.args.to_dict() | {self.name: number})}"


def paged(read: Callable[..., Sequence[Any]], size: int, name: str = "page", *, total: int | None = None) -> Paged:
    """``read`` takes ``skip`` and ``limit``. A page past the end is the last, or without a ``total`` the first."""
    number = asked_page(name)
    if total is not None:
        number = min(number, last := last_page(total, size))
        return Paged(read(skip=(number - 1) * size, limit=size), number, last, name=name)
    if not (rows := read(skip=(number - 1) * size, limit=size + 1)) and number > 1:
        number, rows = 1, read(skip=0, limit=size + 1)
    return Paged(rows[:size], number, number + (len(rows) > size), is_counted=False, name=name)


def paged_list(rows: Sequence[Any], size: int) -> Paged:
    return paged(lambda skip, limit: rows[skip : skip + limit], size, total=len(rows))


def asked_page(name: str = "page") -> int:
    return min(max(1, request.args.get(name, 1, int)), _LAST_PAGE)


def last_page(total: int, size: int) -> int:
    return max(1, ceil(total / size))
