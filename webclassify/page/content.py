"""The main text: the box in which prose most outweighs links and noise, less the noise inside it."""

import math
import re
from collections.abc import Collection, Sequence
from itertools import accumulate

from webclassify.page import rules
from webclassify.page.layout import Box, Layout, Line, name_words
from webclassify.page.noise import hand_down
from webclassify.page.threads import posts

_SENTENCE = re.compile(r"[，。！？；]|[,.!?;][\"”’)]?(?:\s|$)|[,;][^\x00-\x7f]")
_BRIEF_GAP = 8  # lines
_POST_DEPTH = 4  # how far above the best box the body of a post may be


def is_prose(line: Line) -> bool:
    return not line.mostly_links and _SENTENCE.search(line.text) is not None


def is_byline(line: Line) -> bool:
    return line.size < rules.BYLINE_SIZE and "。" not in line.text and rules.BYLINE.search(line.text) is not None


def main_boxes(layout: Layout, headline: int | None, repeated: Collection[Line], *, thread: bool) -> list[Box]:
    """The box that holds the article, or one for each post of a thread."""
    best = None if thread else _best_box(layout, headline, repeated)
    if thread or (best and best.inherited == "comments"):
        thread = True
        for box in layout.boxes:
            box.noise = (
                None if box.noise == "comments" or (box.noise == "teaser" and _is_post(layout, box)) else box.noise
            )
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
    for box in layout.boxes:
        box.score = 0.0
    crossed = 0.0
    for index, line in enumerate(lines):
        worth = _worth(line)
        if headline is not None and 0 < index - headline < 4 and not line.size and _is_picture(line):
            worth = rules.ATTACHMENT
        if worth > 0 and line in repeated:
            worth *= rules.REPEATED
        if worth > 0 and headline is not None and index <= headline:
            worth *= rules.ABOVE_HEADLINE
        elif headline is not None and index > headline:
            if line.mostly_links or line.box.inherited:
                crossed += line.size
            worth *= max(rules.FAR, 1 / (1 + crossed / rules.HALVING_CLUTTER))
        line.box.score += worth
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
        if any(map(rules.CONTENT_NAMES.fullmatch, name_words(box.name))):
            score *= rules.NAMED_CONTENT
        if headline is not None and box.start > headline:
            score /= 1 + (before[box.start] - before[headline + 1]) / rules.HALVING_DISTANCE
        if score > best_score:
            best, best_score = box, score
    return best


def _worth(line: Line) -> float:
    if line.noise:
        return -rules.NOISE_COST * line.size
    if line.attaches and line.box.anchors < 3:
        return max(line.size - line.linked, rules.ATTACHMENT)
    if line.mostly_links:
        return -rules.LINK_COST * line.size - rules.LINE_COST
    plain = line.size - line.linked
    if not plain or is_byline(line):
        return 0.0
    if line.box.tag in ("tr", "pre") and not line.linked:
        return plain * rules.TABULAR
    return max(plain * (1.0 if _SENTENCE.search(line.text) else rules.UNPUNCTUATED) - rules.LINE_COST, plain / 10)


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
        if name_words(box.name):
            mark = _markup(box)
            peers: list[Box] = []
            for other in layout.boxes:
                is_peer = (
                    box.score > 0
                    and other.tag == box.tag
                    and _markup(other) == mark
                    and (other is box or _may_be_post(other, box))
                )
                if is_peer and (not peers or peers[-1].end <= other.start):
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


def _markup(box: Box) -> tuple[tuple[str, ...], ...]:
    return name_words(box.name), name_words(box.parent.name)[:1] if box.parent else ()


def _may_be_post(peer: Box, box: Box) -> bool:
    apart = peer.end <= box.start or peer.start >= box.end
    return apart and peer.inherited in (box.inherited, "comments") and peer.score > 0


def main_lines(layout: Layout, boxes: Sequence[Box], headline: int | None, repeated: Collection[Line]) -> list[int]:
    """The indexes of the article's lines in ``boxes``. The lines left out are given their reason as ``noise``."""
    lines = layout.lines
    inside: dict[Box | None, str | None] = dict.fromkeys(boxes)
    for box in reversed(layout.boxes):
        if box.parent in inside:
            is_list = box.anchors > 2 and box.score < 0 and box.tag not in ("p", "tr")
            inside[box] = inside[box.parent] or box.noise or ("related" if is_list else None)
    held = [index for index, line in enumerate(lines) if line.box in inside]
    for index in held:
        lines[index].noise = lines[index].noise or inside[lines[index].box]
    if repeated:
        _mark_boilerplate([lines[index] for index in held], repeated)
    held = _between_headline_and_close(lines, held, headline)
    for edge in (held, held[::-1]):
        for index in edge:
            line = lines[index]
            if line.noise or not line.size:
                continue
            if is_byline(line):
                line.noise = "byline"
            elif line.mostly_links and not line.attaches:
                line.noise = "related"
            else:
                break
    return [index for index in held if not lines[index].noise]


def _mark_boilerplate(lines: Sequence[Line], repeated: Collection[Line]) -> None:
    """Drop what the site appends to every article in a box of its own. Stock sentences of the text itself stay."""
    own = [line for line in lines if line not in repeated and not line.noise and is_prose(line)]
    if sum(line.size for line in own) < 5 * rules.BRIEF:
        return
    homes = {"", *map(_home, own)}
    for line in lines:
        if line in repeated and _home(line) not in homes:
            line.noise = line.noise or "boilerplate"


def _home(line: Line) -> str:
    """The name of the nearest box around a line that the site's template, not its editor, is likely to have made."""
    box: Box | None = line.box
    for _ in range(_POST_DEPTH):
        if not box or box.tag == "tr":
            break
        if box.tag == "div" and box.name.strip():
            return box.name
        box = box.parent
    return ""


def _between_headline_and_close(lines: Sequence[Line], held: list[int], headline: int | None) -> list[int]:
    """Cut what stands above the headline, and under a closing line such as 责任编辑, unless that is most of it."""
    said = [
        0.0,
        *accumulate([0.0 if lines[index].noise else lines[index].size - lines[index].linked for index in held]),
    ]
    start = 0
    if headline is not None and headline in held:
        at = held.index(headline)
        start = at + 1 if said[at] < said[-1] / 2 or at < 3 else 0
    for at in range(start, len(held)):
        line = lines[held[at]]
        if said[at] > rules.CLOSING_AFTER * said[-1] and (line.opens_section or rules.CLOSING.match(line.text)):
            return held[start:at]
    return held[start:]
