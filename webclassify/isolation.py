"""Parse hostile input in a process of its own, so that the parser can neither hang nor crash the caller."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress


def run_isolated(module: str, request: bytes, seconds: float) -> tuple[bytes, int | None]:
    """Run a module in a scratch folder, with ``request`` as its input. It should call ``restrain`` first.

    Return its output so far, and its exit status, which is None if the time ran out.
    """
    # Under scrapyd this package is in an egg that only sys.path knows of.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        subprocess.Popen(
            [sys.executable, "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=folder,
            env=environment | {"TMPDIR": folder},
            start_new_session=True,  # or Ctrl-C would stop it, and a sound file be marked as damaged
        ) as worker,
    ):
        try:
            output = worker.communicate(request, timeout=seconds)[0]
        except subprocess.TimeoutExpired:
            _kill_with_children(worker.pid)
            return worker.communicate()[0], None
        return output, worker.returncode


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
