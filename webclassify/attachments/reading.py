"""Read an attachment in a process of its own, so that a parser can neither hang nor crash the caller."""

import json
import os
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from typing import NamedTuple

from webclassify.attachments import limits
from webclassify.attachments.kinds import outer_kind

_WORTH_A_PROCESS = frozenset(["pdf", "zip", "ole", "rtf", "html", "txt", "csv"])
_MAX_CAUSES = 10
_UNSTORABLE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufeff\ufffe\uffff]")


class Reading(NamedTuple):
    """``unread`` says why the file, or a part of it, gave no text. It is None when all was read."""

    kind: str
    text: str
    unread: str | None


def read_attachment(data: bytes, name: str = "", *, seconds: float = limits.MAX_SECONDS) -> Reading:
    """Tell the kind from the bytes, and read the text. No file makes it raise.

    It blocks for at most ``seconds``, and several threads may call it. What was read before a limit or damage stopped
    the reading is kept.
    """
    kind = outer_kind(data, name)
    if len(data) > limits.MAX_BYTES:
        return Reading(kind, "", f"limit: larger than {limits.MAX_BYTES // 2**20} MiB")
    if kind not in _WORTH_A_PROCESS:
        return Reading(kind, "", unsupported(kind) if data else limits.EMPTY)
    output, mishap = _run_worker(json.dumps([name, seconds]).encode() + b"\n" + data, seconds)
    reports: dict[str, list[str]] = {"kind": [kind], "text": [], "unread": [mishap] if mishap else []}
    for line in output.split(b"\n")[:-1]:  # a worker that was stopped may leave half a line
        subject, value = json.loads(line)
        reports[subject].append(_UNSTORABLE.sub("", value))
    causes = reports["unread"]
    more = f"; and {len(causes) - _MAX_CAUSES} more" if len(causes) > _MAX_CAUSES else ""
    return Reading(reports["kind"][-1], "\n".join(reports["text"]), "; ".join(causes[:_MAX_CAUSES]) + more or None)


def unsupported(kind: str) -> str:
    return f"unsupported kind: {kind}"


def _run_worker(request: bytes, seconds: float) -> tuple[bytes, str | None]:
    # Under scrapyd this package is in an egg that only sys.path knows of.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        subprocess.Popen(
            [sys.executable, "-m", "webclassify.attachments.worker"],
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
            return worker.communicate()[0], f"limit: not read within {seconds:g} s"
        return output, f"{limits.DAMAGED}: the reader crashed or ran out of memory" if worker.returncode else None


def _kill_with_children(pid: int) -> None:
    import psutil

    worker = psutil.Process(pid)
    for process in [worker, *worker.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
