"""A procurement's number, purchaser, budget, winner and award.

The labels are those of the Ministry of Finance's forms for notices (财办库〔2020〕50号) and of the standard tender
documents for works, with the words that buyers outside those rules use instead.
"""

import re
import unicodedata
from collections.abc import Iterator

from webclassify.facts.amounts import amount
from webclassify.facts.bodies import body_name, firm_name, stated_name
from webclassify.facts.labelled import HAN, Hit, Text, is_heading, label
from webclassify.facts.model import Fact

_ROW_CELLS = 40
_PRICE_REACH = 600  # characters from a winner to its price

_PROJECT = label(r"项目编号|(?:招标|采购|磋商|谈判|询价|比选|竞价|交易)(?:文件|公告|执行)?编号|项目号|招标号")
_PROJECT_ELSE = label("项目编码|标段(?:[（(]包[)）])?编号|工程编号|项目代码")
_CODE = re.compile(
    rf"[A-Za-z\d{HAN}\[【〔](?:[A-Za-z\d{HAN}\[\]【】〔〕_/.#+—–-]|[（(][A-Za-z\d{HAN}-]{{1,8}}[)）]){{3,60}}"
)
_AFTER_CODE = re.compile(r"(?:[（(](?:招标|采购)文件.*|(?:采购)?项目名称.*|[二三]$|[./—–-]+$)")
_CODE_IN_TITLE = re.compile(r"[（(\[【]([A-Z][A-Z\d-]{2,}\d{3}[A-Z\d-]*)[)）\]】]")
_CALL = re.compile(
    r"[-(]?(?:第?[二三四五2-5]次|重新?招?标?|(?:第?[\d一二三四五]+|[A-Z])(?:包|标段)|包\d+)(?:招标|采购)?\)?$"
)

_BUYER = "采购人|招标人|采购单位|招标单位|比选人|询价人|询价单位|采购方|招标方"
_PURCHASER = label(rf"(?:{_BUYER})(?:信息)?(?:[:：]?\s*(?:单位)?[名全]称)?")
_OWNER = label("(?:建设单位|项目业主|业主单位|发包人|项目单位|采购部门)(?:名称)?")
_ENTRUSTED = re.compile(r"受\s*([^，。\s]{3,40}?)\s*的?委托")

_BUDGET = label(r"预算(?:总?金额|总[额价]|资金|经费|控制价|价)?(?:[合总共]计)?")
_LOT = re.compile(
    r"(?:包|标段|标项|分标)[号]?\s*[\d一二三四五六七八九十A-Z]|[\d一二三四五六七八九十A-Z]\s*(?:包|标段)|合同包$|采购包$|单[价项]"
)
_OLD_AND_NEW = re.compile(
    r"(?:原为|由|从)?(?P<old>[^。\t\n]{0,30}?)[,，]?\s*(?:现?(?:更正|变更|修改|调整|更改|改)为|\t)(?P<new>[^\t\n]{1,40})"
)

_WON = r"(?:中标|成交|中选)\s?(?:[（(](?:成交|中标)[)）]|/?成交)?"
_WINNER = label(rf"{_WON}(?:供应商|单位|人|公司|企业|服务商|商)(?:信息)?(?:[:：]?\s*(?:单位|供应商)?[名全]称)?")
_RANKED_FIRST = label(
    rf"第[一1](?:{_WON})?(?:候选|排序)(?:人|供应商|单位)(?:单位)?(?:名称)?|候选(?:人|供应商)(?:[1一]|第一名?)(?:单位)?(?:名称)?|第[一1]名|排名第一的?"
)
_SUPPLIER = label("(?:供应商|候选人|投标人|投标单位|候选单位)(?:名称|全称)")
_CHOSEN = re.compile(
    rf"(?:确定|推荐(?!的)|确认|由)(?:排名)?(?:第.[名的]?(?:{_WON})?(?:候选人)?)?[:：\s]*([^，。\s:：]{{4,40}}?)\s*作?为(?:[本该]项目的?)?(?:第一)?{_WON}"
)
_PRICE_WORDS = rf"{_WON}总?(?:金额|价格?|报价)|(?:投标|响应|最终|最后)总?(?:报价|价格?)|总?报价"
_PRICE = label(_PRICE_WORDS)
_PRICE_HEADING = re.compile(rf"(?:{_PRICE_WORDS}|^总?金额|^总价)")
_NOW = re.compile("(?:更正|变更)(?:为|后)(?!内容\t)")
_RUNNER_UP = re.compile("第[二2](?:名|.{0,6}候选)|候选人[二2]")
_RANK = re.compile("排名|名次|排序")
_REPLACED = re.compile("原(?!因)[^，。]{0,4}$|[未非]$|第[二三2-9].{0,3}$")


