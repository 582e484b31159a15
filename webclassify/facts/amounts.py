"""Sums of money, in figures or in the capitals that the rules for bills prescribe (壹佰贰拾万元整)."""

import re
from decimal import Decimal

_DIGITS = {char: n for chars in ("零壹贰叁肆伍陆柒捌玖", "〇一二三四五六七八九") for n, char in enumerate(chars)} | {
    "两": 2
}
_PLACES = {"拾": 10, "佰": 100, "仟": 1000, "十": 10, "百": 100, "千": 1000}
_UNITS = {"亿": 10**8, "千万": 10**7, "百万": 10**6, "万": 10**4, "千": 1000, "": 1}
_DIGIT = f"[{''.join(_DIGITS)}]"
_LEAD = r"(?:[\s:：¥￥(（)）]|人民币|RMB|CNY|[大小]写|[总合共]计|总价|[投标总]*报价|金额|含税价?|约|为|共){0,12}"
_AMOUNT = re.compile(
    rf"{_LEAD}(?:(?P<figures>\d{{1,3}}(?:[,，]\d{{3}}){{1,4}}(?:\.\d{{1,8}})?|\d{{1,13}}(?:\.\d{{1,8}})?)(?![\d.]\d|\d)"
    r"\s*[(（]?(?P<unit>亿|[千百]?万|千(?=元))?(?P<yuan>[元圆])?[)）]?"
    rf"|(?P<words>[{''.join([*_DIGITS, *_PLACES])}][{''.join([*_DIGITS, *_PLACES])}万亿]{{0,30}})[元圆]"
    rf"零?(?:(?P<jiao>{_DIGIT})角)?零?(?:(?P<fen>{_DIGIT})分)?)"
)
_NO_SUM = re.compile(r" ?(?:[/每](?!.?年)|[%折]|以[上下]|[-~～至]\d|[（(]?(?:美元|欧元|港[元币]|日元|英镑))")
_ENDS = re.compile(r"\s*(?:$|[,，;；。(（]|人民币)")
_NOTED_UNIT = re.compile(r"(亿|万|千|)元(?!/)")
_FOREIGN = re.compile("美元|欧元|港[元币]|日元|英镑|%|元/")
_LEAST_WITHOUT_UNIT = 1000  # a bare 80 may be in 元 or in 万元


def amount(text: str, note: str = "") -> float | None:
    """The yuan with which ``text`` begins. ``note`` is its label's, and may give the unit.

    A rate, a price per unit and a sum in another currency are none.

    >>> amount("￥37.5万元（人民币）"), amount("12.5", "（万元）"), amount("人民币壹万零伍佰元伍角"), amount("85元/吨")
    (375000.0, 125000.0, 10500.5, None)
    """
    if not (found := _AMOUNT.match(text)) or _NO_SUM.match(text, found.end()):
        return None
    if found["words"]:
        cents = 10 * _DIGITS.get(found["jiao"], 0) + _DIGITS.get(found["fen"], 0)
        return float(in_words(found["words"]) + Decimal(cents) / 100) or None
    number, unit = Decimal(re.sub("[,，]", "", found["figures"])), found["unit"] or ""
    if not unit and not found["yuan"]:
        noted = _NOTED_UNIT.search(note)
        if _FOREIGN.search(note) or not _ENDS.match(text, found.end()):
            return None
        if not noted and not _LEAST_WITHOUT_UNIT <= number < 10**10:
            return None
        unit = noted[1] if noted else ""
    return float(round(number * _UNITS[unit], 2)) or None


def in_words(words: str) -> int:
    for unit in ("亿", "万"):
        if unit in words:
            high, _, low = words.rpartition(unit)
            return in_words(high) * _UNITS[unit] + in_words(low)
    total = digit = 0
    for char in words:
        if char in _PLACES:
            total, digit = total + (digit or 1) * _PLACES[char], 0
        else:
            digit = _DIGITS[char]
    return total + digit
