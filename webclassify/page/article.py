"""Finding a page's article: its headline, its lines and what stands around them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import dropwhile

from webclassify.page import byline
from webclassify.page.cards import link_card_titles
from webclassify.page.content import main_boxes
from webclassify.page.headline import declared_headline, headline_above, rejoin_headline
from webclassify.page.layout import Box, Layout, Line
from webclassify.page.metadata import Metadata
from webclassify.page.noise import is_byline, mark_noise
from webclassify.page.page_type import declares_an_article, weigh_evidence
from webclassify.page.threads import is_thread
from webclassify.page.trimming import main_lines

_NEARBY = 12  # lines under the text in which its attachments and its pager may stand
_NUMBERED = re.compile(r"[(（\[第]?(?:\d{1,3}|[一二三四五六七八九十]+)[.、．)）\]条](?!\d)|[①-⒛]")


@dataclass(slots=True)
class Article:
    headline: Line | None
    lines: list[Line]
    below: list[Line]  # the lines just under the text
    attached: list[Line]  # those around it that link to its attachments
    head: list[str]  # short lines of facts around the headline
    foot: list[str]  # and around the end of the text
    dateline: str | None  # the date in ``head``, if it is given in full
    top: range  # the indexes of the lines from the headline to the text's beginning
    evidence: dict[str, float]  # feature times weight: the page is a topic page when the sum is positive

    @property
    def is_topic(self) -> bool:
        return sum(self.evidence.values()) > 0


def find_article(layout: Layout, metadata: Metadata, repeated: Collection[Line], url: str) -> Article:
    """Return the likeliest article, even on a hub: ``is_topic`` tells."""
    lines = layout.lines
    link_card_titles(layout)
    headline = declared_headline(lines, metadata)
    if headline is not None:
        rejoin_headline(lines, headline, metadata)
    mark_noise(layout, headline)
    boxes = main_boxes(layout, headline, repeated, thread=is_thread(layout, metadata, headline))
    noise = [line.noise for line in lines]
    kept = main_lines(layout, boxes, headline, repeated)
    if kept and not _heads(lines, headline, kept):
        nearer = headline_above(lines, kept[0])
        if nearer is not None and (headline is None or _is_better_headline(lines, nearer, headline, kept)):
            headline = nearer
            below = [index for index in kept if index > headline]
            kept = list(dropwhile(lambda index: is_byline(lines[index].text), below)) or below or kept
    under = 0 if headline is None else headline + 1
    start, end = (kept[0], kept[-1] + 1) if kept else (under, under)
    title, text = None if headline is None else lines[headline], [lines[index] for index in kept]
    between = lines[under:start] if title else []
    attached = _attachment_lines(lines, end) if end else []
    head, foot = byline.lines_around(lines, start, end, headline)
    dateline = byline.dateline(head, None)
    evidence = weigh_evidence(
        lines,
        headline=title,
        text=text,
        between=between,
        title=metadata.title,
        repeated=repeated,
        url=url,
        inside=[line for box in boxes for line in lines[max(start, box.start) : box.end]],
        dated=bool(dateline) or byline.has_unsure_dateline(head),
        declared=declares_an_article(metadata),
        attached=any(line.attaches for line in text + attached),
    )
    beside = attached + [line for line in between[-_NEARBY:] if line.attaches and not line.box.inherited]
    top = range(start - 3 if headline is None else headline, min(start, under + _NEARBY) + 1)
    article = Article(title, text, lines[end : end + _NEARBY], beside, head, foot, dateline, top, evidence)
    if article.is_topic:
        _number_items(layout, boxes)
    else:
        for line, own in zip(lines, noise, strict=True):
            line.noise = own  # what is "related" to an article that is none may be the hub's own list
    return article


def _number_items(layout: Layout, boxes: Sequence[Box]) -> None:
    """Only the lists inside the text: one that holds a thread's posts is styled to show no numbers."""
    for item, number in layout.items:
        whole = item.parent or item
        if any(box.start <= whole.start and whole.end <= box.end for box in boxes) and item not in boxes:
            line = next((line for line in layout.lines[item.start : item.end] if line.text), None)
            if line and not _NUMBERED.match(line.text):
                line.text = number + line.text


def _heads(lines: Sequence[Line], headline: int | None, kept: Sequence[int]) -> bool:
    """Whether a declared headline stands over the text. A <title> that only names the site matches its logo."""
    if headline is None or headline > kept[len(kept) // 2]:
        return False
    return lines[headline].size > 14 or (kept[0] - headline < 4 and lines[headline].size > 6)


def _is_better_headline(lines: Sequence[Line], nearer: int, declared: int, kept: Sequence[int]) -> bool:
    return declared > kept[0] or (declared < nearer < kept[0] and lines[nearer].size > lines[declared].size * 0.7)


def _attachment_lines(lines: Sequence[Line], end: int) -> list[Line]:
    """The lines of attachments that follow the text, up to the first link to a neighbouring article."""
    found, last = [], end
    for index, line in enumerate(lines[end:], end):
        if index - last >= _NEARBY:
            break
        if line.noise == "navigation" or line.box.inherited in ("sidebar", "footer"):
            continue
        if line.attaches:
            found.append(line)
            last = index
        elif line.linked > 8:
            break
    return found
