"""Read an attachment in a process of its own, so that a parser can neither hang nor crash the caller."""

import io
import json
import os
import re
from typing import IO, NamedTuple

from webclassify.attachments import limits, ocr
from webclassify.attachments.kinds import HEAD, PICTURES, outer_kind
from webclassify.isolation import run_isolated

_WORTH_A_PROCESS = frozenset(["pdf", "zip", "ole", "rtf", "html", "txt", "csv", *PICTURES])
_MAX_CAUSES = 10
_LATE = "limit: not read within {} s"
_AWAITS_OCR = re.compile(rf"but no text(?:$|;|\. {re.escape(limits.NEEDS_OCR)})")
_UNSTORABLE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufeff\ufffe\uffff]")


class Reading(NamedTuple):
    """``unread`` says why the file, or a part of it, gave no text. It is None when all was read."""

    kind: str
    text: str
    unread: str | None


def read_attachment(
    data: bytes | IO[bytes], name: str = "", *, seconds: float = limits.MAX_SECONDS, is_illustration: bool = False
) -> Reading:
    """Tell the kind from the bytes, and read the text. No file makes it raise.

    It blocks for at most ``seconds``, and several threads may call it. What was read before a limit or damage stopped
    the reading is kept. ``data`` may be an open file. A picture that only illustrates a text is not worth OCR.
    """
    file = io.BytesIO(data) if isinstance(data, bytes) else data
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    kind = outer_kind(file.read(HEAD), name)
    if size > limits.MAX_BYTES:
        return Reading(kind, "", f"limit: larger than {limits.MAX_BYTES // 2**20} MiB")
    if kind not in _WORTH_A_PROCESS or (kind in PICTURES and is_illustration):
        return Reading(kind, "", unsupported(kind) if size else limits.EMPTY)
    file.seek(0)
    output, status = run_isolated(f"{__package__}.worker", file, seconds, json.dumps([name[-255:], seconds]))
    crashed = f"{limits.DAMAGED}: the reader crashed or ran out of memory"
    mishap = _LATE.format(f"{seconds:g}") if status is None else crashed
    reports: dict[str, list[str]] = {"kind": [kind], "text": [], "unread": [] if status == 0 else [mishap]}
    for line in output.split(b"\n")[:-1]:  # a worker that was stopped may leave half a line
        subject, value = json.loads(line)
        reports[subject].append(_UNSTORABLE.sub("", value))
    causes = reports["unread"]
    more = f"; and {len(causes) - _MAX_CAUSES} more" if len(causes) > _MAX_CAUSES else ""
    return Reading(reports["kind"][-1], "\n".join(reports["text"]), "; ".join(causes[:_MAX_CAUSES]) + more or None)


def can_read_more(unread: str | None, *, is_illustration: bool = False, has_more_time: bool = False) -> bool:
    """Whether a file that went unread for these causes is worth another try."""
    if not unread:
        return False
    if unread in map(unsupported, PICTURES):
        return not is_illustration
    hurried = limits.OCR_OUT_OF_TIME, limits.OCR_FAILED, _LATE.partition("{}")[0]
    if has_more_time and any(cause in unread for cause in hurried):
        return True
    return limits.NEEDS_LIBREOFFICE in unread or (bool(_AWAITS_OCR.search(unread)) and ocr.is_installed())


def unsupported(kind: str) -> str:
    return f"unsupported kind: {kind}"
