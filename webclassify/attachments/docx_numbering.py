"""The numbers that Word puts before paragraphs. The file holds only the rules for counting them."""

import re
from typing import Any

from webclassify.attachments.characters import from_symbol_font
from webclassify.page.numerals import numeral

_LEVELS = 9
_PLACE = re.compile(r"%([1-9])")
_STYLES = {
    **dict.fromkeys(("chineseCounting", "chineseCountingThousand", "japaneseCounting"), "一"),
    **dict.fromkeys(("taiwaneseCounting", "taiwaneseCountingThousand", "ideographDigital"), "一"),
    **dict.fromkeys(("chineseLegalSimplified", "ideographLegalTraditional"), "壹"),
    **dict.fromkeys(("decimalEnclosedCircle", "decimalEnclosedCircleChinese"), "①"),
    **{"decimalEnclosedParen": "⑴", "decimalEnclosedFullstop": "⒈", "ideographEnclosedCircle": "㈠"},
    **{"ideographTraditional": "甲", "ideographZodiac": "子", "decimalZero": "01"},
    **{"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"},
}


class Numbering:
    """Given the roots of the numbering and styles parts, if there are any. Ask for each paragraph's label in turn."""

    def __init__(self, numbering: Any, styles: Any) -> None:
        self._lists = _by("numId", numbering, "num")
        self._definitions = _by("abstractNumId", numbering, "abstractNum")
        self._styles = _by("styleId", styles, "style")
        self._counts: dict[str, dict[int, int]] = {}  # lists of one definition count on together
        self._started: set[tuple[str, int]] = set()

    def label(self, paragraph: Any) -> str:
        list_id, style = self._setting(paragraph, "numId")
        if list_id not in self._lists or paragraph.find("pPr/rPr/del") is not None:
            return ""
        own = self._lists[list_id]
        definition = self._definition(own)
        levels = _by("ilvl", definition, "lvl") | _by("ilvl", own, "lvl")
        by_style = (key for key, level in levels.items() if style and _value(level, "pStyle") == style)
        depth = int(self._setting(paragraph, "ilvl")[0] or next(by_style, 0))
        if (level := levels.get(str(depth))) is None:
            return ""
        counts = self._counts.setdefault(list_id if definition is None else definition.get("abstractNumId"), {})
        restart = _value(own, f"lvlOverride[@ilvl='{depth}']/startOverride")
        if restart and ((list_id, depth) not in self._started or depth not in counts):
            counts[depth] = int(restart) - 1
        self._started.add((list_id, depth))
        for above in range(depth):
            counts.setdefault(above, _start(levels.get(str(above))))
        counts[depth] = counts.get(depth, _start(level) - 1) + 1
        for below in range(depth + 1, _LEVELS):
            if depth < int(_value(levels.get(str(below)), "lvlRestart") or below):
                counts.pop(below, None)
        return _written(level, levels, counts)

    def _setting(self, paragraph: Any, name: str) -> tuple[str, str]:
        """A value of the paragraph's own or of its styles', and the style that has it."""
        holder, style, parent = paragraph, "", _value(paragraph, "pPr/pStyle")
        for _ in range(_LEVELS):
            if (value := _value(holder, f"pPr/numPr/{name}")) or parent not in self._styles:
                break
            holder, style = self._styles[parent], parent
            parent = _value(holder, "basedOn")
        return value, style

    def _definition(self, own: Any) -> Any:
        definition = self._definitions.get(_value(own, "abstractNumId"))
        if linked := _value(definition, "numStyleLink"):
            return next((d for d in self._definitions.values() if _value(d, "styleLink") == linked), definition)
        return definition


def _written(level: Any, levels: dict[str, Any], counts: dict[int, int]) -> str:
    def number(place: re.Match[str]) -> str:
        depth = int(place[1]) - 1
        style = _value(levels.get(str(depth)), "numFmt")
        if style == "none" or depth not in counts:
            return ""
        return numeral(counts[depth], "1" if level.find("isLgl") is not None else _STYLES.get(style, "1"))

    pattern = _value(level, "lvlText")
    if _value(level, "numFmt") == "bullet":  # only a box or a tick says anything
        font = level.find("rPr/rFonts")
        bullet = from_symbol_font("" if font is None else font.get("ascii", ""), pattern)
        return bullet if bullet in ("☐", "□", "☑", "☒") else ""
    label = _PLACE.sub(number, pattern)
    return label + " " * (bool(label) and not label.endswith(("、", "）", "．")))


def _start(level: Any) -> int:
    return int(_value(level, "start") or 1)


def _by(key: str, root: Any, tag: str) -> dict[str, Any]:
    return {} if root is None else {element.get(key): element for element in root.iter(tag)}


def _value(holder: Any, path: str) -> str:
    element = None if holder is None else holder.find(path)
    return "" if element is None else str(element.get("val", ""))
