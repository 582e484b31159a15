"""Texts in the reader's language, from the gettext catalogues in ``locale/``.

A screen's own text is looked up as usual, before its fields are filled. A message (an error, a remark, a cause) is
made in English, because it may cross a process, be stored, or be matched by a program. It is translated where it is
shown: the finished text is matched against the catalogue's templates, and so is each value in it.
"""

import locale
import logging
import os
import re
from functools import cache, lru_cache
from importlib.resources import files
from itertools import product
from typing import Any, NamedTuple

LANGUAGES = ("zh", "en")
_LONGEST_LINE, _MOST_JOINTS = 4000, 60  # more is a dump, not a message
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_FIELD = re.compile(r"\{\d+\}")
_STOPS = {".": "。", "?": "？"}
_JOINTS = {". ": "。", "? ": "？", "; ": "；", ": ": "：", ", ": "，"}
_JOINT = re.compile(r"(?!(?<=\d), \d)(?:" + "|".join(map(re.escape, _JOINTS)) + ")")  # not within a list of numbers


def gettext(text: str, language: str, context: str | None = None) -> str:
    return text if language == "en" else _catalogue("screens").get((context, text), text)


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
    """Have this process's own log lines follow its locale."""
    make_record = logging.getLogRecordFactory()

    def translated(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        if (record.name or "").startswith("webclassify"):
            record.msg, record.args = in_the_locale(record.getMessage()), ()
        return record

    if locale_language() != "en":
        logging.setLogRecordFactory(translated)


class _Template(NamedTuple):
    words: list[str]  # what stands between its fields
    chinese: str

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
    if len(line) > _LONGEST_LINE or len(_JOINT.findall(line)) > _MOST_JOINTS:
        return line
    plain, templates = _messages()
    possible = [template for template in templates if all(words in line for words in template.words)]

    @cache
    def whole(text: str) -> _Reading:
        stop = _STOPS.get(text[-1:], "")
        bare = text[: len(text) - len(stop)]  # a message often loses its stop inside another
        if _QUOTED.fullmatch(text):  # the user's own words
            return _Reading(len(text), f"“{text[1:-1]}”")
        if bare in plain:
            return _Reading(len(text), plain[bare] + stop)
        readings = [_Reading(0, text)]
        for template, (said, end) in product(possible, [(bare, stop), (text, "")]):
            if (values := template.values(said)) is not None:
                inner = [joined(value.strip()) for value in values]
                explained = sum(map(len, template.words)) + sum(one.explained for one in inner) + len(end)
                readings.append(_Reading(explained, template.filled([one.chinese for one in inner]) + end))
        return max(readings, key=lambda reading: reading.explained)

    @cache
    def joined(text: str) -> _Reading:
        readings = []
        for joint in _JOINT.finditer(text):
            head, tail = whole(text[: joint.start()]), joined(text[joint.end() :])
            if explained := head.explained + tail.explained:
                readings.append(_Reading(explained + len(joint[0]), head.chinese + _JOINTS[joint[0]] + tail.chinese))
        return max([*readings, whole(text)], key=lambda reading: reading.explained)

    return re.sub("([。？])。", r"\1", joined(line).chinese)


@cache
def _messages() -> tuple[dict[str, str], list[_Template]]:
    """The templates that say most come first: where two readings explain as much, they are the outer ones."""
    entries = {
        re.sub(r"[.?]$", "", text): re.sub("[。？]$", "", chinese)
        for (_, text), chinese in _catalogue("messages").items()
        if chinese != text
    }
    templates = [_Template(_FIELD.split(text), zh) for text, zh in entries.items() if _FIELD.search(text)]
    return entries, sorted(templates, key=lambda template: -sum(map(len, template.words)))


@cache
def _catalogue(domain: str) -> dict[tuple[str | None, str], str]:
    import polib

    found = [one for one in (files("webclassify") / "locale" / "zh").iterdir() if one.name.startswith(domain)]
    entries = [entry for one in found for entry in polib.pofile(one.read_text("utf-8")).translated_entries()]
    return {(entry.msgctxt, entry.msgid): entry.msgstr for entry in entries}
