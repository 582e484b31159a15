"""Do together what many coroutines ask for at about the same time."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from webclassify.errors import DatabaseUnavailableError

Job = TypeVar("Job")


class Batcher(Generic[Job]):
    """``work`` is as for ``results_of``.

    A batch is done when no job has joined it for ``patience`` seconds, or when ``is_enough`` says so of its size.
    """

    def __init__(
        self,
        work: Callable[[Sequence[Job]], Sequence[Any]],
        patience: float = 0,
        is_enough: Callable[[int], bool] = lambda _: False,
    ) -> None:
        self._work, self._patience, self._is_enough = work, patience, is_enough
        self._waiting: list[tuple[Job, asyncio.Future[Any]]] = []
        self._timer: asyncio.TimerHandle | None = None

    def submit(self, job: Job) -> asyncio.Future[Any]:
        loop = asyncio.get_running_loop()
        outcome = loop.create_future()
        self._waiting.append((job, outcome))
        if self._is_enough(len(self._waiting)):
            self._run()
        elif self._patience or not self._timer:
            if self._timer:
                self._timer.cancel()
            self._timer = loop.call_later(self._patience, self._run)
        return outcome

    def _run(self) -> None:
        if self._timer:
            self._timer.cancel()
        batch, self._waiting, self._timer = self._waiting, [], None
        for (_, outcome), result in zip(batch, results_of(self._work, [job for job, _ in batch]), strict=True):
            if not outcome.cancelled():
                (outcome.set_exception if isinstance(result, Exception) else outcome.set_result)(result)


def results_of(work: Callable[[Sequence[Job]], Sequence[Any]], jobs: Sequence[Job]) -> Sequence[Any]:
    """``work`` gives each job's result, or the exception that is its result. If it raises, each job is tried alone."""
    try:
        return work(jobs)
    except DatabaseUnavailableError as error:  # no job's fault, and each try may wait long for it
        return [error] * len(jobs)
    except Exception as error:
        return [error] if len(jobs) == 1 else [results_of(work, [job])[0] for job in jobs]
