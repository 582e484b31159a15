"""Read an attachment in a process of its own, so that a parser can neither hang nor crash the caller."""

import json
import re
from typing import NamedTuple

from webclassify.attachments import limits
from webclassify.attachments.kinds import outer_kind
from webclassify.isolation import run_isolated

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
    output, status = run_isolated(f"{__package__}.worker", json.dumps([name, seconds]).encode() + b"\n" + data, seconds)
    crashed = f"{limits.DAMAGED}: the reader crashed or ran out of memory"
    mishap = f"limit: not read within {seconds:g} s" if status is None else crashed
    reports: dict[str, list[str]] = {"kind": [kind], "text": [], "unread": [] if status == 0 else [mishap]}
    for line in output.split(b"\n")[:-1]:  # a worker that was stopped may leave half a line
        subject, value = json.loads(line)
        reports[subject].append(_UNSTORABLE.sub("", value))
    causes = reports["unread"]
    more = f"; and {len(causes) - _MAX_CAUSES} more" if len(causes) > _MAX_CAUSES else ""
    return Reading(reports["kind"][-1], "\n".join(reports["text"]), "; ".join(causes[:_MAX_CAUSES]) + more or None)


def unsupported(kind: str) -> str:
    return f"unsupported kind: {kind}"
