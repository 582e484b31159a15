"""Parse hostile input in a process of its own, so that the parser can neither hang nor crash the caller."""

import io
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO


def run_isolated(module: str, request: bytes | IO[bytes], seconds: float, *arguments: str) -> tuple[bytes, int | None]:
    """Run a module in a scratch folder, with ``request`` as its input. It should call ``restrain`` first.

    An open file is handed over on disk, where the module can seek in it.
    Return its output so far, and its exit status, which is None if the time ran out.
    """
    # Under scrapyd this package is in an egg that only sys.path knows of.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        _as_input(request) as source,
        subprocess.Popen(
            [sys.executable, "-m", module, *arguments],
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=folder,
            env=environment | {"TMPDIR": folder},
            start_new_session=True,  # or Ctrl-C would stop it, and a sound file be marked as damaged
        ) as worker,
    ):
        try:
            output = worker.communicate(request if isinstance(request, bytes) else None, timeout=seconds)[0]
        except subprocess.TimeoutExpired:
            _kill_with_children(worker.pid)
            return worker.communicate()[0], None
        return output, worker.returncode


@contextmanager
def _as_input(request: bytes | IO[bytes]) -> Iterator[int]:
    if isinstance(request, bytes):
        yield subprocess.PIPE
    elif isinstance(request, io.BytesIO):
        with tempfile.TemporaryFile() as file:
            shutil.copyfileobj(request, file)
            file.seek(0)
            yield file.fileno()
    else:
        # The module moves the position that it shares with this file's buffer, which must not notice.
        start, position = request.tell(), os.lseek(request.fileno(), 0, os.SEEK_CUR)
        os.lseek(request.fileno(), start, os.SEEK_SET)
        try:
            yield request.fileno()
        finally:
            os.lseek(request.fileno(), position, os.SEEK_SET)


def restrain(seconds: float, memory: int) -> None:
    """Limit this process. The limit on CPU time ends a worker whose caller was killed."""
    if sys.platform != "win32":
        import resource

        bounds = {resource.RLIMIT_CPU: int(seconds) + 5, resource.RLIMIT_DATA: memory}
        for limit, value in (bounds | {resource.RLIMIT_CORE: 0}).items():
            with suppress(ValueError, OSError):  # a lower limit is in force
                resource.setrlimit(limit, (value, value))


def _kill_with_children(pid: int) -> None:
    import psutil

    worker = psutil.Process(pid)
    for process in [worker, *worker.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
