"""Numbers as a list counts its items, and as an exponent is written."""

import re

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


def raised(text: str) -> str:
    """A superscript that is a number, in raised digits: 10⁶ must not read as 106. Any other stays as it is."""
    return text.translate(_RAISED) if _EXPONENT.fullmatch(text) else text
