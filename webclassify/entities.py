"""What users set up and start, as plain values: sources, tasks, jobs, subjects and digests. ``store`` keeps them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple
from zoneinfo import ZoneInfo

from webclassify.page.urls import split_login
from webclassify.schedules import Schedule

if TYPE_CHECKING:
    from webclassify.text.query import AllOf

# Stored as part of a problem, and followed by the secrets' names. The web UI knows it again by these words.
ENTER_AGAIN = "saved under a key that is missing here, and must be entered again"
ALL_DAYS = 36_500  # as ``reread_days``
LIKE_EXAMPLES = 0.15  # the share of their terms, by weight, that a page must have


class Locked(str):
    """A stored secret that this process has no key for. It is saved back as it is, so no edit loses it."""


class Status(StrEnum):
    OK = "ok"
    NOTHING_NEW = "nothing new"
    LAYOUT_CHANGED = "layout changed"
    SUDDENLY_EMPTY = "suddenly empty"
    NO_LIST = "no list"  # none has ever been found on its page
    PAGES_UNREAD = "pages unread"  # its pager shows more than could be reached
    NO_COLUMN = "not a column"  # its address is, or leads to, a home page or an article
    DOWN = "down"
    UNREADABLE = "unreadable"  # the list is read, but not its notices
    SILENT = "silent"
    LOCKED = "key missing"  # never stored, as another process may have the key


class Missing(NamedTuple):
    """A notice that could not be fetched; or a file, with the title of the notice that it is ``attached_to``."""

    url: str
    name: str
    cause: str
    attached_to: str | None = None
    is_dead: bool = False  # not expected any more: it is still listed, and is no warning


@dataclass(frozen=True)
class Source:
    """A column, known by the URL of its first list page. ``template`` is a stored template's name, or a file."""

    url: str
    name: str = ""
    template: str | None = None
    render: bool = False
    # These may hold secrets, so they are stored sealed, and stay out of repr() and with it out of logs.
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    cookies: dict[str, str] = field(default_factory=dict, repr=False)
    proxy: str | None = field(default=None, repr=False)
    paused: bool = False  # its tasks leave it out
    # Health, which only a run writes
    status: Status | None = None
    problem: str | None = None
    missing: tuple[Missing, ...] = ()
    checked_at: datetime | None = None
    last_success_at: datetime | None = None
    last_new_at: datetime | None = None
    id: int = 0

    def __post_init__(self) -> None:
        """A password in the URL becomes a header, as the URL is shown everywhere."""
        url, login = split_login(self.url)
        object.__setattr__(self, "url", url)
        object.__setattr__(self, "headers", self.headers | ({"Authorization": login} if login else {}))

    @property
    def is_broken(self) -> bool:
        return self.status not in (None, Status.OK, Status.NOTHING_NEW)

    @property
    def awaited(self) -> list[Missing]:
        return [one for one in self.missing if not one.is_dead]

    @property
    def lacks_something(self) -> bool:
        """A column that is only silent has been read in full."""
        return bool(self.awaited) or (self.is_broken and self.status is not Status.SILENT)

    @property
    def needs_attention(self) -> bool:
        return (self.is_broken or bool(self.awaited)) and not self.paused

    @property
    def locked(self) -> str | None:
        """Which secrets must be entered again, in words. While there are any, the source must not be fetched."""
        return _locked_problem({"cookie": self.cookies, "headers": self.headers, "proxy": self.proxy})


@dataclass(frozen=True)
class Task:
    """``sources`` (their URLs), ``reread_days`` and ``quick`` are for the ``collect`` spider only."""

    name: str
    schedule: Schedule
    sources: tuple[str, ...] = ()
    spider: str = "collect"
    reread_days: int = ALL_DAYS
    quick: bool = False
    arguments: dict[str, str] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict, repr=False)
    node: str | None = field(default=None, repr=False)  # may hold a password
    paused: bool = False
    next_run_at: datetime | None = None
    id: int = 0

    @property
    def locked(self) -> str | None:
        """Which secrets must be entered again, in words. While there are any, its runs fail."""
        return _locked_problem({**self.settings, "node": self.node})


class Verdict(StrEnum):
    """What a run came to."""

    COMPLETE = "complete"
    PARTIAL = "partial"
    FAILED = "failed"


