"""Regular expressions that take a value out of a longer text."""

import re
from collections.abc import Iterator, Sequence

from webclassify.page.dates import CLOCK, date_spans
from webclassify.templates.expressions import part_of
from webclassify.templates.wording import LABEL

_NUMBER = r"\d[\d,.]*"
_LAST_WORD = re.compile(r"(?:[^\W\d]{1,12}\W{0,3}|\W{1,3})$")
_FIRST_WORD = re.compile(r"[^\w\s]|[^\W\d]{1,2}")
_SPECIAL = re.compile(r"[\\.^$*+?()\[\]{}|]")
_CONTEXT = 40
_TIME_OF_DAY = re.compile(f"{CLOCK}$")
_DATE_PART = re.compile(r"([0-9]{4})|([0-9]{1,2})|([A-Za-z]+\.?)|([^ -~年月日号號]+)|( )|.")
_SHAPES = (r"\d{4}", r"\d\d?", r"[A-Za-z]+\.?", "[^ -~]{1,4}", " ?")


def expression_for(text: str, value: str) -> str | None:
    """An expression that gives ``value`` in ``text``, and leans as little as it can on this page's other words."""
    start = text.find(value)
    while start >= 0:
        for expression in _candidates(text[:start], value, text[start + len(value) :]):
            if part_of(text, expression) == value:
                return expression
        start = text.find(value, start + 1) if start < 10 * _CONTEXT else -1
    return None


def label_before(text: str, value: str) -> str:
    before = text.partition(value)[0].rstrip()
    return next((found[0] for found in LABEL.finditer(before) if found.end() == len(before)), "")


def list_in(text: str, values: Sequence[str]) -> tuple[str, str] | None:
    """If ``values`` stand in a row in ``text``: that stretch of it, and an expression for what parts them."""
    found = re.search(r"(\W{1,3})".join(map(re.escape, values)), text)
    return (found[0], "|".join(dict.fromkeys(escaped(gap.strip() or " ") for gap in found.groups()))) if found else None


def escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _shape_of_date(value: str) -> str:
    """A site writes all its dates alike, so the marks stay, and numbers and the month's name are left open."""
    day = _TIME_OF_DAY.sub("", value)
    shape = _DATE_PART.sub(lambda part: _SHAPES[part.lastindex - 1] if part.lastindex else escaped(part[0]), day)
    return shape if day == value else f"{shape}(?:{CLOCK})?"


def _candidates(before: str, value: str, after: str) -> Iterator[str]:
    word = _LAST_WORD.search(before[-_CONTEXT:].rstrip())
    label = label_before(before + "\0", "\0")
    marks = [label or (word[0] if word else ""), before[-_CONTEXT:].strip()]
    openings = [f"{escaped(mark)} ?" for mark in marks if mark] if before else ["^"]
    if (0, len(value)) in date_spans(value):
        yield from (f"{opening}({_shape_of_date(value)})" for opening in [*openings[: bool(label)], "", *openings])
    for opening in openings:
        if re.fullmatch(_NUMBER, value) and after:
            yield f"{opening}({_NUMBER})"
        if not after:
            yield f"{opening}(.+)"
            continue
        following = LABEL.match(after.lstrip()) or _FIRST_WORD.match(after.lstrip())
        if following and (following.re is LABEL or not following[0].isalpha()):
            yield f"{opening}(.*?) ?(?:{escaped(following[0])}|$)"
        if after[0] == " ":
            yield rf"{opening}(\S+)"
        if following:
            yield f"{opening}(.+?) ?{escaped(following[0])}"
        yield f"{opening}(.+?) ?{escaped(after.strip()[:_CONTEXT])}"
