"""Whether two versions of a notice differ in what they say, and how."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Literal

_COUNTED = r"(?:浏览|瀏覽|阅读|閱讀|点击|點擊|访问|查看|下载|人气|点赞)"
_COUNTER = re.compile(
    rf"{_COUNTED}(?:次数|次數|人数|人次|数|數|量|率)?\s?[:：(（\[]\s?[\d,]*+(?![\d.年月:-])|{_COUNTED}(?:次数|数|量)\s?\d+"
    rf"|(?:已被?{_COUNTED}|{_COUNTED})\s?\d*+\s?次(?![\u4e00-\u9fff])|第\s?\d+\s?位访|\d++\s?(?:人已?|次){_COUNTED}(?![\u4e00-\u9fff])"
    r"|\b(?:views?|hits)\s?:\s?\d+",
    re.IGNORECASE,
)
_COUNTER_NAME = re.compile(rf"{_COUNTED}|views?$|hits$|clicks$", re.IGNORECASE)
_NEIGHBOUR = re.compile(r"\W*(?:[上下前后]一[篇条则]|今天是|当前时间)")
_WORD = re.compile(r"[0-9][0-9.,:]*|[A-Za-z]+|.", re.DOTALL)
_LONGEST_COMPARED = 2000  # lines or words; the matcher's time is quadratic
_PICTURED_SIZE = 50  # a notice with less text than this is its pictures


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


def compare(old: Version, new: Version) -> list[Edit]:
    """The lines that differ."""
    return [
        *_edits("title", [old.title], [new.title]),
        *_edits("text", _lines(old), _lines(new)),
        *_edits("field", _field_lines(old), _field_lines(new)),
        *_file_edits(old, new),
    ]


def _essence(line: str) -> str:
    return "".join(_COUNTER.sub("", line).split())


def _lines(version: Version) -> list[str]:
    return [line for line in version.text.splitlines() if _essence(line) and not _NEIGHBOUR.match(line)]


def _field_lines(version: Version) -> list[str]:
    fields = sorted(version.fields.items())
    return [
        f"{name}: {_COUNTER.sub('', ' '.join(values))}" for name, values in fields if not _COUNTER_NAME.search(name)
    ]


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
        counts = len(new.text) < _PICTURED_SIZE
        files = (file for file in version.files if file.url not in unknown and (counts or file.kind == "attachment"))
        return {file.sha256: f"{file.name} ({file.sha256[:8]})" for file in files if file.sha256}

    before, after = told(old), told(new)
    yield from (Edit("file", [("deleted", name)]) for sha256, name in before.items() if sha256 not in after)
    yield from (Edit("file", [("inserted", name)]) for sha256, name in after.items() if sha256 not in before)
