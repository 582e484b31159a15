"""The main text: the box in which prose most outweighs links and noise, less the noise inside it."""

import re
from collections.abc import Collection
from itertools import accumulate

from webclassify.page import rules
from webclassify.page.layout import Box, Layout, Line, name_words
from webclassify.page.links import is_attachment

_SENTENCE = re.compile(r"[，。！？；、]|[,.!?;:][\"”’)]?(?:\s|$)|[,;][^\x00-\x7f]")


def is_prose(line: Line) -> bool:
    return not line.mostly_links and _SENTENCE.search(line.text) is not None


def main_box(layout: Layout, headline: int | None, repeated: Collection[Line]) -> Box | None:
    """Return the box with the best score, which is its lines' worth times a factor for where it stands.

    A box counts the boxes inside it at a discount, so a wrapper wins only if it adds real text.
    """
    lines = layout.lines
    for line in lines:
        if line.size:
            worth = _worth(line)
            line.box.score += worth * rules.REPEATED if worth > 0 and line in repeated else worth
    before = [0.0, *accumulate(line.size for line in lines)]
    best, best_score = None, 0.0
    for box in layout.boxes:
        score = box.score
        if parent := box.parent:
            if box.noise:
                parent.score -= rules.NOISE_COST * min(before[box.end] - before[box.start], 100)
            else:
                nested = score > 0 and 1 < box.end - box.start < parent.end - parent.start
                parent.score += score * rules.NESTED if nested else score
        if score * rules.NAMED_CONTENT <= best_score:
            continue
        if box.inherited:
            score *= rules.INSIDE_NOISE
        if any(map(rules.CONTENT_NAMES.fullmatch, name_words(box.name))):
            score *= rules.NAMED_CONTENT
        if headline is not None:
            if box.end <= headline + 1:
                score *= rules.ABOVE_HEADLINE
            elif box.start > headline:
                score /= 1 + (before[box.start] - before[headline + 1]) / rules.HALVING_DISTANCE
        if score > best_score:
            best, best_score = box, score
    # A paragraph that outweighs the short lines around it is still only one of them.
    while best and best.parent and (best.tag == "p" or best.end - best.start == best.parent.end - best.parent.start):
        best = best.parent
    return best


def _worth(line: Line) -> float:
    if line.noise:
        return -rules.NOISE_COST * line.size
    if line.mostly_links:
        return 0.0 if any(map(is_attachment, line.references)) else -rules.LINK_COST * line.size - rules.LINE_COST
    plain = line.size - line.linked
    if line.box.tag in ("tr", "pre") and not line.linked:
        return plain * 0.7
    return (plain if _SENTENCE.search(line.text) else plain * rules.UNPUNCTUATED) - rules.LINE_COST


def main_lines(layout: Layout, main: Box, headline: int | None) -> list[int]:
    """The indexes of the article's lines in ``main``. The lines left out are given their reason as ``noise``."""
    lines = layout.lines
    start = main.start
    if headline is not None and start <= headline < main.end:
        above = sum(line.size for line in lines[start:headline] if is_prose(line))
        if above < sum(line.size for line in lines[headline + 1 : main.end]):
            start = headline + 1
    inside: dict[Box | None, str | None] = {main: None}
    for box in reversed(layout.boxes):
        if box.parent in inside:
            is_list = box.anchors > 2 and box.score < 0 and box.tag not in ("p", "tr")
            inside[box] = inside[box.parent] or box.noise or ("related" if is_list else None)
    kept = []
    for index in range(start, main.end):
        line = lines[index]
        line.noise = line.noise or inside.get(line.box)
        if not line.noise and index != headline:
            kept.append(index)
    for edge in (kept, kept[::-1]):
        for index in edge:
            line = lines[index]
            if line.size < rules.BYLINE_SIZE and not line.text.endswith("。") and rules.BYLINE.search(line.text):
                line.noise = "byline"
            elif line.mostly_links and not any(map(is_attachment, line.references)):
                line.noise = "related"
            elif line.size:
                break
    return [index for index in kept if not lines[index].noise]
