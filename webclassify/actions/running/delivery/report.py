"""What one delivery tells."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime, tzinfo
from itertools import groupby
from typing import Any, NamedTuple, Self

from webclassify.errors import UserError
from webclassify.facts.deadlines import due_at
from webclassify.facts.stories import Change
from webclassify.names import as_one_line

KINDS = ("new", "changed", "removed")
SECTIONS = ("due", "tender", "correction", "award", "policy", "other")


class DeliveryError(UserError):
    """A digest did not arrive. The message holds no token."""


class RefusedContentError(DeliveryError):
    """The robot or mail server works, and will never take this message."""


class Repost(NamedTuple):
    source: str
    url: str


@dataclass(frozen=True)
class Entry:
    """A notice or page. ``id`` grows with time, and is the same if the entry is sent again."""

    id: int
    kind: str  # one of ``KINDS``, or "due" for a reminder
    title: str
    url: str
    source: str
    published_at: str | None
    seen_at: datetime
    label: str | None
    summary: str
    unsteady: bool = False  # it goes back and forth between two states, and its further turns are not told
    facts: dict[str, Any] = field(default_factory=dict)
    sentence: str = ""
    changes: Sequence[Change] = ()  # of facts, against its version before or its project's earlier notices
    edits: Sequence[str] = ()  # of its wording
    also: Sequence[Repost] = ()
    page_id: int | None = None
    marks: Sequence[str] = ()  # by which its digest knows that it has been told

    @property
    def section(self) -> str:
        return "due" if self.kind == "due" else str(self.facts.get("kind", "other"))

    @property
    def fields(self) -> dict[str, Any]:
        """As a program gets it."""
        named = {name: [one._asdict() for one in getattr(self, name)] for name in ("changes", "also")}
        return {name: value for name, value in asdict(self).items() if name not in ("page_id", "marks")} | named

    @property
    def bare(self) -> Self:
        """Without what could make it long."""
        return replace(
            self, facts={"kind": self.facts.get("kind", "other")}, sentence="", changes=(), edits=(), also=()
        )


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
    def fields(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "has_ended"}


@dataclass(frozen=True)
class Health:
    """Of the columns and topic tasks that a digest covers. ``unchecked`` ones are overdue or never read."""

    well: int = 0
    troubled: int = 0
    unchecked: int = 0
    checked_at: datetime | None = None  # the longest ago that a well one was last read
    repeats: int = 0  # reposts of what an earlier delivery told, which are left out
    offers: int = 0  # new and moved columns that wait to be adopted
    paused: int = 0


@dataclass(frozen=True)
class Report:
    title: str
    entries: Sequence[Entry] = ()
    troubles: Sequence[Trouble] = ()
    health: Health | None = None
    language: str = "zh"
    zone: tzinfo | None = None  # None is this machine's

    @property
    def items(self) -> list[Entry | Trouble]:
        return [*self.entries, *self.troubles]

    def part(self, items: Sequence[Entry | Trouble], *, is_last: bool = False) -> Self:
        entries = [item for item in items if isinstance(item, Entry)]
        troubles = [item for item in items if isinstance(item, Trouble)]
        return replace(self, entries=entries, troubles=troubles, health=self.health if is_last else None)

    def for_a_reader(self) -> Self:
        """Grouped by kind, with the nearest deadline first. Those that have passed, or have none, follow."""
        moment, never = datetime.now(UTC), datetime.max.replace(tzinfo=UTC)

        def place(entry: Entry) -> tuple[int, datetime]:
            due = due_at(entry.facts["deadline"]) if "deadline" in entry.facts else never
            return SECTIONS.index(entry.section), due if due > moment else never

        return replace(self, entries=sorted(self.entries, key=place))

    @property
    def sections(self) -> list[tuple[str, list[Entry]]]:
        return [(name, list(entries)) for name, entries in groupby(self.entries, lambda entry: entry.section)]


def is_web_link(url: str | None) -> bool:
    return bool(url and url.lower().startswith(("http://", "https://")))


def one_line(text: str, longest: int) -> str:
    line = as_one_line(text)
    return line if len(line) <= longest else line[: longest - 1] + "…"
