"""TRS and its likes, whose pager is written by a script.

``createPageHTML(5, 0, "index", "html")`` counts from 0, so page 2 is ``index_1.html``.
``createPageHTML("page_div", 5, 1, "list", "shtml", 96)`` counts from 1, so page 2 is ``list_2.shtml``.
Some pages set ``countPage`` and ``currentPage``, and write the links in place.
"""

import re
from collections.abc import Iterator

from webclassify.watch.notices.expressions import Evaluation, as_number
from webclassify.watch.notices.model import Reply, Step

NAME = "createPageHTML"

_CALL = re.compile(r"(?<![\w$])(?=[\w$]{0,30}page)[\w$]{4,40}+\s*+\(", re.IGNORECASE)
_EXTENSION = re.compile(r"\.?([sj]?html?|jsp|php|aspx?)")
_WRITTEN = re.compile(r"""([\w-]{1,40}?)["'\s+]{0,9}_["'\s+]{1,9}[^;<>]{1,60}?\.["'\s+]{0,9}(s?html?)\b""")


def next_step(reply: Reply) -> Step | None:
    for count, current, name, extension, counts_from in _pagers(reply):
        # A site of the first form that shows 1 on its first page counts from 1 too.
        if current == reply.step.number and (reply.step.state.get("from") or f"_{current}." not in reply.url):
            counts_from = 1
        if current + 1 - counts_from < count and (step := reply.step_to(f"{name}_{current + 1}.{extension}")):
            return Step(step.url, state={"from": counts_from})
    return None


def _pagers(reply: Reply) -> Iterator[tuple[int, int, str, str, int]]:
    scripts = reply.scripts
    for call in scripts.find(_CALL):
        arguments = Evaluation(scripts).arguments(call.end())
        has_div = bool(arguments) and as_number(arguments[0]) is None
        if len(arguments := arguments[has_div:]) >= 4:
            count, current, name = as_number(arguments[0]), as_number(arguments[1]), arguments[2]
            extension = _EXTENSION.fullmatch(str(arguments[3]))
            if count is not None and current is not None and isinstance(name, str) and extension:
                yield count, current, name, extension[1], int(has_div and current >= reply.step.number)
    count, current = (as_number(Evaluation(scripts).variable(name, 0)) for name in ("countPage", "currentPage"))
    if count is not None and current is not None and (written := scripts.find(_WRITTEN)):
        yield count, current, written[0][1], written[0][2], 0
