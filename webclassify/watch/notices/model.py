"""A list's rows, and the way to its next page."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from webclassify.page.controls import is_control, names_a_change
from webclassify.page.decoding import decode
from webclassify.templates import Document
from webclassify.watch.notices.scripts import Scripts

FORM = "application/x-www-form-urlencoded; charset=UTF-8"
_DATA_HEADERS = {"Accept": "application/json, text/javascript, */*", "X-Requested-With": "XMLHttpRequest"}


@dataclass(frozen=True, slots=True)
class Row:
    """One notice as its list shows it. A template's row with no detail page has a ``key`` and no ``url``."""

    url: str | None
    title: str
    published_at: str | None = None
    fields: dict[str, list[str]] = field(default_factory=dict)
    key: str | None = None
    lacks_year: bool = field(default=False, compare=False)  # the list shows none, so the date's is inferred


@dataclass(frozen=True, slots=True)
class Step:
    """The request for one page of a list: a POST if it has a ``body``. It is kept as JSON, ``state`` included."""

    url: str
    body: str | None = None
    content_type: str = FORM
    family: str = ""
    number: int = 1
    is_data: bool = False  # its family reads the reply, which is no whole page
    state: dict[str, Any] = field(default_factory=dict)
    otherwise: "Step | None" = None  # the next guess, should this one bring no rows

    def headers(self, page_url: str) -> dict[str, str]:
        """As the script of the page would send them."""
        posting = {} if self.body is None else {"Content-Type": self.content_type}
        return posting | ({**_DATA_HEADERS, "Referer": page_url} if self.is_data else {})

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Step":
        values: dict[str, Any] = saved | {"otherwise": saved["otherwise"] and cls.from_json(saved["otherwise"])}
        return cls(**values)


@dataclass
class Reply:
    """What a ``Step`` brought. ``url`` is the address after redirects."""

    step: Step
    url: str
    data: bytes | str
    now: datetime

    @cached_property
    def text(self) -> str:
        return self.data if isinstance(self.data, str) else decode(self.data)[0]

    @cached_property
    def document(self) -> Document:
        return Document(self.data, self.url)

    @cached_property
    def scripts(self) -> Scripts:
        return Scripts.of(self.document)

    def step_to(self, href: str | None, body: str | None = None) -> Step | None:
        """The step to a link of this page, unless it leads nowhere or back here, or would change something."""
        url = self.document.resolve(href) if href and "‹" not in href else None
        if url and (is_control(url) if body is None else names_a_change(url, body)):
            return None
        return Step(url, body) if url and (body is not None or url != self.url) else None


@dataclass(frozen=True, slots=True)
class Batch:
    """The rows that a family read from data, and the step to more."""

    rows: list[Row]
    next: Step | None
    is_sure: bool = True  # that this is the column's list, whatever lists the page's markup holds
