"""The headline: the line that the page's title repeats, or else the most prominent line above the text."""

import re
from collections.abc import Sequence
from operator import add

from webclassify.page import metadata as names
from webclassify.page import rules
from webclassify.page.layout import HEADINGS, Line, name_words
from webclassify.page.memo import memoised
from webclassify.page.metadata import Metadata
from webclassify.page.sentences import letters

_ANY_SEPARATOR = re.compile(r"[-_|｜–— ]")
_TITLE_WORD = re.compile(r"\w*title\w*|tit|headline|subject|bt|biaoti")
_NO_HEADLINE = re.compile(r"。|[:：]$|>.*>")  # a sentence, a label or a trail
_LONGEST = 200
_REACH = 12  # lines above the text in which an undeclared headline is looked for


def declared_headline(lines: Sequence[Line], metadata: Metadata) -> int | None:
    """The index of the line that best repeats <title> or a meta headline."""
    declared = {letters(title[: 2 * _LONGEST]) for title in (metadata.title, metadata.first(names.HEADLINE))} - {""}
    everything = " ".join(declared)
    site = letters(metadata.first(names.SITE_NAME))
    ending = letters(_ANY_SEPARATOR.split(metadata.title[-_LONGEST:])[-1])
    likeliest = max(len(letters(metadata.plain_title)), 1)
    best, best_score = None, 0.7
    for index, line in enumerate(lines):
        text = line.text
        if not 0 < len(text) <= _LONGEST:
            continue
        if is_heading := line.box.tag in HEADINGS:
            own = letters(text)
        elif ((start := text[:2].lower()) not in everything and start.isalnum()) or (
            own := letters(text)
        ) not in everything:
            continue
        if not own or own == site or (own == ending and rules.SITE_NAME.fullmatch(own)):
            continue
        if own in everything:
            share = min(len(own) / likeliest, 1.1)
            if any(title.startswith(own) or (len(own) > 9 and title.endswith(own)) for title in declared):
                share += 0.25
        elif is_heading and len(own) > 3 and 2 * len(own) >= likeliest and best_score < 0.9 + prominence(line):
            share = 0.9 * _overlap(own, everything) * min(len(own) / likeliest, 1.0)
        else:
            continue
        if share >= 0.45 and (score := share + prominence(line) - 0.3 * line.mostly_links) > best_score:
            best, best_score = index, score
    return best


def rejoin_headline(lines: Sequence[Line], index: int, metadata: Metadata) -> None:
    """Give ``lines[index]`` the rest of a headline that is set on several lines, as official titles are."""
    title, line = letters(metadata.plain_title), lines[index]
    if title == letters(line.text):
        return
    for step in (-1, 1):
        at = index + step
        while 0 <= at < len(lines) and letters(lines[at].text[:_LONGEST]) and len(lines[at].text) < _LONGEST:
            first, second = (lines[at].text, line.text)[::-step]
            is_inside = line.box.tag in HEADINGS and lines[at].box.parent is line.box
            is_alike = is_inside or _style(lines[at]) == _style(line)
            if letters(first + second) not in title or lines[at].linked or not is_alike:
                break
            line.text = first + " " * (first[-1].isascii() and second[0].isascii()) + second
            line.size += lines[at].size
            lines[at].text, lines[at].size, lines[at].linked = "", 0.0, 0.0
            at += step


def _style(line: Line) -> tuple[object, ...]:
    return line.box.parent, line.box.tag, line.box.name


def headline_above(lines: Sequence[Line], start: int) -> int | None:
    """The index of the most prominent line just above the text that begins at ``start``, or at its top."""
    best, best_score = None, 0.0
    for index in range(max(0, start - _REACH), min(len(lines), start + 3)):
        line = lines[index]
        if line.noise or not 3 < line.size < 80 or _NO_HEADLINE.search(line.text):
            continue
        over_byline = (
            index + 1 < len(lines) and lines[index + 1].size < 70 and rules.BYLINE.search(lines[index + 1].text)
        )
        score = prominence(line) + (0.25 if over_byline else 0.0)
        if not score or rules.BYLINE.search(line.text):
            continue
        if rules.SITE_NAME.fullmatch(line.text):
            score -= 0.2
        score += min(line.size, 15) / 50 - 0.3 * line.mostly_links
        score -= 0.04 * (start - index) if index < start else 0.15 * (index - start + 1)
        if score > best_score:
            best, best_score = index, score
    return best


def prominence(line: Line) -> float:
    """How much a line looks like a headline, from 0 to about 0.7."""
    box = line.box
    score = {"h1": 0.5, "h2": 0.35}.get(box.tag, 0.25 if box.tag in HEADINGS else 0.0)
    named = box.name + " " + box.parent.name if box.parent and box.parent.end - box.parent.start < 4 else box.name
    if _names_a_title(named):
        score += 0.2
    if not score and len(line.emphasis) >= 0.9 * len(line.text) > 0:
        score = 0.2
    return score


@memoised
def _names_a_title(name: str) -> bool:
    return any(map(_TITLE_WORD.fullmatch, name_words(name)))


def _overlap(text: str, other: str) -> float:
    return sum(map(other.__contains__, map(add, text, text[1:]))) / (len(text) - 1)
