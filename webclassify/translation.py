"""Texts in the reader's language, from the gettext catalogues in ``locale/``.

A screen's own text is looked up as usual, before its fields are filled. A message (an error, a remark, a cause) is
made in English, because it may cross a process, be stored, or be matched by a program. It is translated where it is
shown: the finished text is matched against the catalogue's templates, and so is each value in it, but for
those that are quoted, or that the catalogue notes as names.
"""

import locale
import logging
import os
import re
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.resources import files
from itertools import product
from typing import Any, NamedTuple

LANGUAGES = ("zh", "en")
NAMES_NOTE = "names: "  # a comment of the catalogue, before the numbers of the fields that hold names
NO_NAMES = "(none)"  # in place of a list of them, as one may be called none
_LONGEST_LINE = 10_000  # a longer one is a dump, not a message
_MOST_JOINTS = 25
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_FIELD = re.compile(r"\{\d+\}")
_JOINTS = {"; ": "；", ": ": "：", ", ": "，"}
_JOINT = re.compile(r"(?<=[.?]) |[;:] |(?<!\d), |, (?!\d)")  # not within a list of numbers


def gettext(text: str, language: str, context: str | None = None) -> str:
    return text if language == "en" else _catalogue("screens").get((context, text), text)


def heading(word: str) -> str:
    """A word of a terminal's frames: a table's heading, by its key in the JSON, its yes or no, or one of Typer's."""
    return word if locale_language() == "en" else _catalogue("headings").get((None, word), word)


def translate(message: object, language: str) -> str:
    """Whatever part of a message the catalogue does not know, such as a name or a library's words, stays as it is."""
    if language == "en":
        return str(message)
    return re.sub(r"\S(.*\S)?", lambda line: _in_chinese(line[0]), str(message))


def locale_language() -> str:
    """The language of this process's locale, by gettext's order of variables."""
    named = next(filter(None, map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))), None)
    return "zh" if (named or locale.getlocale()[0] or "").lower().startswith(("zh", "chinese")) else "en"


def in_the_locale(message: object) -> str:
    return translate(message, locale_language())


def translate_logs() -> None:
    """Have this process's own log lines follow its locale. Each front asks for it, and one may run another."""
    make_record = logging.getLogRecordFactory()
    if locale_language() != "en" and not isinstance(make_record, _TranslatedRecords):
        logging.setLogRecordFactory(_TranslatedRecords(make_record))


class _TranslatedRecords:
    def __init__(self, make_record: Callable[..., logging.LogRecord]) -> None:
        self._make_record = make_record

    def __call__(self, *args: Any, **kwargs: Any) -> logging.LogRecord:
        record = self._make_record(*args, **kwargs)
        if (record.name or "").startswith("webclassify"):
            record.msg, record.args = in_the_locale(record.getMessage()), ()
        return record


class _Template(NamedTuple):
    words: list[str]  # what stands between its fields
    chinese: str
    names: list[int]  # the fields that hold them

    def values(self, text: str) -> list[str] | None:
        """What its fields hold in a text that was made from it."""
        first, *inner, last = self.words
        if not (text.startswith(first) and text[len(first) :].endswith(last)):
            return None
        values, rest = [], text[len(first) : len(text) - len(last)]
        for words in inner:
            if (start := rest.find(words)) < 0:
                return None
            values.append(rest[:start])
            rest = rest[start + len(words) :]
        return [*values, rest]

    def filled(self, values: list[str]) -> str:
        return _FIELD.sub(lambda field: values[int(field[0][1:-1])], self.chinese)


class _Reading(NamedTuple):
    explained: int  # how many characters of the English the catalogue accounts for
    chinese: str


@lru_cache(maxsize=1024)
def _in_chinese(line: str) -> str:
    """Of the ways to read a line as templates, their values and joints, take the one that explains most of it."""
    plain, templates = _messages()
    possible = [template for template in templates if all(words in f"{line}." for words in template.words)]

    def named(text: str) -> _Reading:
        """It explains as much as if it were translated, or a reading that does translate it would win."""
        names = [name for name in text.split(", ") if not _JOINT.search(name)]
        return whole(text) if text == NO_NAMES else _Reading(sum(whole(name).explained for name in names), text)

    @cache
    def whole(text: str) -> _Reading:
        if _QUOTED.fullmatch(text):  # the user's own words
            return _Reading(len(text), f"“{text[1:-1]}”")
        # Inside another message, one may gain a stop or lose its own.
        forms = [(text[:-1], "。"), (text, "")] if text.endswith(".") else [(text, ""), (f"{text}.", "")]
        readings = [_Reading(0, text)]
        readings += [_Reading(len(said), plain[said] + stop) for said, stop in forms if said in plain]
        for template, (said, stop) in product(possible, forms):
            if (values := template.values(said)) is not None:
                inner = [(named if n in template.names else joined)(value.strip()) for n, value in enumerate(values)]
                explained = sum(map(len, template.words)) + sum(one.explained for one in inner)
                lost = max(len(said) - len(text), 0)
                readings.append(_Reading(explained - lost, template.filled([one.chinese for one in inner]) + stop))
        best = max(readings, key=lambda reading: reading.explained)
        return best if text.endswith(".") else best._replace(chinese=best.chinese.removesuffix("。"))

    @cache
    def joined(text: str) -> _Reading:
        cuts: list[_Reading] = []
        commas: list[_Reading] = []  # on a tie a comma loses, as it is more often inside a value
        joints = list(_JOINT.finditer(text))
        if len(joints) > _MOST_JOINTS:  # a list of names, which only sentences' ends may cut
            joints = [joint for joint in joints if joint[0] == " "][:_MOST_JOINTS]
        for joint in joints:
            head, tail = whole(text[: joint.start()]), joined(text[joint.end() :])
            if explained := head.explained + tail.explained:
                link = _JOINTS.get(joint[0]) or " " * head.chinese[-1:].isascii()
                (commas if joint[0] == ", " else cuts).append(_Reading(explained, head.chinese + link + tail.chinese))
        return max([*cuts, whole(text), *commas], key=lambda reading: reading.explained)

    return line if len(line) > _LONGEST_LINE else re.sub("([。？])。", r"\1", joined(line).chinese)


@cache
def _messages() -> tuple[dict[str, str], list[_Template]]:
    """The templates that say most come first: where two readings explain as much, they are the outer ones."""
    entries = {text: chinese for (_, text), chinese in _catalogue("messages").items() if chinese != text}
    notes = {entry.msgid: entry.comment.partition(NAMES_NOTE)[2] for entry in _entries("messages")}
    templates = [
        _Template(_FIELD.split(text), chinese, [*map(int, notes[text].split())])
        for text, chinese in entries.items()
        if _FIELD.search(text)
    ]
    return entries, sorted(templates, key=lambda template: -sum(map(len, template.words)))


@cache
def _catalogue(domain: str) -> dict[tuple[str | None, str], str]:
    return {(entry.msgctxt, entry.msgid): entry.msgstr for entry in _entries(domain)}


@cache
def _entries(domain: str) -> list[Any]:
    import polib

    found = [one for one in (files("webclassify") / "locale" / "zh").iterdir() if one.name.startswith(domain)]
    return [entry for one in found for entry in polib.pofile(one.read_text("utf-8")).translated_entries()]
