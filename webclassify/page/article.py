"""Finding a page's article, and deciding whether it has one: a topic page says something, a hub lists things."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from webclassify.page import byline, rules
from webclassify.page.content import is_prose, main_boxes, main_lines
from webclassify.page.headline import declared_headline, headline_above, rejoin_headline
from webclassify.page.layout import Layout, Line
from webclassify.page.metadata import Metadata
from webclassify.page.noise import mark_noise
from webclassify.page.threads import is_thread

_NEARBY = 12  # lines under the text in which its attachments and its pager may stand


@dataclass(slots=True)
class Article:
    headline: Line | None
    lines: list[Line]
    below: list[Line]  # the lines just under the text
    attached: list[Line]  # those of them that may link to its attachments
    head: list[str]  # short lines of facts around the headline
    foot: list[str]  # and around the end of the text
    dateline: str | None  # the date in ``head``, if it is given in full
    evidence: dict[str, float]  # feature times weight: the page is a topic page when the sum is positive

    @property
    def is_topic(self) -> bool:
        return sum(self.evidence.values()) > 0


def find_article(layout: Layout, metadata: Metadata, repeated: Collection[Line]) -> Article:
    """Return the likeliest article, even on a hub: ``is_topic`` tells."""
    lines = layout.lines
    headline = declared_headline(lines, metadata)
    if headline is not None:
        rejoin_headline(lines, headline, metadata)
    mark_noise(layout, headline)
    boxes = main_boxes(layout, headline, repeated, thread=is_thread(layout, metadata, headline))
    noise = [line.noise for line in lines]
    kept = main_lines(layout, boxes, headline, repeated)
    if len(boxes) > 1:  # replies quote each other
        kept = sorted({lines[index].text or index: index for index in reversed(kept)}.values())
    if kept and not _heads(lines, headline, kept):
        nearer = headline_above(lines, kept[0])
        if nearer is not None and (headline is None or _is_better_headline(lines, nearer, headline, kept)):
            headline = nearer
            kept = [index for index in kept if index > headline] or kept
    start, end = (kept[0], kept[-1] + 1) if kept else (0, 0) if headline is None else (headline + 1, headline + 1)
    head, foot = byline.lines_around(lines, start, end, headline)
    article = Article(
        None if headline is None else lines[headline],
        [lines[index] for index in kept],
        lines[end : end + _NEARBY],
        _attachment_lines(lines[end : end + _NEARBY] if end else ()),
        head,
        foot,
        byline.dateline(head, None),
        {},
    )
    between = lines[headline + 1 : start] if headline is not None else []
    features = _features(
        article, lines, between, [line for box in boxes for line in lines[max(start, box.start) : box.end]], metadata
    )
    article.evidence = {name: weight * features[name] for name, weight in rules.PAGE_TYPE_WEIGHTS.items()}
    if not article.is_topic:
        for line, own in zip(lines, noise, strict=True):
            line.noise = own  # what is "related" to an article that is none may be the hub's own list
    return article


def _heads(lines: Sequence[Line], headline: int | None, kept: Sequence[int]) -> bool:
    """Whether a declared headline stands over the text. A <title> that only names the site matches its logo."""
    if headline is None or headline > kept[len(kept) // 2]:
        return False
    return lines[headline].size > 14 or (kept[0] - headline < 4 and lines[headline].size > 6)


def _is_better_headline(lines: Sequence[Line], nearer: int, declared: int, kept: Sequence[int]) -> bool:
    return declared > kept[0] or (declared < nearer < kept[0] and lines[nearer].size > lines[declared].size * 0.7)


def _attachment_lines(below: Sequence[Line]) -> list[Line]:
    """The lines under the text, up to the first link to a neighbouring article."""
    found = []
    for line in below:
        if line.noise == "navigation" or line.box.inherited in ("sidebar", "footer"):
            continue
        if line.linked > 8 and not line.attaches:
            break
        found.append(line)
    return found


def _features(
    article: Article, page: Sequence[Line], between: Sequence[Line], inside: Sequence[Line], metadata: Metadata
) -> dict[str, float]:
    """The evidence for the page's type, each from 0 to 1.

    ``between`` are the lines from the headline to the text, and ``inside`` all lines of the text's boxes.
    """
    prose = sum([_said(line) for line in article.lines])
    rows = sum(
        [line.size for line in inside if _is_row(line) and not line.box.inherited and line.noise != "navigation"]
    )
    crossed = [line.size for line in between if _is_title(line) and line.box.inherited in (None, "teaser")]
    rows += sum(crossed[2:])  # a dateline and a tool bar may pass for two
    listed = sum([line.linked for line in page if _is_title(line) and line.box.inherited in (None, "teaser")])
    teased = sum([line.size for line in inside if line.box.inherited == "teaser"]) if _is_teaser(article) else 0
    attached = any(line.attaches for line in article.lines + article.attached)
    return {
        "bias": 1.0,
        "prose": min(1.0, math.log1p(prose / 20) / math.log1p(20)),
        "headline": min(1.0, article.headline.size / 12) if article.headline else 0.0,
        "dateline": float(bool(article.dateline) or byline.has_recent_dateline(article.head)),
        "declared": float("articletitle" in metadata.values),
        "attachment": float(attached),
        "far": min(1.0, len(crossed[2:]) / 6),
        "links": listed / (listed + 3 * prose + 1),
        "rows": rows / (rows + prose + 40),
        "teasers": teased / (teased + prose / 4 + 1),
    }


def _said(line: Line) -> float:
    if _is_row(line):
        return 0.0
    return (line.size - line.linked) * (1.0 if is_prose(line) else rules.UNPUNCTUATED)


def _is_row(line: Line) -> bool:
    """A row of a list of links, with or without a remark."""
    if not line.linked or not (
        line.mostly_links or (line.box.tag in ("li", "tr") and not line.text.endswith(("。", ".")))
    ):
        return False
    return not line.attaches


def _is_title(line: Line) -> bool:
    return line.linked > 8 and line.linked > 4 * len(line.references) and not line.attaches


def _is_teaser(article: Article) -> bool:
    return any(line.box.inherited == "teaser" for line in article.lines)
