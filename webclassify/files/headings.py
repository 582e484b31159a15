"""Knowing a column by its heading, as a clerk writes it."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

_LONGEST = 12
_REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|【[^【】]*】|[*:]")
_BETWEEN_CHINESE = re.compile(r"(?<=[\u3400-\u9fff])\s+(?=[\u3400-\u9fff])")


def closed_up(text: str) -> str:
    """体　育 is only spaced out to fill its cell."""
    return _BETWEEN_CHINESE.sub("", text.strip())


def plain_heading(written: str) -> str:
    """In lower case with ``_`` for a space, and without a remark such as （必填）."""
    name = unicodedata.normalize("NFKC", written[:200]).lower()
    return "_".join(closed_up(_REMARK.sub("", name).strip() or name).split())


def meaning_of(heading: str, aliases: Mapping[str, str]) -> tuple[str, int] | None:
    """The column that a plain heading names, and a rank: the earlier alias wins, and 类别 wins over 所属类别."""
    if heading in aliases.values():
        return heading, -1
    for rank, (alias, name) in enumerate(aliases.items()):
        if alias == heading:
            return name, 2 * rank
    for rank, (alias, name) in enumerate(aliases.items()):
        if not alias.isascii() and len(heading) <= _LONGEST and heading.endswith(alias):
            return name, 2 * rank + 1
    return None


def column_names(written: Sequence[str], aliases: Mapping[str, str]) -> list[str]:
    """Of the headings that could name one column, the best gets its name. The others stay as they are."""
    names = list(map(plain_heading, written))
    meanings = [(meaning, position) for position, name in enumerate(names) if (meaning := meaning_of(name, aliases))]
    for (name, _), position in sorted(meanings):
        if name not in names:
            names[position] = name
    return names
