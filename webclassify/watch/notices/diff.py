"""Whether two versions of a notice differ in what they say, and how."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from typing import Literal

from webclassify.page.model import PICTURED_SIZE
from webclassify.page.noise import is_passing, names_a_counter, without_counters

_WORD = re.compile(r"[0-9][0-9.,:]*|[A-Za-z]+|.", re.DOTALL)
_LONGEST_COMPARED = 2000  # lines or words; the matcher's time is quadratic


@dataclass(frozen=True)
class File:
    url: str
    name: str
    sha256: str | None  # None if it could not be fetched
    kind: str = "attachment"


@dataclass(frozen=True)
class Version:
    title: str
    published_at: str | None
    text: str
    files: Sequence[File] = ()
    fields: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Edit:
    """One line of a diff, as pieces that were kept, deleted or inserted."""

    part: Literal["title", "text", "field", "file"]
    pieces: list[tuple[Literal["same", "deleted", "inserted"], str]]

    def __str__(self) -> str:
        return "".join(self.marked(kind, text) for kind, text in self.pieces)

    @staticmethod
    def marked(kind: str, text: str) -> str:
        return {"deleted": f"[-{text}-]", "inserted": f"{{+{text}+}}"}.get(kind, text)


def says_the_same(old: Version, new: Version) -> bool:
    """White space, counters, links to neighbours and the order of files make no difference."""
    return _same_words(old, new) and not any(_file_edits(old, new))


def _same_words(old: Version, new: Version) -> bool:
    def words(version: Version) -> list[str]:
        return [_essence(version.title), "".join(map(_essence, _lines(version))), *_field_lines(version)]

    return words(old) == words(new)


def only_flickers(old: Version, new: Version, again: Version) -> bool:
    """Whether ``new`` differs from ``old`` only in lines that a second fetch, ``again``, shows otherwise too.

    That tells a counter or a random box in any wording. A sentence never counts as one.
    """
    lines, repeated = _lines(new), set(_lines(again))
    steady = [line for line in lines if line in repeated or "。" in line]
    shown = set(steady)
    kept = [line for line in _lines(old) if line in shown or "。" in line]
    is_explained = len(_lines(old)) - len(kept) <= len(lines) - len(steady)
    return is_explained and says_the_same(replace(old, text="\n".join(kept)), replace(new, text="\n".join(steady)))


def compare(old: Version, new: Version) -> list[Edit]:
    """The lines that differ."""
    return [
        *_edits("title", [old.title], [new.title]),
        *_edits("text", _lines(old), _lines(new)),
        *_edits("field", _field_lines(old), _field_lines(new)),
        *_file_edits(old, new),
    ]


def _essence(line: str) -> str:
    return "".join(without_counters(line).split())


def _lines(version: Version) -> list[str]:
    return [line for line in version.text.splitlines() if _essence(line) and not is_passing(line)]


def _field_lines(version: Version) -> list[str]:
    fields = sorted(version.fields.items())
    return [f"{name}: {without_counters(' '.join(values))}" for name, values in fields if not names_a_counter(name)]


def _edits(part: Literal["title", "text", "field"], old: Sequence[str], new: Sequence[str]) -> Iterator[Edit]:
    for tag, start, end, new_start, new_end in _opcodes(list(map(_essence, old)), list(map(_essence, new))):
        if tag == "replace" and end - start == new_end - new_start:
            yield from (_within(part, *pair) for pair in zip(old[start:end], new[new_start:new_end], strict=True))
        elif tag != "equal":
            yield from (Edit(part, [("deleted", line)]) for line in old[start:end])
            yield from (Edit(part, [("inserted", line)]) for line in new[new_start:new_end])


def _within(part: Literal["title", "text", "field"], old: str, new: str) -> Edit:
    """A number or a Latin word is replaced whole."""
    before, after, edit = _WORD.findall(old), _WORD.findall(new), Edit(part, [])
    for tag, start, end, new_start, new_end in _opcodes(before, after):
        if end > start:
            edit.pieces.append(("same" if tag == "equal" else "deleted", "".join(before[start:end])))
        if new_end > new_start and tag != "equal":
            edit.pieces.append(("inserted", "".join(after[new_start:new_end])))
    return edit


def _opcodes(old: Sequence[str], new: Sequence[str]) -> Sequence[tuple[str, int, int, int, int]]:
    return SequenceMatcher(None, old, new, autojunk=len(new) > _LONGEST_COMPARED).get_opcodes()


def _file_edits(old: Version, new: Version) -> Iterator[Edit]:
    """By content. A file that could not be fetched on one side tells nothing."""
    unknown = {file.url for file in old.files if not file.sha256} & {file.url for file in new.files}

    def told(version: Version) -> dict[str, str]:
        counts = len(new.text) < PICTURED_SIZE
        files = (file for file in version.files if file.url not in unknown and (counts or file.kind == "attachment"))
        return {file.sha256: f"{file.name} ({file.sha256[:8]})" for file in files if file.sha256}

    before, after = told(old), told(new)
    yield from (Edit("file", [("deleted", name)]) for sha256, name in before.items() if sha256 not in after)
    yield from (Edit("file", [("inserted", name)]) for sha256, name in after.items() if sha256 not in before)