def project_numbers(text: Text, title: str) -> list[Fact]:
    """The procurement's number first, and then the others that it goes by."""
    found = [*text.values(_PROJECT, _code), *Text(title).values(_PROJECT, _code)]
    found += [Fact(code, title) for code in _CODE_IN_TITLE.findall(title)]
    return found or list(text.values(_PROJECT_ELSE, _code))


def project_key(number: str) -> str:
    """The spelling in which numbers are compared, without the mark of a second call or a lot.

    >>> project_key("zb—2024【03】（二次）")
    'ZB-2024[03]'
    """
    key = "".join(unicodedata.normalize("NFKC", number).upper().split())
    return _CALL.sub("", key.translate(str.maketrans("【〔】〕—–_", "[[]]---")))


def _code(text: str) -> str | None:
    found = _CODE.match(text.strip())
    code = _AFTER_CODE.sub("", found[0]) if found else ""
    code = re.sub(rf"(?<=[\dA-Za-z号])[{HAN}]{{5,}}.*", "", code)
    return (
        code if sum(map(str.isdigit, code)) > 1 and len(code) > 3 and not re.search("[年月]\\d+[月日]", code) else None
    )


def purchaser(text: Text) -> Fact | None:
    named = text.first(_PURCHASER, body_name) or text.first(_OWNER, body_name)
    for hit in () if named else text.hits(_PURCHASER):
        if ("：" in hit.joint or "称" in hit.label) and (name := stated_name(hit.rest)):
            return text.fact(name, hit.start, hit.end + len(name))
    if not named and (found := _ENTRUSTED.search(text.text)) and (name := body_name(found[1])):
        return text.fact(name, *found.span())
    return named


def budgets(text: Text) -> Iterator[Fact]:
    """The sums that are given for the whole project. That of a lot is one only if there is no other lot."""
    lots: list[Fact] = []
    for hit in text.hits(_BUDGET):
        below = [(start, cell) for start, cell in text.column(hit) if amount(cell, hit.note)]
        sums = [
            text.fact(yuan, hit.start, start + len(cell))
            for start, cell in below or [(hit.end, _with_unit(text, hit))]
            if (yuan := amount(cell, hit.note))
        ]
        if below and len(sums) > 1 and re.search("[合总]计", text.line_at(below[-1][0])):
            yield sums[-1]
        elif below or (_LOT.search(hit.before) and "总" not in hit.before[-3:] + hit.label):
            lots += sums
        else:
            yield from sums
    if len(lots) == 1:
        yield lots[0]


def corrected_budget(text: Text) -> Fact | None:
    """The new sum follows the old: in the same sentence or row, or under the label's second use."""
    for hit in text.hits(_BUDGET):
        said = _OLD_AND_NEW.match(text.text, hit.end)
        if said and not _LOT.search(hit.before) and (new := amount(said["new"], hit.note)):
            return text.fact(new, hit.start, said.end())._replace(was=amount(said["old"], hit.note))
    sums = list(budgets(text))
    changed = next((fact for fact in sums if fact.value != sums[0].value), None)
    return changed._replace(was=sums[0].value) if changed else next(iter(sums), None)


def _with_unit(text: Text, hit: Hit) -> str:
    """Markup may leave a number's unit on the next line."""
    following = text.text[hit.end + len(hit.rest) :][:8].strip()
    return hit.rest + following if re.match("[（(]?万?元", following) else hit.rest


