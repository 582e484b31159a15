"""发文字号, as GB/T 9704 forms them (机关代字〔年份〕序号), and the numbers of orders and announcements."""

import re
from collections.abc import Iterator

from webclassify.facts.labelled import HAN, Text
from webclassify.facts.model import Number

MAX_REFERENCES = 1000

_TAIL = (
    r"[〔\[［【（(﹝〖<]\s*(?P<year>(?:19|20)\d\d)\s*[〕\]］】）)﹞〗>]\s*(?P<serial>第?\s*\d{1,5}(?:-\d{1,3})?)\s*号"
)
_CODE = rf"[{HAN}][{HAN}A-Z]{{0,13}}(?:[（(][{HAN}]{{1,4}}[)）][{HAN}]{{0,3}})?"
_ORDER_TAIL = (
    r"(?P<form>令|公告|通告)\s*[（(]?(?P<ordinal>(?:(?:19|20)\d\d ?年)?\s*第 ?[\d一二三四五六七八九十百零]{1,5} ?号)"
)
_WHOLE = re.compile(
    rf"(?P<code>{_CODE})\s*{_TAIL}|(?P<body>[{HAN}]{{1,30}}?)\s*{_ORDER_TAIL}|(?P<bare>20\d\d年 ?第\d+号)"
)
_CITED = re.compile(_TAIL)
_CITED_ORDER = re.compile(_ORDER_TAIL)
_AFTER_TITLE = re.compile(r"(?:通知|意见|决定|批复|办法|规定|公告|通告|[函表书])\s*([^《》]{6,30}号[)）]?)$")
_CODE_BEFORE = re.compile(rf"{_CODE}\s?$")
# Running text has no gap before a number, so the code begins after the last word that cannot be part of one.
_LEAD_IN = re.compile(
    "^.*(?:根据|按照|依据|[参遵依对]照|贯彻|落实|执行|[转印下]发(?=..)|废止|[详参]见|关于|符合|文号[为是]?|文件|通知|适用|违反|修订|结合"
    "|[以及与的按据将了对如]|(?<=.)和|^原(?=...))"
)
_REPEAL = re.compile("(?<![不未予])(?:废止|失效|作废)|停止[执施]行|不再[执施]行|不再适用")
_KEPT = re.compile("继续有效|现行有效|保留|修改|修订")
_GROUNDS = re.compile("根据|按照|依据|依照|贯彻|落实|不一致|为准")
_PART = re.compile("第.{1,6}[条款项章]|附件|[中的].{0,20}(?:规定|条款|内容)")
_QUOTED = re.compile("《[^《》]*》")
_LISTED = re.compile(r"\s*(?:[（(]?[\d一二三四五六七八九十]+[.、．)）\t ]|《)|.*\t|.{0,20}号$")


def doc_number(text: str) -> str | None:
    """The number with which the text begins, in its standard form.

    >>> doc_number("国办发[2024] 12号"), doc_number("财政部令 第87号")
    ('国办发〔2024〕12号', '财政部令第87号')
    """
    found = _WHOLE.match(text.strip().lstrip("（("))
    return _standard(found) if found and not _LEAD_IN.match(found["code"] or found["body"] or "") else None


def number_alone(line: str) -> str | None:
    """The number that has a line to itself, as a document's own has, or shares it with 签发人."""
    line = line.partition("签发")[0].strip().strip("（()）")
    return doc_number(line) if line.endswith("号") and _WHOLE.fullmatch(line) else None


def number_in_title(title: str) -> str | None:
    """Before or after the title proper. Inside it, a number is that of the document that it is about."""
    if "号" not in title:
        return None
    if first := number_alone("".join(title.lstrip("【[").partition("号")[:2])):
        return None if title.partition("号")[2].startswith(("文", "的")) else first
    last = _AFTER_TITLE.search(title)
    return number_alone(last[1]) if last and "转发" not in title and "解读" not in title else None


def number_key(number: str) -> str:
    """One spelling for 国令第7号 and 中华人民共和国国务院令第7号, and for 〔2024〕第07号 and 〔2024〕7号."""
    key = re.sub("^国令", "国务院令", number.removeprefix("中华人民共和国"))
    return re.sub(r"〕第?0*(?=\d)", "〕", key)


def references(text: Text, title: str, own: str | None) -> list[Number]:
    """The other documents that the text names by number, each once: as repealed if any passage says so."""
    found: dict[str, Number] = {}
    is_clearing = bool(_REPEAL.search(title) or "清理" in title)
    for _, (number, start, end) in zip(range(MAX_REFERENCES), _cited(text.text), strict=False):
        key = number_key(number)
        if key == number_key(own or ""):
            continue
        repeals = _is_repealed(text.text, start, end) or (is_clearing and _is_listed_as_repealed(text, start, title))
        if repeals or key not in found:
            found[key] = Number("repeals" if repeals else "cites", key, text.fact(key, start, end).passage)
    return list(found.values())


def _standard(found: re.Match[str]) -> str:
    return "".join(
        (f"{found['code']}〔{found['year']}〕{found['serial']}号" if found["code"] else _order(found)).split()
    )


def _order(found: re.Match[str]) -> str:
    return found["bare"] or f"{found['body']}{found['form']}{found['ordinal']}"


def _cited(text: str) -> Iterator[tuple[str, int, int]]:
    if "号" not in text:
        return
    for pattern in (_CITED, _CITED_ORDER):
        for tail in pattern.finditer(text):
            before = _CODE_BEFORE.search(text[max(0, tail.start() - 20) : tail.start()])
            code = _LEAD_IN.sub("", before[0]) if before else ""
            if code.strip() and (number := doc_number(code + tail[0])):
                yield number, tail.start() - len(code), tail.end()


def _is_repealed(text: str, start: int, end: int) -> bool:
    """Its sentence repeals it whole, and does not merely give it as the ground for that."""
    before = re.split("[。；;\n]", text[max(0, start - 400) : start])[-1]
    after = re.split("[。；;\n]", text[end : end + 600], maxsplit=1)[0]
    if not _REPEAL.search(before + after):
        return False
    clause, after = re.split("[，,]", _QUOTED.sub("", before))[-1], _QUOTED.sub("", after)
    if _GROUNDS.search(clause):
        return False
    if said := _REPEAL.search(after):
        between = after[: said.start()]
        return not (_PART.search(between) or _GROUNDS.search(between) or _KEPT.search(between))
    return bool(_REPEAL.search(clause)) and not _PART.match(after.lstrip("）)"))


def _is_listed_as_repealed(text: Text, start: int, title: str) -> bool:
    """In a document that clears others away, the last heading above a list says what becomes of its entries."""
    line = text.line_at(start)
    if not _LISTED.match(line) or _GROUNDS.search(_QUOTED.sub("", line)[:12]) or _KEPT.search(line.rpartition("号")[2]):
        return False
    above = text.text[max(0, start - 30_000) : start].split("\n")[-2::-1]
    for heading in (*(line for line in above if "号" not in line), title):
        repeals, keeps = _REPEAL.search(heading), _KEPT.search(heading)
        if repeals or keeps:
            return not keeps
    return False
