"""Spread batches of work over the processor's cores."""

import gc
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from itertools import chain, islice
from typing import Any, TypeVar

Batch = TypeVar("Batch")
Result = TypeVar("Result")

BATCHES_WORTH_A_POOL = 20  # a process takes a second or two to start, and a batch about half a second
_OBJECTS_BETWEEN_COLLECTIONS = 30_000

_work: Callable[[Any], Any]


def on_all_cores(work: Callable[[Batch], Result], batches: Iterable[Batch]) -> Iterator[Result]:
    """Yield ``work(batch)`` for each batch, in order. Each process gets one copy of ``work``, and keeps it.

    A small job is done in this process. Only a few batches are ahead at any time, so memory stays flat.
    ``LOKY_MAX_CPU_COUNT`` caps the cores.
    """
    remaining = iter(batches)
    first = deque(islice(remaining, BATCHES_WORTH_A_POOL))
    cores = _cores() if len(first) == BATCHES_WORTH_A_POOL else 1
    every = chain((first.popleft() for _ in range(len(first))), remaining)  # none is held once it is done
    if cores == 1:
        yield from map(work, every)
        return
    # Unlike the standard pool, this one neither forks a process that has threads nor runs the caller's script again.
    # joblib has a copy of it, but would load NumPy into every process.
    from loky import ProcessPoolExecutor

    ahead: deque[Future[Result]] = deque()
    with ProcessPoolExecutor(cores, initializer=_keep, initargs=(work,)) as pool:
        for batch in every:
            ahead.append(pool.submit(_do, batch))
            if len(ahead) > 2 * cores:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()


def collect_garbage_seldom() -> None:
    """For a process of our own that has started up. A page makes many short-lived objects, and each full collection
    would walk all that start-up has loaded."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()


def _cores() -> int:
    from loky import cpu_count

    return int(cpu_count())


def _keep(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    collect_garbage_seldom()


def _do(batch: Any) -> Any:
    return _work(batch)
