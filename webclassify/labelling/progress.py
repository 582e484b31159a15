"""How long work reports its progress without printing."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

T = TypeVar("T")


class Track(Protocol):
    def __call__(self, steps: Iterable[T], description: str, /) -> Iterable[T]: ...


def untracked(steps: Iterable[T], description: str, /) -> Iterable[T]:
    return steps
