"""Tell two notices on one form from a notice and its repost.

A repost adds and cuts, and its editor may write another headline, but it is about the same party and the same step.
News may be reworded on the way. A notice is not.
"""

import re

from webclassify.dedup.differences import Difference, Stretch, stretches, text_differences
from webclassify.dedup.sketch import Sketch
from webclassify.page.sentences import letters
from webclassify.text import fold

_LONGEST_NAME = 20
_LEAST_FRAME = 4  # letters that must stand around a blank

_NOTICE_TITLE = re.compile(
    "公告|公示|通告|招标|中标|询价|磋商|比选|批复|决定书|通知书|告知书|"
    r"(?:通知|通报|决定|意见|办法|规定|启事|名单|结果|函|表)\W*(?:[(\[【].*)?$|\b(?:notice|tender|invitation)\b"
)
_NOTICE_TEXT = re.compile(
    "项目编号|项目名称|招标人|采购人|投标人|招标文件|采购文件|代理机构|公示期|特此(?:公告|公示|通知|通告)"
)
_EDITORS_LEAD = re.compile(r"^.*[!?](?=.{6})|^(?:[\[【][^\]】]*[\]】]|\w{2,4}[:|丨])+")
_SITE_NAME = re.compile(r"[_|][^_|]*$")
_DECORATION = re.compile(r"附.*|.{0,2}图|图.|全文|原文|视频|转.?|.*[网报]")

_COUNT = r"[\d一二三四五六七八九十]+"
_STEP = re.compile(
    rf"{_COUNT}(?:[次轮批期包]|标段)|\((?:\d|[一二三四五六七八九十]|i+|续)\)$|"
    "重新|重[招发启采]|再次|更正|变更|澄清|补充|补遗|答疑|延期|延长|暂停|恢复|终止|中止|取消|撤销|废标|流标|修订|修正|征求意见|"
    r"\b(?:re-?(?:tender|issue|advertise|bid)|second|third|amend|corrigendum|cancel|exten[ds])"
)
_CALLED_AGAIN = re.compile(
    r"(?:重新|再次|[2-9二三四五][次轮])(?:组织|进行|开展|发布|公开)*(?:招标|采购|公告|询价|磋商|谈判|比选|挂牌|征集)|流标"
)

_ORGANISATION = re.compile(
    "公司|集团|[大中小]学|学[校院]|幼儿园|医院|卫生院|银行|支行|中心|合作社|事务所|委员会|政府|街道|同志|先生|女士|[厂店局村镇乡县区市]"
)
_STANDS_FOR_A_NAME = re.compile("[我本该某]|上述|(?:学?[校院]|公司)$")
# The first letters of jieba's parts of speech.
_NAME_TAGS = ("nr", "ns", "nt")  # a person, a place, an organisation
_WORDING_TAGS = ("c", "d", "p", "r", "t", "u", "v")  # what an editor changes: adverbs, pronouns, times, verbs


def tell_of_different_things(one: Sketch, other: Sketch) -> bool:
    """Whether two texts that are mostly the same concern different parties, or different steps of one matter."""
    ours, theirs = _Side(one), _Side(other)
    differences = list(text_differences(one, other))
    if _headlines_name_others(ours, theirs) or any(_is_other_party(found, ours, theirs) for found in differences):
        return True
    return (ours.is_notice or theirs.is_notice) and (
        _is_other_step(ours, theirs, [found.ours for found in differences])
        or _is_other_step(theirs, ours, [found.theirs for found in differences])
    )


class _Side:
    def __init__(self, sketch: Sketch) -> None:
        self.title = fold(sketch.title).strip()
        bare = _SITE_NAME.sub("", _EDITORS_LEAD.sub("", self.title))
        self.headline = letters(bare) or letters(self.title)
        self.whole = f"{letters(self.title)} {letters(sketch.folded)}"
        self.has_notice_title = bool(_NOTICE_TITLE.search(bare))
        self.is_notice = self.has_notice_title or len(set(_NOTICE_TEXT.findall(sketch.folded))) > 1

    def lacks(self, stretch: Stretch) -> bool:
        return bool(stretch.own) and _findable(stretch) not in self.whole

    def is_headed_by(self, stretch: Stretch) -> bool:
        return bool(stretch.own) and _findable(stretch) in self.headline


