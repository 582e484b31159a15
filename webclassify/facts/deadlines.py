"""The last moment for handing in a bid or an application, which is not that for getting documents or objecting."""

import re
from collections.abc import Iterator
from datetime import datetime

from webclassify.facts.labelled import Text
from webclassify.facts.model import Fact
from webclassify.facts.moments import Moment, moments

_HAND_IN = "(?:提交|递交|送达|上传|接收|送交|报送)"
_BID = "(?:投标|响应|报价|应答|申请|参选|比选|磋商|谈判|竞价|标书)"
_CLOSES = "截[止至](?:时间|日期)?"
_PAPERS = "(?:文件|材料|资料|书|单)"
# In order of trust. Bids are opened at the moment that they are due (招标投标法, article 34).
_BID_LABELS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"{_PAPERS}的?{_HAND_IN}?的?{_CLOSES}|{_BID}的?{_CLOSES}|{_HAND_IN}的?{_CLOSES}|截标时间",
        rf"{_PAPERS}的?{_HAND_IN}(?:时间|(?=[:：]?\n))|{_HAND_IN}(?:{_BID}{_PAPERS}?的?)?时间|(?:报价|竞价|投标)(?:结束)?时间",
        "(?:开标|开启|磋商|谈判)(?:时间|日期)",
        f"报名{_CLOSES}|{_CLOSES}",
    )
)
_APPLY = "(?:申报|申请|报名|报送|提交|推荐|征集|受理|反馈|投稿|填报)"
_APPLICATION_LABEL = re.compile(rf"{_APPLY}(?:材料|意见)?的?(?:{_CLOSES}|时间|期限)|截止(?:时间|日期)")
_CALL = re.compile("申报|申请|报名|推荐|征集|征求|遴选|评选|招聘|招募|选拔|征文|征稿")
_BY = re.compile(r"(?:[于在]|截[止至]到?)\s*(?=\d|二)")
_BEFORE = r"\s*(?:[（(][^()（）]{1,12}[)）])?\s*[之以]?前[^。；;\n]{0,60}?"
_THEN_BID = re.compile(rf"{_BEFORE}(?:{_HAND_IN}|[送寄交发]至|密封)")
_THEN_APPLY = re.compile(rf"{_BEFORE}(?:{_APPLY}|{_HAND_IN}|[送寄交发报][至到送我]|上报|函告)")
_OTHER_MATTER = re.compile("获取|领取|购买|发售|下载|保证金|异议|质疑|答疑|提问|澄清|公示|踏勘|解密|样品|缴[纳费]|投诉")
_BETWEEN = re.compile(
    r"(?:[\s:：、，,/]|[为是至于到自从和及与即均]|[（(][^()（）]{0,20}[)）]|截止|开标|开启|时间|地点|日期|北京|\d[.、](?!\d))*"
)
_CHANGED_TO = re.compile(
    r"(?:更正|变更|修改|调整|更改|延[期长迟后]|推迟|顺延|提前|改)后?(?:内容)?[为至到:：]|现为|现[:：]|更正后"
)
_REACH = 70


def due_at(deadline: str) -> datetime:
    """A deadline is in China's time, and a day without a time lasts to its end."""
    return datetime.fromisoformat(f"{deadline if 'T' in deadline else f'{deadline}T23:59'}+08:00")


def bid_deadline(text: Text, written_on: str | None) -> Fact | None:
    stated, headed, *weaker = _BID_LABELS
    candidates = (
        _labelled(text, stated, written_on),
        _in_sentences(text, _THEN_BID, written_on),
        _labelled(text, headed, written_on),
        *(_labelled(text, pattern, written_on) for pattern in weaker),
    )
    return next((fact for facts in candidates for fact in facts), None)


def application_deadline(text: Text, title: str, written_on: str | None) -> Fact | None:
    """Only of a document that calls for something: any other has dates by which work is to be reported."""
    if not _CALL.search(title):
        return None
    stated = _labelled(text, _APPLICATION_LABEL, written_on, periods_only="时间")
    return next(stated, None) or next(_in_sentences(text, _THEN_APPLY, written_on), None)


def corrected_deadline(text: Text, written_on: str | None) -> Fact | None:
    """A correction gives the old moment and then the new: in one sentence, in two passages, or in two columns."""
    for pattern in _BID_LABELS[:3]:
        found: list[tuple[int, Moment]] = []
        for hit in _about_bids(text, pattern):
            end = hit.end()
            for moment in moments(text.text, end, end + 3 * _REACH, written_on):
                gap = text.text[end : moment.start]
                is_next = _BETWEEN.fullmatch(gap) or (len(gap) < _REACH and (_CHANGED_TO.search(gap) or "原" in gap))
                if not (is_next or gap.strip() in ("由", "从")) or _OTHER_MATTER.search(gap) or "更正日期" in gap:
                    break
                found.append((hit.start(), moment))
                end = moment.end
        if not found:
            continue
        (begins, old), (start, new) = (
            found[0],
            next((one for one in found if one[1].value != found[0][1].value), found[0]),
        )
        if new.value != old.value:
            return text.fact(new.value, start, new.end)._replace(was=old.value)
        is_old = "原" in text.text[max(0, begins - 12) : old.start].rpartition("\n")[2]
        if not is_old or _CHANGED_TO.search(text.text, begins, old.start):
            return text.fact(old.value, begins, old.end)
    return next(_in_sentences(text, _THEN_BID, written_on), None)


def _about_bids(text: Text, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    for found in pattern.finditer(text.text):
        clause = re.split("[，。；;、\n\t]", text.text[max(0, found.start() - 14) : found.end()])[-1]
        if not _OTHER_MATTER.search(clause):
            yield found


def _labelled(text: Text, pattern: re.Pattern[str], written_on: str | None, periods_only: str = "\0") -> Iterator[Fact]:
    """``periods_only``: a label that ends so, and does not say 截止, names a deadline only as the end of a period."""
    for found in _about_bids(text, pattern):
        gap = _BETWEEN.match(text.text, found.end(), found.end() + _REACH)
        assert gap
        for moment in moments(text.text, found.end(), gap.end() + 1, written_on):
            said = text.text[moment.start : moment.end + 2]
            is_open = (
                found[0].endswith(periods_only) and "截" not in found[0] and not re.search("[至到前—~～]|日-", said)
            )
            if not is_open:
                yield text.fact(moment.value, found.start(), moment.end)
            break


def _in_sentences(text: Text, then: re.Pattern[str], written_on: str | None) -> Iterator[Fact]:
    """请于3月5日前提交…"""
    for found in _BY.finditer(text.text):
        for moment in moments(text.text, found.end(), found.end() + 1, written_on):
            if (said := then.match(text.text, moment.end)) and not _OTHER_MATTER.search(
                text.text[moment.end : said.end() + 8].partition("。")[0]
            ):
                yield text.fact(moment.value, found.start(), said.end())
