"""What is no part of what a page says: telling it by its words, and marking it in a page's lines and boxes."""

import re
from collections import defaultdict

from webclassify.page import rules
from webclassify.page.dates import has_date
from webclassify.page.layout import HEADINGS, Box, Layout, Line, name_words
from webclassify.page.memo import memoised
from webclassify.page.sentences import size_of


def _by_name(patterns: dict[str, str]) -> str:
    return "|".join(f"(?P<{noise}>{pattern})" for noise, pattern in patterns.items())


_HEADING = re.compile(rf"\W*(?:{_by_name(rules.NOISE_HEADINGS)})[\W\d]*", re.IGNORECASE)
_LINE_START = re.compile(rf"\W*(?:{_by_name(rules.NOISE_OPENINGS)})", re.IGNORECASE)
_LINE = re.compile("|".join(rules.NOISE_PHRASES.values()))  # without groups, re skips to a phrase's first character
_LINE_KIND = re.compile(_by_name(rules.NOISE_PHRASES))
_NOISY_START = re.compile(
    rf"\W*+(?:(?:{'|'.join(rules.NOISE_HEADINGS.values())})[\W\d]*$|{'|'.join(rules.NOISE_OPENINGS.values())})",
    re.IGNORECASE,
)
_SMALL_PRINT = re.compile(rf"\W*(?:{rules.NOISE_OPENINGS['footer']})")
_PASSING = re.compile(rf"\W*(?:{rules.NEIGHBOUR}|{rules.TODAY})")
_COUNTED = re.compile(rf"{rules.COUNTED}|(?i:views?|hits|clicks)$")
_DIGIT = re.compile(r"\d")
_FOOTER_LINES = 8
_SHORTEST_TITLE = 10  # that is no heading
_TEASERS = 3
_TEASER_LINES = 4  # a teaser's linked title is among its first lines


@memoised
def heads_noise(text: str) -> str | None:
    """The kind of section that a heading such as 相关阅读 opens."""
    found = _HEADING.fullmatch(text)
    return found.lastgroup if found else None


def is_noise(text: str) -> bool:
    """For a short line that is known by its words alone."""
    return bool(_may_be_noise(text) and (_opens_as(text) or _has_phrase_of(text))) or is_byline(text)


@memoised
def _may_be_noise(text: str) -> bool:
    """One test in place of three, which few lines pass."""
    return bool(_NOISY_START.match(text) or _LINE.search(text))


@memoised
def _opens_as(text: str) -> str | None:
    found = _LINE_START.match(text)
    return found.lastgroup if found else None


@memoised
def _has_phrase_of(text: str) -> str | None:
    found = _LINE.search(text) and _LINE_KIND.search(text)
    return found.lastgroup if found else None


def is_byline(text: str) -> bool:
    """A short line of facts about the article: a credit, a dateline, or a counter with at most a date beside it."""
    if "。" in text or size_of(text) >= rules.BYLINE_SIZE or text.endswith("？"):  # 记者：…？ is an interview's
        return False
    return _states_facts(text)


@memoised
def _states_facts(text: str) -> bool:
    if rules.BYLINE.search(text):
        return True
    counter = rules.COUNTER.search(text)
    return bool(counter and _DIGIT.search(counter[0])) and (len(without_counters(text)) < 8 or has_date(text))


def is_passing(text: str) -> bool:
    """A link to a neighbouring article, or today's date: it changes while the article does not."""
    return _PASSING.match(text) is not None and not text.endswith("。")


def without_counters(text: str) -> str:
    return rules.COUNTER.pattern.sub("", text)


def names_a_counter(name: str) -> bool:
    return _COUNTED.search(name) is not None


def mark_noise(layout: Layout, headline: int | None) -> None:
    """Set ``noise`` on lines by their words, and on boxes by their headings and shape."""
    count = len(layout.lines)
    for index, line in enumerate(layout.lines):
        if line.size <= rules.NOISE_LINE_SIZE:
            if _may_be_noise(line.text) and line.size and index != headline:
                _mark_line(line, index, count)
        elif line.size < rules.SMALL_PRINT_SIZE and _SMALL_PRINT.match(line.text):
            line.noise = "footer"
    _mark_teasers(layout)
    for box in layout.boxes:
        if box.noise and headline is not None and box.start <= headline < box.end:
            box.noise = None  # such as <div class="with-sidebar">, around the whole page
    hand_down(layout)


def hand_down(layout: Layout) -> None:
    for box in reversed(layout.boxes):
        box.inherited = (box.parent and box.parent.inherited) or box.noise


def _mark_line(line: Line, index: int, count: int) -> None:
    text = line.text
    if line.size < 10 and (kind := heads_noise(text)):
        line.noise, line.opens_section = kind, True
        section = _enclosing(line.box)
        if section.start == index and section.parent:
            section.noise = section.noise or line.noise
    elif kind := _opens_as(text):
        if kind == "footer" or line.mostly_links or not _is_sentence(text):
            line.noise = kind
    elif line.linked < line.size and (kind := _has_phrase_of(text)):
        if kind == "footer":
            line.noise = "footer"
            if (footer := _enclosing(line.box)).start > max(count - _FOOTER_LINES, 2):
                footer.noise = footer.noise or "footer"
        elif not _is_sentence(text):
            line.noise = kind


def _is_sentence(text: str) -> bool:
    """A sentence that mentions a control is not one."""
    return "。" in text or ("，" in text and "：" not in text[:6])


def _enclosing(box: Box) -> Box:
    """The smallest box around a line that holds more than that line."""
    while box.end - box.start < 2 and box.parent:
        box = box.parent
    return box


def _mark_teasers(layout: Layout) -> None:
    """Three or more like siblings that each open with a linked title stand for other pages, whatever they quote."""
    alike: dict[tuple[Box | None, str, tuple[str, ...]], dict[str, Box]] = defaultdict(dict)
    titles = [
        line.text
        if line.mostly_links and (line.linked >= _SHORTEST_TITLE or line.box.tag in HEADINGS) and _is_linked_title(line)
        else ""
        for line in layout.lines
    ]
    if len(titles) - titles.count("") < _TEASERS:
        return
    for box in layout.boxes:
        if box.anchors and box.end - box.start > 1:
            for title in titles[box.start : min(box.end, box.start + _TEASER_LINES)]:
                if title:
                    alike[box.parent, box.tag, name_words(box.name)[:1]][title] = box
                    break
    for by_title in alike.values():
        if len(by_title) >= _TEASERS:
            for box in by_title.values():
                box.noise = box.noise or "teaser"


def _is_linked_title(line: Line) -> bool:
    shortest = 0.5 if line.box.tag in HEADINGS else _SHORTEST_TITLE
    for link in line.references if line.linked >= shortest else ():
        if size_of(link.text.strip()) >= shortest:
            return "#" not in (link.attributes.get("href") or "#")
    return False
