"""The lines of text in a picture, by RapidOCR and the Chinese model that its package ships. Nothing is downloaded."""

import math
import time
from collections.abc import Callable, Iterator
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

from webclassify.attachments import limits
from webclassify.attachments.limits import UnreadError

BEGINS, ENDS = "[recognised by OCR]", "[end of OCR]"  # lines of the text
LONGEST_SIDE = 2000  # pixels, of what the model is shown at once

_SMALLEST_SIDE = 33  # an icon is not worth loading the model
_SMALLEST_SEAL = 0.1  # of the picture's shorter side; a character of a red letterhead is smaller, or fuller
_RED = 40  # of 255, by which red ink has more red than green or blue
_deadline = math.inf


class _Piece(NamedTuple):
    middle: float
    left: float
    right: float
    size: float
    text: str


def is_installed() -> bool:
    return bool(find_spec("rapidocr") and find_spec("onnxruntime"))


def allow(seconds: float) -> None:
    """No picture is begun after this time, so that the file's other text is still read within its limit."""
    global _deadline
    _deadline = time.monotonic() + seconds


def recognise(picture: Callable[[], Any]) -> list[tuple[str, float]]:
    """Each line's text, with tabs at wide gaps, and its height on the page from 0 to 1. Raises ``UnreadError``."""
    if not is_installed():
        raise UnreadError(limits.NEEDS_OCR)
    _require_time()
    try:
        image = picture()
    except Exception as error:
        raise UnreadError(limits.PICTURE_UNREADABLE) from error
    try:
        return _read(image) if min(image.size) >= _SMALLEST_SIDE else []
    except UnreadError:
        raise
    except Exception as error:  # the file's other pages are still worth reading
        raise UnreadError(f"{limits.OCR_FAILED} ({type(error).__name__})") from error


def _read(image: Any) -> list[tuple[str, float]]:
    import numpy as np

    image.thumbnail((LONGEST_SIDE, image.height) if image.height > image.width else (2 * LONGEST_SIDE, LONGEST_SIDE))
    pixels = _without_seals(np.array(image))
    lines = []
    for top, strip in _strips(pixels):
        _require_time()
        pieces, height = _pieces(strip)
        lines += [(text, (top + middle / height * len(strip)) / len(pixels)) for text, middle in _lines(pieces)]
    return lines


def _require_time() -> None:
    if time.monotonic() > _deadline:
        raise UnreadError(limits.OCR_OUT_OF_TIME)


@cache
def _engine() -> Any:
    import cv2
    from rapidocr import RapidOCR

    cv2.setNumThreads(1)  # several files are read at once, and the limit on CPU time counts every thread
    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    return RapidOCR(params={"Global.log_level": "critical", "Rec.rec_batch_num": 1, **threads})


def _without_seals(pixels: Any) -> Any:
    """Within a large hollow red shape, take the red channel alone: the seal fades, and the print under it stays."""
    import cv2
    import numpy as np

    red = pixels[..., 0].astype(np.int16)
    redness = red - pixels[..., 1:].max(axis=2)
    is_red = (redness > _RED).astype(np.uint8)
    shapes = cv2.connectedComponentsWithStats(cv2.dilate(is_red, np.ones((5, 5), np.uint8)))[2][1:]
    for left, top, width, height, area in shapes:
        if min(width, height) > _SMALLEST_SEAL * min(red.shape) and area < 0.6 * width * height:
            place = np.s_[top : top + height, left : left + width]
            paper, inked = np.median(red[place]), redness[place] > 0.7 * np.percentile(redness[place], 99)
            lift = paper / max(float(np.percentile(red[place][inked], 10)), 100.0)
            lifted = red[place] * np.where(redness[place] > _RED / 2, lift, 1)
            pixels[place] = np.minimum(lifted, paper)[..., None]
    return pixels


def _strips(pixels: Any) -> Iterator[tuple[int, Any]]:
    """A picture as long as several pages would be shrunk past reading, so it is cut where its rows are plainest."""
    top, most = 0, max(LONGEST_SIDE, int(1.5 * pixels.shape[1]))
    while len(pixels) - top > most:
        start = top + most * 2 // 3
        cut = start + int(pixels[start : top + most, :, 1].std(axis=1).argmin())
        yield top, pixels[top:cut]
        top = cut
    yield top, pixels[top:]


def _pieces(pixels: Any) -> tuple[list[_Piece], int]:
    """The pieces of text as they stand once the page is upright, and that page's height."""
    import numpy as np

    def read(turns: int) -> tuple[float, Any, int]:
        turned = np.ascontiguousarray(np.rot90(pixels, turns)[..., ::-1])
        found = _engine()(turned, use_cls=False)
        sure = sum(
            len(text) * score**4
            for box, text, score in zip(found.boxes if found.txts else (), found.txts or (), found.scores or ())  # noqa: B905
            if box[1][0] - box[0][0] > box[3][1] - box[0][1]
        )
        return sure, found, len(turned)

    best = read(0)
    # A page that lies on its side or its head gives upright boxes, or unsure ones.
    if best[1].txts and best[0] < 0.5 * sum(map(len, best[1].txts)):
        best = max(best, *map(read, (1, 2, 3)), key=lambda attempt: attempt[0])
    _, found, height = best
    if not found.txts:
        return [], height
    longest = sorted(found.boxes, key=lambda box: box[0][0] - box[1][0])[:9]
    slope = median((box[1][1] - box[0][1]) / max(box[1][0] - box[0][0], 1) for box in longest)
    return [
        _Piece(box[:, 1].mean() - slope * box[:, 0].mean(), box[0][0], box[1][0], box[3][1] - box[0][1], text)
        for box, text in zip(found.boxes, found.txts, strict=True)
    ], height


def _lines(pieces: list[_Piece]) -> Iterator[tuple[str, float]]:
    rows: list[list[_Piece]] = []
    for piece in sorted(pieces):
        if not rows or piece.middle - rows[-1][0].middle > 0.5 * min(piece.size, rows[-1][0].size):
            rows.append([])
        rows[-1].append(piece)
    for row in rows:
        row.sort(key=lambda piece: piece.left)
        gaps = ["\t" * bool(after.left - piece.right > 0.5 * piece.size) for piece, after in pairwise(row)]
        yield "".join(piece.text + gap for piece, gap in zip(row, [*gaps, ""], strict=True)), float(row[0].middle)
