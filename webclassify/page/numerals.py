"""Numbers as a list counts its items, and as an exponent is written."""

import re
from collections.abc import Mapping

_RAISED = str.maketrans("0123456789+-−()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾ⁿ")
_EXPONENT = re.compile(r"\s*(?:[-+−]?[0-9]+|n)\s*")
_SERIES = {
    "①": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "⑴": "⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇",
    "⒈": "⒈⒉⒊⒋⒌⒍⒎⒏⒐⒑⒒⒓⒔⒕⒖⒗⒘⒙⒚⒛",
    "㈠": "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
    "甲": "甲乙丙丁戊己庚辛壬癸",
    "子": "子丑寅卯辰巳午未申酉戌亥",
}
_CHINESE = {
    "一": ("零一二三四五六七八九", ("千", "百", "十", "")),
    "壹": ("零壹贰叁肆伍陆柒捌玖", ("仟", "佰", "拾", "")),
}
_LIST_STYLE = re.compile(r"list-style(?:-type)?\s*:\s*([\w-]+)")
_FIRST_BY_STYLE = {
    **{"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"},
    **{"lower-roman": "i", "upper-roman": "I", "decimal-leading-zero": "01", "cjk-heavenly-stem": "甲"},
    **dict.fromkeys(("cjk-ideographic", "simp-chinese-informal", "trad-chinese-informal"), "一"),
    **dict.fromkeys(("none", "disc", "circle", "square"), ""),
}
_UNNUMBERED = re.compile(r"unstyled|inline|crumb|hljs|dp-|linenums|code", re.IGNORECASE)
_POWER = re.compile(r"(?!st$|nd$|rd$|th$)[-+−]?[a-zA-Z\d][a-zA-Z\d.+/−-]{0,8}")
_ROMAN_DIGITS = ("", "a", "aa", "aaa", "ab", "b", "ba", "baa", "baaa", "ac")  # of a place's one, five and ten
_ROMAN_PLACES = ("m??", "cdm", "xlc", "ivx")


def numeral(number: int, first: str = "1") -> str:
    """The number in the series that begins with ``first``, or in digits where that series has none.

    >>> numeral(12, "一"), numeral(4, "I"), numeral(2, "a")
    ('十二', 'IV', 'b')
    """
    if not 0 < number < 4000:
        return str(number)
    digits = [int(digit) for digit in f"{number:04}"]
    if first in _CHINESE:
        names, units = _CHINESE[first]
        text = "".join(names[digit] + unit * bool(digit) for digit, unit in zip(digits, units, strict=True))
        text = re.sub("零+", "零", text).strip("零")
        return text[1:] if text.startswith("一十") else text
    if first in ("i", "I"):
        places = zip(digits, _ROMAN_PLACES, strict=True)
        text = "".join(_ROMAN_DIGITS[digit].translate(str.maketrans("abc", place)) for digit, place in places)
        return text.upper() if first == "I" else text
    if first in ("a", "A"):
        return chr(ord(first) + (number - 1) % 26) * ((number + 25) // 26)
    return _SERIES.get(first, "")[number - 1 : number] or str(number).zfill(len(first))


class ListCounter:
    """The numbers that a browser shows before the items of an <ol>."""

    def __init__(self, attributes: Mapping[str, str | None]) -> None:
        self._step = -1 if "reversed" in attributes else 1
        self._next = _whole(attributes.get("start"), 1)
        is_numbered = not _UNNUMBERED.search(attributes.get("class") or "") and (
            self._step > 0 or "start" in attributes
        )
        self._first = _first_of(attributes, "1") if is_numbered else ""

    def next(self, attributes: Mapping[str, str | None]) -> str:
        """For the next <li>, with its punctuation. Empty if it shows none."""
        number = _whole(attributes.get("value"), self._next)
        self._next = number + self._step
        first = self._first and _first_of(attributes, self._first)
        return first and numeral(number, first) + (". " if first.isascii() else "、")


def _first_of(attributes: Mapping[str, str | None], otherwise: str) -> str:
    style, kind = _LIST_STYLE.search(attributes.get("style") or ""), attributes.get("type")
    return _FIRST_BY_STYLE.get(style[1] if style else "", kind if kind in ("a", "A", "i", "I") else otherwise)


def _whole(text: str | None, otherwise: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 9 else otherwise


def exponent(text: str, base: str) -> str | None:
    """A superscript as it is written after ``base``, or None if it may simply follow it."""
    if (digits := raised(text)) != text:
        return digits
    return f"^({text.strip()})" if base[-1:].isdigit() and _POWER.fullmatch(text.strip()) else None


def raised(text: str) -> str:
    """A superscript that is a number, in raised digits: 10⁶ must not read as 106. Any other stays as it is."""
    return text.translate(_RAISED) if _EXPONENT.fullmatch(text) else text
