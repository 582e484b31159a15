"""What a page holds only in its scripts' data: its article, or its date. Nothing is run."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import escape, unescape
from typing import Any

from webclassify.page.dates import date_of_timestamp, find_date
from webclassify.page.sentences import is_punctuated, letters, size_of
from webclassify.page.tree import Landmarks

_LONGEST_SCRIPT = 2**21
_SHORTEST_TEXT, _SHORTEST_AMONG_LISTS = 30, 150
_SHORTEST_TITLE = 6
_MOST_VALUES = 200

# Each pattern begins at a key's end, so that searching a large script is quick. JSON is a case of it. ``ct`` is
# WeChat's.
_STRING = r"""(?:"((?:[^"\\]++|\\.)*+)"|'((?:[^'\\]++|\\.)*+)')"""
_IS = r"""["']?\s?[:=]\s*"""
_TEXT = re.compile(rf"(?:ontents?|ody|ext|tml|HTML|aragraphs|etail|locks){_IS}(?:{_STRING}|(?=\[))", re.DOTALL)
_TITLE = re.compile(rf"(?:itle|eadline|ubject){_IS}{_STRING}")
_PUBLISHED = re.compile(
    rf"(?:(?:ub|ublish|ublished|elease|ost|reate|reated|ssue)_?(?:[tT]ime|[dD]ate|[aA]t)\w{{0,6}}"
    rf"|datePublished|var ct){_IS}"
    r"""["']?(\d[^"',;}\n]{7,30})"""
)
_QUOTED_JSON = re.compile(r'"(\{\\"(?:[^"\\]++|\\.)*+)"')
_LITERAL = re.compile(r"""["'(]\s*(\d[^"'()\n]{7,30})""")
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|(['\n])|.)", re.DOTALL)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


def scripts_of(found: Landmarks) -> list[str]:
    """The inline scripts, and the JSON that one of them holds as a string."""
    scripts = [script for node in found["script"] if 20 < len(script := node.text()) < _LONGEST_SCRIPT]
    return scripts + [
        _unquoted(held) for script in scripts if '{\\"' in script for held in _QUOTED_JSON.findall(script)
    ]


def article_markup(scripts: list[str], declared: str, *, is_shell: bool) -> str | None:
    """The article as markup, if the data has one that is this page's own.

    Data that a list is drawn from has texts too. So the title must be the ``declared`` one, or the page must be an
    empty shell whose data has one text.
    """
    titled = [script for script in scripts if "itle" in script or "eadline" in script or "ubject" in script]
    found = (one or other for script in titled for one, other in _TITLE.findall(script)[:_MOST_VALUES])
    titles = list(dict.fromkeys(unescape(_unquoted(title)).strip('" ') for title in found if 1 < len(title) < 1000))
    own = [title for title in titles if len(letters(title)) >= _SHORTEST_TITLE and letters(title) in letters(declared)]
    if not own and not (is_shell and len(titles) <= 2):
        return None
    texts = sorted({text for script in scripts for text in _texts(script)}, reverse=True)
    if not texts or texts[0][0] < (_SHORTEST_TEXT if is_shell else _SHORTEST_AMONG_LISTS):
        return None
    size, markup = texts[0]
    if any(other > size / 2 and _plain(rival)[:20] not in _plain(markup) for other, rival in texts[1:3]):
        return None
    title = min(own, key=len) if own else max(titles, key=len, default="")
    return f"<h1>{escape(title)}</h1><article>{markup}</article>"


def named_date(scripts: list[str]) -> str | None:
    """The value of a variable such as ``publishTime``. If there are several days, they are those of other pages."""
    values = [value for script in scripts for value in _PUBLISHED.findall(script)[:_MOST_VALUES]]
    dates = [date for value in values if (date := date_in(value))]
    return dates[0] if len({date[:10] for date in dates}) == 1 else None


def written_date(script: str) -> str | None:
    """For a short script by the headline, which is given a date to write there."""
    is_about_a_date = len(script) < 500 and re.search("(?i)time|date|write", script)
    return next(filter(None, map(date_in, _LITERAL.findall(script))), None) if is_about_a_date else None


def date_in(value: str) -> str | None:
    """A number that begins with 2 is an id, for some years yet."""
    return (date_of_timestamp(value.strip()) if value[:1] == "1" else None) or find_date(value[:100])


def _texts(script: str) -> Iterator[tuple[float, str]]:
    """The size and the markup of each value that is prose, under a key such as ``content``."""
    for count, found in enumerate(_TEXT.finditer(script)):
        if count > _MOST_VALUES:
            return
        quoted = found[1] or found[2]
        if quoted is not None and len(quoted) < _SHORTEST_TEXT:
            continue
        value = _unquoted(quoted) if quoted else "\n".join(_paragraphs(script, found.end()))
        if "&lt;" in value and not _TAG.search(value):
            value = unescape(value).strip('"')
        if is_punctuated(plain := _plain(value)):
            lines = "".join(f"<p>{escape(line)}</p>" for line in value.splitlines())
            yield size_of(plain), value if _TAG.search(value) else lines


def _paragraphs(script: str, start: int) -> list[str]:
    """Of an array of strings, or of blocks that each have a text and no title of their own."""
    items: list[Any] = []
    if script[start : start + 1] == "[":
        with suppress(ValueError, RecursionError):
            items = json.JSONDecoder(strict=False).raw_decode(script, start)[0]
    if any(isinstance(item, dict) and item.get("title") for item in items):
        return []
    keys = ("text", "content", "value", "data", "html")
    texts = (next(filter(None, map(item.get, keys)), None) if isinstance(item, dict) else item for item in items)
    return [text.encode(errors="ignore").decode() for text in texts if isinstance(text, str)]


def _plain(markup: str) -> str:
    return "".join(_TAG.sub("", markup).split())


def _unquoted(literal: str) -> str:
    """A JavaScript string's value."""
    as_json = _ESCAPE.sub(lambda found: f"\\u00{found[1]}" if found[1] else found[2] or found[0], literal)
    try:
        value: str = json.loads('"' + re.sub(r'(\\.)|"', lambda found: found[1] or '\\"', as_json) + '"', strict=False)
    except ValueError:
        return literal
    return value.encode(errors="ignore").decode()  # it can spell lone surrogates
