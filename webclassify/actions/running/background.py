"""Long work in a thread of this process, which can be followed and stopped."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, Generic, TypeVar

from webclassify.errors import UserError
from webclassify.progress import Track

T = TypeVar("T")
logger = logging.getLogger(__name__)


class _StoppedError(Exception):
    pass


class Work:
    """``state`` is running, finished (with a ``result``), stopped, or failed (with a ``problem``).

    ``asked`` is whatever its caller needs to offer it again.
    """

    def __init__(self, kind: str, subject: str, asked: Any = None) -> None:
        self.kind, self.subject, self.asked = kind, subject, asked
        self.state, self.result = "running", ""
        self.problem: UserError | None = None
        self.stage, self.share = "", 0.0
        self.stopping = False

    def track(self, steps: Iterable[T], description: str, /) -> Iterator[T]:
        self.stage, total = description, len(steps) if isinstance(steps, Sized) else 0
        for done, step in enumerate(steps):
            if self.stopping:
                raise _StoppedError
            self.share = done / total if total else 0.0
            yield step
        self.share = 1.0

    def run(self, task: Callable[[Track], str]) -> None:
        try:
            self.result, self.state = task(self.track), "finished"
        except _StoppedError:
            self.state = "stopped"
        except UserError as error:
            self.problem, self.state = error, "failed"
        except Exception:
            logger.exception("Background work failed")
            self.problem = UserError("This is a fault of webclassify. The server's log has the details.")
            self.state = "failed"


class SlowAnswer(Generic[T]):
    """For a screen whose question may take seconds in a large database. It asks again until the answer is there."""

    PATIENCE_SECONDS = 0.1

    def __init__(self) -> None:
        self._pool, self._lock = ThreadPoolExecutor(1), threading.Lock()
        self._waiting: dict[str, Future[T]] = {}

    def poll(self, question: str, work: Callable[[], T]) -> T | None:
        """None while it is being worked out. An answer, or an error, is given once."""
        with self._lock:
            future = self._waiting[question] = self._waiting.get(question) or self._pool.submit(work)
        if not wait([future], self.PATIENCE_SECONDS).done:
            return None
        self._waiting.pop(question, None)
        return future.result()


class Background:
    """One piece of work at a time, since training may take gigabytes. It ends with the process."""

    def __init__(self) -> None:
        self.latest: Work | None = None
        self._starting = threading.Lock()

    @property
    def is_busy(self) -> bool:
        return bool(self.latest and self.latest.state == "running")

    def start(self, kind: str, subject: str, task: Callable[[Track], str], asked: Any = None) -> None:
        with self._starting:
            if self.latest and self.is_busy:
                raise UserError(f"Work on the model {self.latest.subject} is under way. Wait for it, or stop it.")
            self._launch(Work(kind, subject, asked), task)

    def take_over(self, kind: str, subject: str, task: Callable[[Track], str], patience: float = 0) -> None:
        """For work that ends by itself once later work has begun. Wait so many seconds for it."""
        with self._starting:
            thread = self._launch(Work(kind, subject), task)
        thread.join(patience)

    def _launch(self, work: Work, task: Callable[[Track], str]) -> threading.Thread:
        self.latest = work
        thread = threading.Thread(target=work.run, args=(task,), daemon=True)
        thread.start()
        return thread
