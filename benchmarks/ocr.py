"""The share of a stamped scan's characters that are read right, and the CPU time of a page.

    python -m benchmarks.ocr [FONT...]

The practice site's articles are set on A4 pages at 150 dpi under a red letterhead, skewed, stamped, and saved as JPEG
in a PDF. Each character that is wrong, missing or extra counts against the share.
"""

import json
import os
import sys
import textwrap
import unicodedata
from difflib import SequenceMatcher
from pathlib import Path

from tests.support.scans import FONT, saved, scan
from tests.support.site import STORIES
from webclassify.attachments import ocr, read_attachment

LETTERHEAD = "枫桥县人民政府文件"
PAGES = 6


def plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


def measure(font: Path) -> dict[str, object]:
    wrong = total = 0
    before = os.times().children_user
    for seed in range(PAGES):
        points, stories = (16, 12, 10)[seed % 3], STORIES[seed::PAGES]
        paragraphs = [paragraph for story in stories for paragraph in story.paragraphs]
        lines = [line for text in paragraphs for line in textwrap.wrap(text, 440 // points)][: 300 // points]
        page = scan(lines, points=points, letterhead=LETTERHEAD, font=font, seed=seed)
        text = read_attachment(saved(page, "PDF", resolution=150), seconds=600).text
        right, read = plain(LETTERHEAD + "".join(lines)), plain(text.replace(ocr.BEGINS, ""))
        edits = SequenceMatcher(None, right, read, autojunk=False).get_opcodes()
        wrong += sum(max(end - start, last - first) for tag, start, end, first, last in edits if tag != "equal")
        total += len(right)
    seconds = (os.times().children_user - before) / PAGES
    return {"font": font.stem, "characters": total, "right": round(1 - wrong / total, 4), "seconds": round(seconds, 1)}


if __name__ == "__main__":
    for name in sys.argv[1:] or [FONT]:
        print(json.dumps(measure(Path(name))), flush=True)
