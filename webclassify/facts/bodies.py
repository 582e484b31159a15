"""The names of public bodies and firms."""

import re

from webclassify.facts.labelled import HAN, is_heading

_FIRM = (
    "公司|事务所|集团|研究[院所]|设计院|合作社|出版社|[商书药]店|商行|[经营销][营业售]部|工作室|厂"
    "|大学|学院|医院|银行|[分支]行"
)
_PUBLIC = (
    "政府|国务院|委员会|常委会|办公[厅室]|[部委厅局署院办处司科所站馆校园社会队团室台行库场狱关厂店]|中心|中央|[小中大]学|小组"
    "|[总工妇残侨文]联|科协|街道|机关|基地|分校|本级|党组|党校|支部|总支|海事|[一二三四五六七八九十]中"
)
_ASIDE = r"(?:[（(][^()（）]{1,20}[)）])?"
_NAME = rf"[{HAN}A-Za-z][{HAN}A-Za-z\d()（）·“”&-]{{0,48}}"
_FIRM_NAME = re.compile(rf"{_NAME}(?:{_FIRM}){_ASIDE}")
_BODY_NAME = re.compile(rf"(?:{_NAME})?(?:{_FIRM}|{_PUBLIC}){_ASIDE}")
_ANY_NAME = re.compile(rf"{_NAME}")
_SEAL = re.compile(r"[（(][^()（）]{0,6}(?:章|印|签字|以下简称[^()（）]*|联合体[^()（）]*|牵头[^()（）]*)[)）]|&\w+;")
_NAME_LABEL = re.compile(r"^(?:(?:单位)?[名全]称|牵头[人方]|联合体牵头[人方])\s*[:：]\s*")
_AFTER_NAME = re.compile(r"[\s,，;；。、:：/]|(?:联系|办公|单位)?地址|联系[人电方]|统一社会|[（(](?![^()（）]*[)）])")
_NO_NAME = re.compile(
    r"详见|见附|名称|盖章|[应须将]在|应当|不得|本项目|本次|[的或]|以下|根据|按照|[投招中]标人|采购人|供应商|候选人|代理机构|联系|负责|某某$"
    r"|^(?:我|各|本[单公校院]|该|无$|以上|全部|所有|指|否$|是$|[Xx]{2})"
)
_FIRST_OF_JOINT = re.compile(
    r"(.{2,}?(?:办公厅|办公室|综合司|[^干总全本支]部|委员会|总局|[^办]厅|局))(?=[^\s]{2,}(?:[部厅局委]|委员会)$)"
)
_PART_OF_BODY = re.compile("办公|机关|直属|.{0,8}(?:分局|[监管]管?理?局|委员会$)")


def stated_name(text: str) -> str | None:
    """The name with which a label's value begins: the first, if there are several."""
    name = _AFTER_NAME.split(_SEAL.sub("", _NAME_LABEL.sub("", text.strip())), maxsplit=1)[0]
    if len(name) < 3 or _NO_NAME.search(name) or not _ANY_NAME.fullmatch(name):
        return None
    return name if _BODY_NAME.fullmatch(name) or (len(name) > 5 and not is_heading(name)) else None


def body_name(text: str) -> str | None:
    """The same, if it also ends as the name of a body or a firm does."""
    name = stated_name(text)
    return name if name and _BODY_NAME.fullmatch(name) else None


def firm_name(text: str) -> str | None:
    name = stated_name(text)
    return name if name and _FIRM_NAME.fullmatch(name) else None


def first_issuer(text: str) -> str | None:
    """The first of the bodies that sign a document, which may follow each other without a gap."""
    name = body_name(re.sub(r"等.{0,4}(?:部门|部委|单位)$", "", text))
    if name and name.startswith("中共中央国务院"):
        return "中共中央"
    joint = _FIRST_OF_JOINT.match(name or "")
    if name and joint and not _PART_OF_BODY.match(name, joint.end()) and _is_of_same_rank(joint[1], name):
        return joint[1]
    return name


def _is_of_same_rank(first: str, whole: str) -> bool:
    """教育部高等教育司 is one body, and so is 财政部税务局; 财政部教育部 are two."""
    return first[-1] == whole[-1] or first.endswith(("办公厅", "办公室", "综合司"))
