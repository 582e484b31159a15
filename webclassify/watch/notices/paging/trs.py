"""TRS and its likes, for when the script that draws the pager is not at hand: its arguments name the list's files.

``createPageHTML(5, 0, "index", "html")`` counts from 0, so page 2 is ``index_1.html``.
``createPageHTML("page_div", 5, 1, "list", "shtml", 96)`` counts from 1, so page 2 is ``list_2.shtml``.
The same four may be given by name, in any order.
"""

import re
from typing import Any

from webclassify.watch.notices.model import Reply, Step
from webclassify.watch.notices.paging import scripted
from webclassify.watch.notices.scripts.tab import Tab

NAME = "createPageHTML"

_EXTENSION = re.compile(r"\.?([sj]?html?|jsp|php|aspx?)")
# The names of the count of pages, the current page and the files, likeliest first
_NAMES = (
    ("pages|page_?(?:count|total)|(?:total|count|max|all)_?page", "^(?:size|count|total|num)$"),
    ("cur|now", "index|^page(?:_?n\\w+)?$"),
    ("pre|name|base|file",),
)


def next_step(reply: Reply) -> Step | None:
    for call in Tab.of(reply).report.calls if scripted.applies_to(reply) else ():
        values = _in_order(call.values[-1]) if call.values and isinstance(call.values[-1], dict) else call.values
        has_div = bool(values) and _number(values[0]) is None
        if len(values := values[has_div:]) < 4 or not (extension := _EXTENSION.fullmatch(str(values[3]))):
            continue
        count, current, name = _number(values[0]), _number(values[1]), values[2]
        if count is None or current is None or not isinstance(name, str):
            continue
        counts_from = int(has_div and current >= reply.step.number)
        # A site of the first form that shows 1 on its first page counts from 1 too.
        if current == reply.step.number and (reply.step.state.get("from") or f"_{current}." not in reply.url):
            counts_from = 1
        file = f"{name.removesuffix('_')}_{current + 1}.{extension[1]}"
        if reply.step.number <= current + 1 - counts_from < count and (step := reply.step_to(file)):
            return Step(step.url, state={"from": counts_from})
    return None


def _in_order(named: dict[str, Any]) -> list[Any]:
    left, values = dict(named), []
    extension = next((key for key, value in named.items() if _EXTENSION.fullmatch(str(value))), "")
    left.pop(extension, None)
    for place, patterns in enumerate(_NAMES):
        fitting = [key for key, value in left.items() if (_number(value) is None) == (place == 2)]
        keys = [key for pattern in patterns for key in fitting if re.search(pattern, key, re.IGNORECASE)]
        if not (keys := keys or (fitting if len(fitting) == 1 else [])):
            return []
        values.append(left.pop(keys[0]))
    return [*values, named.get(extension)]


def _number(value: object) -> int | None:
    return int(str(value)) if re.fullmatch("[0-9]{1,9}", str(value)) else None
