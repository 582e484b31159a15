"""What a pager says, under a list or an article."""

import re
from typing import Literal

from webclassify.page.memo import memoised

Role = Literal["next", "previous", "first", "last", "number", "arrow"]

ARROWS = (">", "›", "＞", "→", "»", ">>")  # the double ones come last, as they may mean the last page
NEXT, PREVIOUS, LAST = "[下后後][一1]?[页頁]", "[上前][一1]?[页頁]", "[尾末][页頁]"
# What only a pager says: how many there are, or that there is a last one.
TOTAL = re.compile(rf"共\s*\d+\s*[条條页頁]|\d\s*/\s*\d+\s*[页頁]|[页頁]次|{LAST}")

_MORE = rf"{NEXT}|加载更多"
_ROLES: dict[Role, str] = {
    "next": rf"{_MORE}|next ?(?:page|posts|entries)?|older(?: \w+)?",
    "previous": rf"{PREVIOUS}|prev(?:ious)?(?: page)?",
    "first": "首[页頁]",
    "last": LAST,
    "number": r"第?\s?[0-9]{1,4}\s?[页頁]?",
}
_LABEL = re.compile(rf"\W*(?:{'|'.join(f'(?P<{role}>{words})' for role, words in _ROLES.items())})\W*", re.IGNORECASE)
_MENTION = re.compile(rf"{_MORE}|{PREVIOUS}|{TOTAL.pattern}|^\W*next\b", re.IGNORECASE)
_FILLING = re.compile(
    r"[\W\d_]|[首上下前后尾末第共每总当一页頁条條次]|记录|信息|数据|显示|[跳转]+[到至]?|确定|最|加载更多"
    r"|page|of|total|go|next|prev(?:ious)?|first|last",
    re.IGNORECASE,
)
_LONGEST_LABEL = 15


@memoised
def pager_role(label: str) -> Role | None:
    """What a link with this text does in a pager, if it is in one."""
    if len(label := label.strip()) > _LONGEST_LABEL:
        return None
    if found := _LABEL.fullmatch(label):
        return next(role for role in _ROLES if found[role])
    return "arrow" if label in ARROWS else None


def page_number(label: str) -> int | None:
    """2 for ``[2]`` or 第2页."""
    return int(re.sub("[^0-9]", "", label)) if pager_role(label) == "number" else None


def mentions_paging(text: str) -> bool:
    return _MENTION.search(text) is not None


def without_pager_words(text: str) -> str:
    return _FILLING.sub("", text)
