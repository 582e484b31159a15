"""What a page is, by the names that the rules give to each kind of notice and document."""

import re

from webclassify.facts.model import Kind

_NOTICE = "(?:公告|公示|通知书?|通告|信息|文件|[书函表])"
_METHOD = "招标|采购|磋商|谈判|询[比价]|比[选价]|竞[价争谈]|议价|单一来源|资格预审|邀标|招租|竞买"
_TRADE = re.compile(f"{_METHOD}|中标|成交|中选|投标|标段|开标|评标|[废流]标")
_CORRECTION = re.compile(
    rf"(?:更正|变更|澄清|补遗|答疑|延期|补充|修改|暂停)[^，。的]{{0,6}}?{_NOTICE}|(?:更正|变更|澄清|补遗|答疑|延期)[\]】)）]?$"
)
_ENDED = re.compile(
    rf"(?:[废流]标|终止|中止|失败|异常|合同|验收|意向)(?:结果)?[)）]?(?:{_NOTICE}|公开)|[废流]标$|采购意向"
)
_AWARD = re.compile(
    rf"(?:中标|成交|中选|候选人|结果)[^，。]{{0,8}}?{_NOTICE}|(?:中标|成交|评标|中选|采购|招标)[)）]?(?:结果|候选人)"
)
_TENDER = re.compile(
    rf"(?:{_METHOD})[^，。]{{0,10}}?(?:{_NOTICE}|邀请)|投标邀请|(?:供应商|服务商|代理机构).{{0,8}}(?:公告|邀请)"
)
# The fifteen kinds of 党政机关公文处理工作条例, and the names of rules and plans.
_DOCUMENT = re.compile(
    r"(?:(?:关于|印发|转发).*(?:决议|决定|公报|公告|通告|意见|通知|通报|报告|请示|批复|议案|函|纪要|答复|解释)"
    r"|办法|规定|条例|细则|规则|规程|准则|章程|纲要|(?:实施|工作|行动)方案|(?:实施|指导|若干)意见|若干措施|通告|通知|[院部府席]令|决定书|国.{1,14}法)"
    r"》?(?:\s*[（(][^()（）]{1,30}[)）]|\s*\S{2,20}号)*$"
)
_ON_RULES = re.compile(
    "印发|转发|办法|条例|细则|规定|意见|批复|(?:关于|进一步)(?:做好|加强|规范|开展|促进|推进|完善|调整)"
)
_REPORT = re.compile("解读|答记者问|图解|一图|读懂|问答|(?:出台|发布|公布|印发|审议|通过|学习|宣贯)了?《[^《》]*》$")
_NEWS_OPENING = re.compile(r"近日|日前|本[网报站]讯|记者|新华社|.{0,12}[讯电][\s（(]")
_FORM = re.compile("(?:项目|招标|采购)编号|采购人|招标人|采购单位|代理机构|预算金额|最高限价|投标人|供应商|中标人|报价")
_FIELDS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("correction", re.compile("更正事项|更正内容|原公告的|变更内容")),
    (
        "award",
        re.compile(
            r"(?:中标|成交)[（(]?(?:成交)?[)）]?(?:信息|金额|供应商名称|价)\s*[:：\t\n（(]|第一(?:中标|成交)候选人"
        ),
    ),
    ("tender", re.compile("(?:获取|领取)(?:招标|采购|磋商|谈判)文件|文件的?(?:获取|递交|提交)|(?:投标|报价|递交)截止")),
)
_ARTICLES = re.compile(r"^第一条.*\n(?:.*\n){0,20}?第二条", re.MULTILINE)
_HEAD = 3000
_HEAD_LINES = 3


def kind_of(title: str, text: str, *, has_number: bool) -> tuple[Kind, bool]:
    """The kind, and whether the page is about one procurement, as a notice that ends one is too."""
    named = _named(title)
    is_on_rules = bool(_DOCUMENT.search(title) and _ON_RULES.search(title)) and "项目" not in title[-16:]
    if (named or len(text) > 50) and not is_on_rules:
        fields = len(set(_FORM.findall(text, 0, _HEAD)))
        if named and (fields > 1 or _TRADE.search(f"{title} {text[:_HEAD]}" if fields else title)):
            return named, True
        if fields > 2 and not has_number:
            head = (_named(line) for line in text[:300].split("\n")[:_HEAD_LINES] if len(line) < 80)
            by_fields = (kind for kind, pattern in _FIELDS if pattern.search(text))
            if kind := next(filter(None, head), None) or next(by_fields, None):
                return kind, True
    if _REPORT.search(title) and not (has_number and "解读" not in title):
        return "other", False
    is_document = has_number or (
        (_DOCUMENT.search(title) or _ARTICLES.search(text, 0, _HEAD)) and not _NEWS_OPENING.match(text)
    )
    return "policy" if is_document else "other", False


def _named(title: str) -> Kind | None:
    if _CORRECTION.search(title):
        return "correction"
    if _ENDED.search(title):
        return "other"
    return "award" if _AWARD.search(title) else "tender" if _TENDER.search(title) else None