def _is_other_party(difference: Difference, ours: _Side, theirs: _Side) -> bool:
    one, other, at_an_end = difference
    is_framed = min(len(one.before + one.after), len(other.before + other.after)) >= _LEAST_FRAME
    in_a_notice = ours.is_notice or theirs.is_notice
    headed = ours.is_headed_by(one) and theirs.lacks(one), theirs.is_headed_by(other) and ours.lacks(other)
    if not (one.own and other.own):  # one name may hold the other: a school, and its branch
        return any(headed) and is_framed and ours.has_notice_title and theirs.has_notice_title
    same_label = bool(one.label) and one.label == other.label and not one.label.startswith("附件")
    # At either end, two sites may each have put something of their own.
    if in_a_notice and (same_label or is_framed or not at_an_end):
        return True
    if all(headed):
        return True
    are_values = same_label and one.before == one.label and len(one.own + one.after) <= _LONGEST_NAME
    is_blank = is_framed or (_stands_alone(one) and _stands_alone(other))
    are_names = is_blank and _is_name(one) and _is_name(other)
    return (are_values or are_names) and theirs.lacks(one) and ours.lacks(other)


def _headlines_name_others(ours: _Side, theirs: _Side) -> bool:
    """One headline is the other with a blank filled otherwise, by words that the other page has nowhere."""
    if ours.headline in theirs.headline or theirs.headline in ours.headline:
        return False
    pairs = list(stretches([ours.headline], [theirs.headline]))
    common = len(ours.headline) - sum(len(one.own) for one, _ in pairs)
    if common < _LEAST_FRAME:
        return False
    on_one_form = ours.has_notice_title and theirs.has_notice_title and len(pairs) <= 2
    for one, other in pairs:
        if not (one.after and other.after):
            continue
        if theirs.lacks(one) and ours.lacks(other) and (on_one_form or (_is_name(one) and _is_name(other))):
            return True
        if on_one_form and len(pairs) == 1 and one.before and (theirs.lacks(one) or ours.lacks(other)):
            return True
    return False


def _is_other_step(ours: _Side, theirs: _Side, added: list[Stretch]) -> bool:
    """Whether ours says that it is a further call, a correction or the like, and theirs does not."""
    remaining = iter(letters(ours.title))
    extends = all(letter in remaining for letter in theirs.headline) and not theirs.title.endswith("...")
    if extends or (ours.has_notice_title and theirs.has_notice_title):
        # Only titles are compared, because a form's small print has all of these words.
        steps = _STEP.findall(re.split(r"[!?](?=.{6})", ours.title)[-1])
        if any(step not in theirs.title for step in steps):
            return True
    if not (clauses := [stretch.before + stretch.own + stretch.after for stretch in added if stretch.own]):
        return False
    if any(call not in theirs.whole for clause in clauses for call in _CALLED_AGAIN.findall(clause)):
        return True
    # Whatever its words: a remark in brackets after the very same title, with more text to go with it.
    remark = re.fullmatch(r"(.*)[(\[【](.+)[)\]】]", ours.title)
    return bool(
        remark
        and letters(remark[1]) == letters(theirs.title)
        and not _DECORATION.fullmatch(remark[2])
        and letters(remark[2]) not in theirs.whole
    )


def _findable(stretch: Stretch) -> str:
    """With its neighbours, if it is too short to be looked for: 东 of 东城区."""
    if len(stretch.own) >= 3:
        return stretch.own
    return stretch.own + stretch.after[:2] if stretch.after else stretch.before[-2:] + stretch.own


def _stands_alone(stretch: Stretch) -> bool:
    """Whether its clause may be just a name, as a salutation or a signature is."""
    clause = stretch.before + stretch.own + stretch.after
    return len(clause) <= 4 or any(found.end() == len(clause) for found in _ORGANISATION.finditer(clause))


def _is_name(stretch: Stretch) -> bool:
    import rjieba

    if len(stretch.own) > _LONGEST_NAME or _STANDS_FOR_A_NAME.match(stretch.own):
        return False
    if len(stretch.own) == 1 and not _ORGANISATION.search(stretch.own + stretch.after[:3]):
        return False  # more likely another spelling
    before, start, tags = stretch.before[-6:], 0, []
    for word, tag in rjieba.tag(before + stretch.own + stretch.after[:6]):
        if len(before) - len(word) < start < len(before + stretch.own):
            tags.append(tag)
        start += len(word)
    if any(tag.startswith(_NAME_TAGS) for tag in tags):
        return True
    is_wording = all(tag.startswith(_WORDING_TAGS) for tag in tags)
    return not is_wording and bool(_ORGANISATION.search(stretch.own + stretch.after[:6]))
