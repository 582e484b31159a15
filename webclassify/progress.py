"""How long work reports its progress without printing."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Protocol, TypeVar

T = TypeVar("T")

_TICKS = 1000


class Track(Protocol):
    def __call__(self, steps: Iterable[T], description: str, /) -> Iterable[T]: ...


def untracked(steps: Iterable[T], description: str, /) -> Iterable[T]:
    return steps


def by_share(track: Track, steps: Iterable[T], description: str, share: Callable[[int], float]) -> Iterator[T]:
    """For a stream, which has no length. ``share`` is told how many steps are done, and says what part that is."""
    ticks, shown = iter(track(range(_TICKS), description)), 0
    next(ticks)
    for done, step in enumerate(steps, 1):
        yield step
        shown += sum(1 for _ in islice(ticks, max(0, int(share(done) * (_TICKS - 1)) - shown)))
    for _ in ticks:
        pass


@contextmanager
def working(track: Track, description: str) -> Iterator[None]:
    """For one long step, which cannot tell how far it is."""
    for _ in track((step for step in [None]), description):
        yield
