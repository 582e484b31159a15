"""Texts in the reader's language, from the gettext catalogues in ``locale/``.

A screen's own text is looked up as usual, before its fields are filled. A message (an error, a remark, a cause) is
made in English, because it may cross a process, be stored, or be matched by a program. It is translated where it is
shown: the finished text is matched against the catalogue's templates, and so is each value in it.
"""

import locale
import os
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

LANGUAGES = ("zh", "en")
_LONGEST_LINE = 4000  # a longer one is a dump, not a message
_FIELD = re.compile(r"\{\d+\}")
_JOINTS = {". ": "。", "; ": "；", ": ": "：", ", ": "，"}
_JOINT = re.compile("|".join(map(re.escape, _JOINTS)))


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
            value, found, rest = rest.partition(words)
            if not found:
                return None
            values.append(value)
        return [*values, rest]


@lru_cache(maxsize=1024)
def _in_chinese(line: str) -> str:
    if len(line) > _LONGEST_LINE:
        return line
    if re.fullmatch(r"'[^']*'|\"[^\"]*\"", line):  # the user's own text
        return f"“{line[1:-1]}”"
    if (whole := _matched(line)) is not None:
        return whole
    for head, joint, tail in _splits(line):
        if (first := _matched(head)) is not None:
            return first + _JOINTS[joint] + _in_chinese(tail)
    if found := _JOINT.search(line):
        tail = line[found.end() :]
        if (rest := _in_chinese(tail)) != tail:
            return _in_chinese(line[: found.start()]) + _JOINTS[found[0]] + rest
    return line


def _splits(line: str) -> Iterator[tuple[str, str, str]]:
    for joint in reversed(list(_JOINT.finditer(line))):
        yield line[: joint.start()], joint[0], line[joint.end() :]


def _matched(text: str) -> str | None:
    """A full stop does not count, as a message often loses its own inside another."""
    bare, stop = text.removesuffix("."), "。" * text.endswith(".")
    plain, templates = _messages()
    if bare in plain:
        return plain[bare] + stop
    for template in templates:
        if (values := template.values(bare)) is not None:
            return template.chinese.format(*map(_in_chinese, values)) + stop
    return None


@cache
def _messages() -> tuple[dict[str, str], list[_Template]]:
    """The templates that say most come first."""
    entries = {text.removesuffix("."): zh.removesuffix("。") for (_, text), zh in _catalogue("messages").items()}
    templates = [_Template(_FIELD.split(text), zh) for text, zh in entries.items() if _FIELD.search(text)]
    return entries, sorted(templates, key=lambda template: -sum(map(len, template.words)))


@cache
def _catalogue(domain: str) -> dict[tuple[str | None, str], str]:
    import polib

    found = [one for one in (files("webclassify") / "locale" / "zh").iterdir() if one.name.startswith(domain)]
    entries = [entry for one in found for entry in polib.pofile(one.read_text("utf-8")).translated_entries()]
    return {(entry.msgctxt, entry.msgid): entry.msgstr for entry in entries}
