"""Find the value that a label names: after it in running text, beside it in a form, or below it in a table."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from webclassify.facts.model import Fact

HAN = "\u4e00-\u9fff"
_LONGEST_PASSAGE = 200
_LONGEST_VALUE = 200
_MOST_HITS = 40  # of one label: a page with more is a list of notices, or is made to be slow
_WIDEST_TABLE = 24

_WIDE = re.compile("[０-９Ａ-Ｚａ-ｚ．－／％\u3000\xa0]")
_SPACED_OUT = re.compile(rf" (?<=[{HAN}] )(?<![{HAN}]{{2}} ) *(?=[{HAN}](?![{HAN}]))")  # 招 标 人
_NOTE = r"(?:\s?[（(][^()（）\t\n]{1,14}[)）]){0,2}"
_JOINT = r"(?P<joint>\s*(?:[为是] ?[:：]?|[:：])\s*|\s*)"
_CELL_END = re.compile(r"[\t\n]")
_HEADING = re.compile(
    r"[^\d:：。，]{0,14}(?:序号|名称|地址|金额|价格?|[代编]码|[编包段]号|得分|总分|结果|排[名序]|名次|工期|质量|经理|负责人"
    r"|姓名|信息|备注|数量|单位|型号|品牌|要求|范围|时间|期限?|标准|供应商|[标选]人|内容|方式|电话|预算|标[段项包的]|率|类型)"
    r"(?:[（(].{1,10}[)）])?|[（(].{1,6}[)）]"
)


def label(pattern: str) -> re.Pattern[str]:
    """The label, a note such as （万元）, and what joins it to its value."""
    return re.compile(rf"(?P<label>{pattern})(?P<note>{_NOTE}){_JOINT}")


class Hit(NamedTuple):
    """A label in the text. ``rest`` is what follows it, up to the end of the cell in which that begins."""

    start: int
    end: int
    label: str
    note: str
    joint: str
    before: str  # in the label's own cell
    rest: str

    @property
    def is_cell(self) -> bool:
        """The label has a cell or a line to itself, so it may head a column."""
        return "\n" in self.joint or "\t" in self.joint


class Text:
    """A notice's text, with tabs between a row's cells."""

    def __init__(self, written: str) -> None:
        self._lines = written.split("\n")
        narrow = _WIDE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), written)
        self.text = _SPACED_OUT.sub("", narrow) + "\n"

    def hits(self, pattern: re.Pattern[str]) -> Iterator[Hit]:
        text = self.text
        for _, found in zip(range(_MOST_HITS), pattern.finditer(text), strict=False):
            start, end = found.span()
            before = text[max(0, start - 40) : start].rpartition("\n")[2].rpartition("\t")[2]
            rest = _CELL_END.split(text[end : end + _LONGEST_VALUE], maxsplit=1)[0]
            yield Hit(start, end, found["label"], found["note"], found["joint"], before, rest)

    def first(self, pattern: re.Pattern[str], parse: Callable[[str], Any]) -> Fact | None:
        return next(self.values(pattern, parse), None)

    def values(self, pattern: re.Pattern[str], parse: Callable[[str], Any]) -> Iterator[Fact]:
        """What ``parse`` makes of the text that each label names. A label that runs on into a sentence names none."""
        for hit in self.hits(pattern):
            below = self.column(hit)
            for start, cell in below[:1] if below else [(hit.end, hit.rest)] if hit.joint else ():
                if value := parse(cell):
                    yield self.fact(value, hit.start, start + len(cell))

    def column(self, hit: Hit) -> list[tuple[int, str]]:
        """If the label heads a column, the cells below it, each with its place."""
        if not hit.is_cell or (not is_heading(hit.rest) and "\t" not in self.line_at(hit.start)):
            return []
        text, begins = self.text, self.text.rfind("\n", 0, hit.start) + 1
        row = self.line_at(hit.start)
        if "\t" not in row:
            return self._flattened_column(begins)
        heads, place = row.split("\t"), text.count("\t", begins, hit.start)
        if place + 1 < len(heads) and not is_heading(heads[place + 1]):
            return []
        if place and place + 1 == len(heads) and not is_heading(heads[place - 1]):
            return []
        found: list[tuple[int, str]] = []
        at = begins + len(row) + 1
        while len(found) < _MOST_HITS and len(cells := self.line_at(at).split("\t")) > max(1, place):
            found.append((at + sum(len(cell) + 1 for cell in cells[:place]), cells[place]))
            at += sum(len(cell) + 1 for cell in cells)
        return found

    def _flattened_column(self, begins: int) -> list[tuple[int, str]]:
        """A table that has a line for each cell: its first row lies as many lines on as it has headings."""
        earlier = self.text[max(0, begins - 400) : begins].split("\n")[-2::-1]
        width = next((n for n, line in enumerate(earlier) if not is_heading(line) or "、" in line), len(earlier))
        cells = self.cells(begins, 2 * _WIDEST_TABLE)
        width += next((n for n, (_, cell) in enumerate(cells) if n and not is_heading(cell)), len(cells))
        return cells[width : width + 1] if width > 2 else []

    def cells(self, start: int, most: int) -> list[tuple[int, str]]:
        """The cells from this place on, each with its place."""
        found = []
        for cell in _CELL_END.split(self.text[start : start + 60 * most], maxsplit=most)[:-1]:
            found.append((start, cell.strip()))
            start += len(cell) + 1
        return found

    def line_at(self, place: int) -> str:
        return self.text[self.text.rfind("\n", 0, place) + 1 : max(place, self.text.find("\n", place))]

    def fact(self, value: Any, start: int, end: int) -> Fact:
        """The passage is the lines from ``start`` to ``end`` as they were written, or of long ones that part."""
        first = self.text.count("\n", 0, start)
        lines = self._lines[first : first + self.text.count("\n", start, max(start, end - 1)) + 1]
        passage = " ".join(" ".join(lines).split())
        if len(passage) > _LONGEST_PASSAGE and len(lines) > 1:
            passage = " ".join(f"{lines[0][-60:]} … {lines[-1][:_LONGEST_PASSAGE]}".split())
        elif len(passage) > _LONGEST_PASSAGE / 2 and len(lines) == 1:
            lead = self.text[max(0, start - 40) : start].rpartition("\n")[2].rpartition("。")[2]
            said, stop, _ = self.text[start : end + 60].partition("\n")[0].partition("。")
            passage = " ".join(f"{lead}{said}{stop}".split())
        return Fact(value, passage[: 2 * _LONGEST_PASSAGE])


def is_heading(cell: str) -> bool:
    """Whether a table could have it at the head of a column."""
    return len(cell) < 30 and _HEADING.fullmatch(cell.strip()) is not None