def outcome(text: Text, *, is_corrected: bool) -> tuple[Fact | None, Fact | None]:
    """The first winner, and that winner's amount. In a correction, those that stand after it."""
    if (
        is_corrected
        and (turn := _NOW.search(text.text))
        and any(now := outcome(Text(text.text[turn.end() :]), is_corrected=False))
    ):
        return now
    winners = [found for pattern in (_WINNER, _RANKED_FIRST) if (found := _winner(text, pattern))]
    winner = min(winners, key=lambda found: found[1]) if winners else _winner(text, _SUPPLIER)
    if not winner and (said := _CHOSEN.search(text.text)) and (name := body_name(said[1])):
        winner = name, said.start(1), said.start()
    if not winner:
        return None, _labelled_price(text, 0, len(text.text), won_only=True)
    name, place, labelled_at = winner
    rival = _RUNNER_UP.search(text.text, place, place + _PRICE_REACH)
    price = (
        _price_in_row(text, place, labelled_at)
        or _labelled_price(text, place, rival.start() if rival else place + _PRICE_REACH)
        or _labelled_price(text, 0, len(text.text), won_only=True)
    )
    return text.fact(name, labelled_at, place + len(name)), price


def _winner(text: Text, pattern: re.Pattern[str]) -> tuple[str, int, int] | None:
    """The name, its place and that of its label."""
    for hit in text.hits(pattern):
        if not hit.joint or _REPLACED.search(hit.before):
            continue
        below = _ranked(text, hit, text.column(hit))
        for start, cell in below[:1] or [(hit.end, hit.rest)]:
            if name := body_name(cell) if "\t" in text.line_at(start) or not below else firm_name(cell):
                return name, start, hit.start
        for start, cell in text.cells(hit.end, _ROW_CELLS) if (hit.is_cell and is_heading(hit.rest)) or below else ():
            if re.match("[一二三四五六七八九十]、|.*(?:代理|采购人|招标人)", cell):
                break
            if name := firm_name(cell):
                return name, start, hit.start
    return None


def _ranked(text: Text, hit: Hit, column: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """A table of all bidders need not begin with the best."""
    heads = text.line_at(hit.start).split("\t")
    for place in (place for place, head in enumerate(heads) if _RANK.search(head)):
        for start, cell in column:
            if re.fullmatch("第?[1一]名?", "".join(text.line_at(start).split("\t")[place : place + 1])):
                return [(start, cell)]
    return column


def _price_in_row(text: Text, place: int, labelled_at: int) -> Fact | None:
    """In a table, the price lies as far from the winner as its heading does from the winner's."""
    start = text.text.rfind("\n", 0, max(0, labelled_at - 200)) + 1
    cells = text.cells(start, 4 * _ROW_CELLS)
    at, head = (sum(begins <= where for begins, _ in cells) - 1 for where in (place, labelled_at))
    for price in (n for n in range(max(0, head - 14), at) if is_heading(cells[n][1])):
        heading, unit = cells[price][1], cells[price + 1][1]
        if not _PRICE_HEADING.search(heading):
            continue
        note = heading + (unit if unit[:1] in "(（" else "")
        near = [at + price - head] if at - head > 1 else []
        near += [n for n in range(at + 1, at + 6) if n < len(cells) and ("元" in cells[n][1] or "元" in note)]
        for n in near:
            if 0 <= n < len(cells) and (yuan := amount(cells[n][1], note)):
                return text.fact(yuan, cells[price][0], cells[n][0] + len(cells[n][1]))
    return None


def _labelled_price(text: Text, start: int, end: int, *, won_only: bool = False) -> Fact | None:
    for hit in text.hits(_PRICE):
        if not start <= hit.start < end or _REPLACED.search(hit.before) or (won_only and hit.label[0] not in "中成"):
            continue
        for place, cell in text.column(hit)[:1] or [(hit.end, _with_unit(text, hit))]:
            if (hit.joint or "元" in cell[:20]) and "以" not in hit.before[-2:] and (yuan := amount(cell, hit.note)):
                return text.fact(yuan, hit.start, place + len(cell))
    return None
