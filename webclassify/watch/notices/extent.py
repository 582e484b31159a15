"""Whether a list goes on, by what its pager or its data says, where no next page could be found or read."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import islice, takewhile
from typing import Any

from webclassify.page.pager_words import page_number, pager_role
from webclassify.templates.document import Element
from webclassify.watch.notices.controls import current_number, label_of
from webclassify.watch.notices.detection import SAYS_EMPTY, FoundList
from webclassify.watch.notices.model import Reply

_POSITION = re.compile(r"(?<![\d/-])([0-9]{1,6}) ?[页頁]? ?/ ?共? ?([0-9]{1,6})(?![\d/]| ?[条條])")
_PAGES = re.compile(r"共有? ?([0-9]{1,6}) ?[页頁]")
_ROWS = re.compile(r"共有? ?([0-9]{1,9}) ?(?:[条條篇项]|记录)")
_TOTAL = re.compile(
    r'(?:"(?:total_?(?:count|num|records?|rows?|elements|size)?|(?:records?|rows?|all)_?count|records?_?total)"\s*:\s*"?'
    r"|<totalrecord>\s*)([0-9]{1,9})",
    re.IGNORECASE,
)
_STATUS = re.compile(
    r"(?:is_?)?(?:success|ok)|(?:err(?:or)?|ret|result|status)?_?code|status|state|ret|errno|flag", re.I
)
_SAYS_END = re.compile(rf"{SAYS_EMPTY.pattern}|没有更多|没有数据|最后一页|超出|no more|no data|out of range", re.I)
_SAYS_ERROR = re.compile(r"繁忙|错误|异常|失败|出错|稍[后候]|频繁|登录|验证|维护|拦截|error|exception|denied", re.I)


def shows_more(reply: Reply, found: FoundList) -> bool:
    """Whether the list's pager offers a page after this one."""
    return _goes_on(reply, found) is True


def says_end(reply: Reply, found: FoundList) -> bool:
    return _goes_on(reply, found) is False


def _goes_on(reply: Reply, found: FoundList) -> bool | None:
    blocks = _blocks(found.pagers, found)
    text = " ".join(" ".join(" ".join(islice(block.itertext(), 200)) for block in blocks).split())
    total = int(stated[1]) if (stated := _ROWS.search(text)) else None
    if total is not None and total <= len(found.rows):
        return False
    if position := _POSITION.search(text):
        return int(position[1]) < int(position[2])
    current = current_number(blocks, reply)
    if pages := _PAGES.search(text):
        return current < int(pages[1])
    links = [
        link for block in blocks for link in block.xpath("descendant-or-self::*[self::a or self::button or @onclick]")
    ]
    return (
        any(page_number(label_of(link)) == current + 1 for link in links)
        or any(pager_role(label_of(link)) == "next" and _names(link, current + 1) for link in links)
        or (current == 1 and (total or 0) > 1.5 * len(found.rows))
    ) or None


def _blocks(pagers: Sequence[Element], found: FoundList) -> list[Element]:
    """Around each part of the pager, the largest element that holds no row."""
    holders = {holder for entry in found.entries for holder in entry.element.iterancestors()}
    paths = (takewhile(lambda node: node not in holders, islice(pager.iterancestors(), 3)) for pager in pagers)
    blocks = ([pager, *path][-1] for pager, path in zip(pagers, paths, strict=True))
    in_rows = {inner for entry in found.entries for inner in entry.element.iter()}
    return [b for b in dict.fromkeys(blocks) if b.tag != "script" and b not in holders and b not in in_rows]


def _names(link: Element, number: int) -> bool:
    """A script's call that names the page. A plain link that was not followed leads back here."""
    code = link.get("onclick", "") + link.get("href", "")
    return bool(re.search(rf"""[(,]\s*['"]?{number}['"]?\s*[,)]|^#\D*{number}$""", code))


def total_in(text: str) -> int | None:
    """How many rows a data reply says that the whole list has."""
    stated = [
        found for found in islice(_TOTAL.finditer(text), 200) if text.count(found[0][: -len(found[1])]) == 1
    ]  # no row's own
    return max((int(found[1]) for found in stated), default=None)


def status_in(text: str) -> dict[str, str] | None:
    """The fields by which a JSON reply tells how the request went. None if it is no JSON."""
    if not (start := re.match(r"\ufeff?\s*(?:[\w$.]+\()?\s*(?=[\[{])", text)):
        return None
    try:
        data = json.JSONDecoder(strict=False).raw_decode(text, start.end())[0]
    except (ValueError, RecursionError):
        return None
    fields = data.items() if isinstance(data, dict) else ()
    return {
        key: ascii(value)[:20] for key, value in fields if _STATUS.fullmatch(key) and type(value) in (bool, int, str)
    }


def is_error(reply: Reply) -> bool:
    """For a later page of data with no rows: whether it failed, rather than lay past the list's end."""
    state, text, status = reply.step.state, reply.text, status_in(reply.text)
    words = re.sub(r"\\u([0-9a-fA-F]{4})", lambda found: chr(int(found[1], 16)), text[:5000])
    read, size, total = state.get("rows read", 0), state.get("page size", 0), state.get("total rows") or 0
    if _SAYS_END.search(words):
        return False
    if lacks_a_page(state):
        return True
    if 0 < total <= read or state.get("last size", size) < size:
        return False
    if status is None:
        return bool(text.strip() not in ("", "null") and (state.get("status") is not None or _SAYS_ERROR.search(words)))
    said = re.sub(r'"\w+"\s*:', "", words)
    return status != state["status"] if state.get("status") else bool(_SAYS_ERROR.search(said))


def lacks_a_page(counts: Mapping[str, Any]) -> bool:
    """A total may count a few rows that are never shown, but hardly a page of them."""
    return bool((counts.get("total rows") or 0) >= counts.get("rows read", 0) + counts.get("page size", 0) > 0)


def tally(reply: Reply, rows: int) -> dict[str, Any]:
    """The counts of a list of data so far, which go with the step to its next page."""
    state = reply.step.state
    return {
        "rows read": state.get("rows read", 0) + rows,
        "page size": max(state.get("page size", 0), rows),
        "last size": rows,
        "total rows": total_in(reply.text) if reply.step.number == 1 or state.get("total rows") else None,
        "status": status_in(reply.text),
    }