class State(StrEnum):
    RUNNING = "running"
    STOPPING = "stopping"
    FINISHED = "finished"  # and complete
    PARTIAL = "partial"
    FAILED = "failed"
    STOPPED = "stopped"  # on request
    INTERRUPTED = "interrupted"  # from outside: killed, or the machine went down


ACTIVE = (State.RUNNING, State.STOPPING)


@dataclass(frozen=True)
class Job:
    """One process's life. ``run_id``, for ``progress_of`` and ``count_changes``, is None until it has joined a run."""

    id: int
    task_id: int | None
    crawl_id: int
    crawl: str
    spider: str
    run_id: int | None
    state: State
    problem: str | None
    started_at: datetime
    signalled_at: datetime | None
    finished_at: datetime | None
    settings: dict[str, str] = field(repr=False)
    node: str | None = field(repr=False)  # may hold a password
    handle: dict[str, Any] = field(repr=False)

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def verdict(self) -> Verdict | None:
        """None while its run has not come to an end."""
        verdicts = {State.FINISHED: Verdict.COMPLETE, State.PARTIAL: Verdict.PARTIAL, State.FAILED: Verdict.FAILED}
        return verdicts.get(self.state)

    @property
    def locked(self) -> str | None:
        """Which secrets must be entered again, in words. While there are any, it cannot be launched."""
        return _locked_problem({**self.settings, "node": self.node})


@dataclass(frozen=True)
class Subject:
    """A page must meet each part that is given. To be like the examples counts as having the words."""

    name: str
    words: str = ""
    labels: list[str] = field(default_factory=list)
    examples: dict[str, str] = field(default_factory=dict)  # texts, by their URLs or opening words
    terms: dict[str, float] = field(default_factory=dict)  # that tell the examples from other pages
    facts: dict[str, str] = field(default_factory=dict)  # conditions as typed, since "today" moves on
    id: int = 0

    @cached_property
    def query(self) -> "AllOf":
        from webclassify.text.query import Like, or_else, parse_query  # listing tasks needs no NumPy

        words = parse_query(self.words)
        return or_else(words, Like(self.terms, LIKE_EXAMPLES)) if self.terms else words


@dataclass(frozen=True)
class Digest:
    """Without tasks and sources it covers every source. Without a ``schedule`` it goes out after each run."""

    name: str
    target: str = field(repr=False)  # a file, e-mail addresses, or a webhook's URL, which holds its token
    format: str = ""
    secret: str | None = field(default=None, repr=False)  # to sign with, or the URL of the account that sends e-mail
    task_ids: list[int] = field(default_factory=list)
    subject_id: int | None = None
    keywords: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    kinds: list[str] = field(default_factory=lambda: ["new", "changed", "removed"])
    schedule: Schedule | None = None
    public_only: bool = False  # its webhook may not be on a private network
    source_ids: list[int] = field(default_factory=list)  # columns besides those of its tasks
    language: str = ""  # "zh" or "en"; if empty, it is chosen by the format
    timezone: str | None = None
    even_if_empty: bool = False
    # What only a delivery writes
    position: int = 0
    page_positions: dict[str, int] = field(default_factory=dict)  # by the id of each of its topic tasks
    reported: dict[str, Any] = field(default_factory=dict)
    set_aside: list[dict[str, str]] = field(default_factory=list)  # the latest that a robot refused for their content
    due_at: datetime | None = None
    busy_until: datetime | None = None
    delivered_at: datetime | None = None
    failures: int = 0
    problem: str | None = None
    id: int = 0

    @property
    def locked(self) -> str | None:
        """Which secrets must be entered again, in words. While there are any, nothing can be sent."""
        secret = "mail account" if self.format == "email" else "signing secret"
        return _locked_problem({"webhook URL": self.target, secret: self.secret})

    @property
    def covers_all(self) -> bool:
        return not (self.task_ids or self.source_ids)

    @property
    def zone(self) -> ZoneInfo | None:
        return self.schedule.zone if self.schedule else ZoneInfo(self.timezone) if self.timezone else None


def _locked_problem(secrets: Mapping[str, str | Mapping[str, str] | None]) -> str | None:
    """What to tell of those of these secrets that are ``Locked``, by their names."""
    names = [
        name
        for name, secret in secrets.items()
        if any(isinstance(value, Locked) for value in (secret.values() if isinstance(secret, Mapping) else [secret]))
    ]
    return f"{ENTER_AGAIN}: {', '.join(names)}" if names else None
