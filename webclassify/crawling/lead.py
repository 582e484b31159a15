"""A link worth following."""

from dataclasses import dataclass
from typing import Any, NamedTuple

SEED_PRIORITY = 1e6


@dataclass(slots=True)
class Lead:
    """``url`` is fetched as it was linked; ``key`` is the same for all its aliases.

    A higher ``priority`` goes first. ``depth`` counts the links from a seed. ``context`` is JSON that the spider
    wants back with the page.
    """

    url: str
    key: int
    priority: float
    depth: int = 0
    anchor: str = ""
    parent_url: str | None = None
    context: dict[str, Any] | None = None


class Change(NamedTuple):
    """A new priority for a queued link. 0 takes it out of the queue."""

    key: int
    host: str
    priority: float
    context: dict[str, Any]
