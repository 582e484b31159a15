"""Progress bars, on a terminal only."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def track(steps: Iterable[T], description: str, /) -> Iterable[T]:
    if not sys.stderr.isatty():
        return steps
    from rich.console import Console
    from rich.progress import Progress

    def tracked() -> Iterable[T]:
        # Results may be printed meanwhile, and must still reach a file or pipe.
        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
            yield from progress.track(steps, description=description)

    return tracked()
