"""What one delivery tells."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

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
    unsteady: bool = False  # it goes back and forth between two states, and its further turns are not told

    @property
    def mark(self) -> str:
        return "反复变动" if self.unsteady else KINDS[self.kind]


@dataclass(frozen=True)
class Trouble:
    """A broken source or, without a ``url``, a task whose last run was not complete."""

    source: str
    url: str | None
    status: str
    problem: str
    last_success_at: datetime | None
    has_ended: bool = False  # then ``status`` and ``problem`` say what was wrong

    @property
    def subject(self) -> str:
        return self.url or self.source

    @property
    def mark(self) -> str:
        return "恢复" if self.has_ended else "异常"

    @property
    def note(self) -> str:
        return f"已恢复正常（此前：{self.status}）" if self.has_ended else f"{self.status}: {self.problem}"


@dataclass(frozen=True)
class Report:
    title: str
    entries: Sequence[Entry] = ()
    troubles: Sequence[Trouble] = ()

    @classmethod
    def of(cls, title: str, items: Sequence[Entry | Trouble]) -> Self:
        entries = [item for item in items if isinstance(item, Entry)]
        return cls(title, entries, [item for item in items if isinstance(item, Trouble)])

    @property
    def items(self) -> list[Entry | Trouble]:
        return [*self.entries, *self.troubles]


def is_web_link(url: str | None) -> bool:
    return bool(url and url.lower().startswith(("http://", "https://")))


def one_line(text: str, longest: int) -> str:
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return line if len(line) <= longest else line[: longest - 1] + "…"
