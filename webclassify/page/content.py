"""The main text: the box in which prose most outweighs links and noise."""

import math
from collections.abc import Collection
from itertools import accumulate

from webclassify.page import rules
from webclassify.page.layout import Box, Layout, Line, name_words, names_content
from webclassify.page.noise import hand_down, is_byline
from webclassify.page.sentences import is_punctuated
from webclassify.page.threads import posts

_BRIEF_GAP = 8  # lines
_POST_DEPTH = 4  # how far above the best box the body of a post may be


def is_prose(line: Line) -> bool:
    return not line.mostly_links and is_punctuated(line.text)


def main_boxes(layout: Layout, headline: int | None, repeated: Collection[Line], *, thread: bool) -> list[Box]:
    """The box that holds the article, or one for each post of a thread."""
    best = None if thread else _best_box(layout, headline, repeated)
    if thread or (best and best.inherited == "comments"):  # with no other text, they are what the page says
        thread = True
        for box in layout.boxes:
            if box.noise == "comments" or (box.noise == "teaser" and _is_post(layout, box)):
                box.noise = None
        hand_down(layout)
        best = _best_box(layout, headline, repeated)
    if not best:
        return []
    if thread:
        return posts(layout, -1 if headline is None else headline, best)
    return _with_peers(layout, _widened(layout, best, headline))


def _is_post(layout: Layout, box: Box) -> bool:
    """A post opens with its author's linked name, where a teaser has a title."""
    return all(line.linked < 8 for line in layout.lines[box.start : box.start + 2])


def _best_box(layout: Layout, headline: int | None, repeated: Collection[Line]) -> Box | None:
    """Return the box with the best score, which is its lines' worth times a factor for where it stands.

    A box counts the boxes inside it at a discount, so a wrapper wins only if it adds real text.
    """
    lines = layout.lines
    _score_lines(layout, headline, repeated)
    before = [0.0, *accumulate([line.size for line in lines])]
    best, best_score = None, 0.0
    for box in layout.boxes:
        score = box.score
        if parent := box.parent:
            if box.noise:
                parent.score -= rules.NOISE_COST * min(before[box.end] - before[box.start], rules.NOISE_COUNTED)
            else:
                nested = score > 0 and 1 < box.end - box.start < parent.end - parent.start
                parent.score += score * rules.NESTED if nested else score
        if score * rules.NAMED_CONTENT <= best_score:
            continue
        if box.inherited:
            score = min(score * rules.INSIDE_NOISE, 2 * math.sqrt(score))
        if box.name and names_content(box.name):
            score *= rules.NAMED_CONTENT
        if headline is not None and box.start > headline:
            score /= 1 + (before[box.start] - before[headline + 1]) / rules.HALVING_DISTANCE
        if score > best_score:
            best, best_score = box, score
    return best


def _score_lines(layout: Layout, headline: int | None, repeated: Collection[Line]) -> None:
    """Give each box the worth of its own lines, which is highest right under the headline."""
    for box in layout.boxes:
        box.score = 0.0
    clutter, nearness = 0.0, 1.0
    for index, line in enumerate(layout.lines):
        worth = _worth(line)
        if repeated and worth > 0 and line in repeated:
            worth *= rules.REPEATED
        if headline is not None and index > headline:
            if not line.size and index - headline < 4 and _is_picture(line):
                worth = rules.ATTACHMENT
            elif nearness > rules.FAR and (line.mostly_links or line.box.inherited):
                clutter += line.size
                nearness = max(rules.FAR, 1 / (1 + clutter / rules.HALVING_CLUTTER))
            worth *= nearness
        elif headline is not None and worth > 0:
            worth *= rules.ABOVE_HEADLINE
        line.box.score += worth


def _worth(line: Line) -> float:
    if line.noise:
        return -rules.NOISE_COST * line.size
    if line.attaches and line.box.anchors < 3:
        return max(line.size - line.linked, rules.ATTACHMENT)
    if line.mostly_links:
        return -rules.LINK_COST * line.size - rules.LINE_COST
    plain = line.size - line.linked
    if not plain or (line.size < rules.BYLINE_SIZE and is_byline(line.text)):
        return 0.0
    if line.box.tag in ("tr", "pre") and not line.linked:
        return plain * rules.TABULAR
    worth = (plain if is_punctuated(line.text) else plain * rules.UNPUNCTUATED) - rules.LINE_COST
    return worth if worth > plain / 10 else plain / 10


def _is_picture(line: Line) -> bool:
    return all(reference.tag != "a" for reference in line.references)


def _widened(layout: Layout, best: Box, headline: int | None) -> Box:
    """A paragraph that outweighs the lines around it is only one of them, and a brief notice begins at its headline."""
    while best.parent and (best.tag in ("p", "tr") or (best.end - best.start == 1 and _has_twin(layout, best))):
        best = best.parent
    if headline is not None and best.score < rules.BRIEF and 0 < best.start - headline < _BRIEF_GAP:
        while best.parent and best.start > headline + 2 and best.parent.end - best.end < _BRIEF_GAP:
            best = best.parent
    return best


def _with_peers(layout: Layout, best: Box) -> list[Box]:
    """Add the boxes that are marked up like the best one: an article's other pieces, or a thread's other posts."""
    box: Box | None = best
    for _ in range(_POST_DEPTH):
        if not box or not box.parent or box.score < 0.7 * best.score:
            break
        if box.score > 0 and (words := name_words(box.name)):
            peers: list[Box] = []
            for other in [other for other in layout.boxes if other.score > 0 and name_words(other.name) == words]:
                if (other is box or _is_peer(other, box)) and (not peers or peers[-1].end <= other.start):
                    peers.append(other)
            if len(peers) > 1:
                return peers
        box = box.parent
    return [best]


def _has_twin(layout: Layout, box: Box) -> bool:
    return any(
        other.parent is box.parent and other is not box and (other.tag, other.name) == (box.tag, box.name)
        for other in layout.boxes
    )


def _parents_word(box: Box) -> tuple[str, ...]:
    return name_words(box.parent.name)[:1] if box.parent else ()


def _is_peer(other: Box, box: Box) -> bool:
    """For two boxes of one name."""
    if other.tag != box.tag or _parents_word(other) != _parents_word(box):
        return False
    return (other.end <= box.start or other.start >= box.end) and other.inherited in (box.inherited, "comments")
