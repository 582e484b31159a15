"""What one delivery tells."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from webclassify.errors import UserError

KINDS = {"new": "新增", "changed": "修改", "removed": "撤下"}


class DeliveryError(UserError):
    """A digest did not arrive. The message holds no token."""


@dataclass(frozen=True)
class Entry:
    """A notice or page. ``id`` grows with time, and is the same if the entry is sent again."""

    id: int
    kind: str
    title: str
    url: str
    source: str
    published_at: str | None
    seen_at: datetime
    label: str | None
    summary: str


@dataclass(frozen=True)
class Trouble:
    """A broken source or, without a ``url``, a task whose last run failed."""

    source: str
    url: str | None
    status: str
    problem: str
    last_success_at: datetime | None

    @property
    def key(self) -> str:
        """The same for as long as the same thing is wrong."""
        return f"{self.url or self.source} {self.status} {self.last_success_at and self.last_success_at.timestamp()}"


@dataclass(frozen=True)
class Report:
    title: str
    entries: Sequence[Entry] = ()
    troubles: Sequence[Trouble] = ()


def is_web_link(url: str | None) -> bool:
    return bool(url and url.lower().startswith(("http://", "https://")))


def one_line(text: str, longest: int) -> str:
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return line if len(line) <= longest else line[: longest - 1] + "…"
