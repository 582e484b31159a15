"""A list's rows, and the way to its next page."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from webclassify.page.controls import is_control, names_a_change
from webclassify.page.decoding import decode
from webclassify.templates import Document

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
    own_headers: dict[str, str] = field(default_factory=dict)  # that the page's script sets
    presses: list[str] = field(default_factory=list)  # what a browser is to click at ``url``, in turn, as XPaths

    def is_rendered(self, render: bool) -> bool:
        """Whether a browser fetches it, for a source with this option."""
        return render and not self.is_data and self.body is None

    def headers(self, page_url: str) -> dict[str, str]:
        """As the script of the page would send them."""
        posting = {} if self.body is None else {"Content-Type": self.content_type}
        own = {name.title(): value for name, value in self.own_headers.items()}
        return posting | ({**_DATA_HEADERS, **own, "Referer": page_url} if self.is_data else {})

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
    files: Mapping[str, str | None] | None = (
        None  # scripts by URL, None for a missing one; without it, none is asked for
    )
    is_rendered: bool = False

    @cached_property
    def memo(self) -> dict[str, Any]:
        """What has been worked out about the page, and is too costly to work out twice."""
        return {}

    @cached_property
    def encoding(self) -> str:
        """That in which its forms are sent."""
        encoding = "utf-8" if isinstance(self.data, str) else decode(self.data)[1]
        return "utf-8" if encoding.startswith("utf") else encoding

    @cached_property
    def text(self) -> str:
        return self.data if isinstance(self.data, str) else decode(self.data)[0]

    @cached_property
    def document(self) -> Document:
        return Document(self.data, self.url)

    @cached_property
    def has_scripts(self) -> bool:
        return bool(self.document.root.xpath("//script[not(contains(@type, 'json') or contains(@type, 'xml'))]"))

    def step_to(self, href: str | None, body: str | None = None) -> Step | None:
        """The step to a link of this page, unless it leads nowhere or back here, or would change something."""
        url = self.document.resolve(href) if href and "‹" not in href else None
        if url and (is_control(url) if body is None else names_a_change(url, body)):
            return None
        return Step(url, body) if url and (body is not None or url != self.url) else None

    def sent_to(self, href: str, body: str | None = None) -> Step | None:
        """The same for a form or a script's request, of which any verb is too much."""
        step = self.step_to(href, body)
        return None if step and names_a_change(step.url, body) else step


@dataclass(frozen=True, slots=True)
class Batch:
    """The rows that a family read from data, and the step to more."""

    rows: list[Row]
    next: Step | None
    is_sure: bool = True  # that this is the column's list, whatever lists the page's markup holds
    is_cut_short: bool = False  # it has more pages, even if there is no step to them
