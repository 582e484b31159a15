"""Tell endless runs of empty pages, such as a calendar's, by the shape of their URLs."""

import re

from webclassify.page.urls import host_of

SUSPECT_AFTER = 2
TRAP_AFTER = 25
REMEMBERED_SHAPES = 2000

_NUMBER = re.compile(r"(?<![a-z%\d])(?=[a-f]*\d)[a-f\d]{6,}(?![a-z\d])|-?\d+")
_VALUE = re.compile(r"=[^&]*")
_ESCAPED = re.compile(r"(?:%[\da-f]{2})+")


def shape_of(url: str) -> str:
    """The path and query without numbers, hashes and values: ``/news/2024/17.html?p=3`` is ``/news/0/0.html?p``."""
    path, mark, query = url.split("/", 3)[-1].lower().partition("?")
    return "/" + _NUMBER.sub("0", _ESCAPED.sub("x", path)) + mark + _VALUE.sub("", query)


class Traps:
    """A page is barren if it says next to nothing and leads only to more pages of its own shape.

    A shape is suspect on a host after two barren pages in a row there, and on hosts that have not shown one yet after
    two in a row anywhere.
    """

    def __init__(self) -> None:
        self.barren: dict[str, int] = {}  # a shape, alone or after its host -> barren pages in a row

    def note(self, url: str, *, barren: bool) -> None:
        shape = shape_of(url)
        for name in (shape, host_of(url) + shape):
            count = self.barren.pop(name, 0)
            if barren or count or shape in self.barren:
                self.barren[name] = count + 1 if barren else 0
        while len(self.barren) > REMEMBERED_SHAPES:
            del self.barren[next(iter(self.barren))]

    def is_suspect(self, host: str, shape: str) -> bool:
        return self.barren.get(host + shape, self.barren.get(shape, 0)) >= SUSPECT_AFTER or (
            self.barren.get(host + shape, 0) > 0 and self.barren.get(shape, 0) >= SUSPECT_AFTER
        )

    def is_trap(self, host: str, shape: str) -> bool:
        return self.barren.get(host + shape, 0) >= TRAP_AFTER
