"""Hanweb's jpage: the first rows lie in an XML island of the page, and ``dataproxy.jsp`` gives the others."""

import re
from dataclasses import replace
from html import unescape
from typing import Any

from webclassify.watch.notices.detection import rows_of_fragments
from webclassify.watch.notices.expressions import Evaluation, as_number, as_text
from webclassify.watch.notices.model import Batch, Reply, Row, Step

NAME = "jpage"

_OPTIONS = re.compile(r"\.jpage\s*+\(")
_NEXT_GROUP = re.compile(r"""<nextgroup>[^"']{0,100}href=["']([^"']{1,2000})""", re.IGNORECASE)
_RECORD = re.compile(r"<record>(.*?)(?:</record>|\Z)", re.DOTALL | re.IGNORECASE)
_TOTAL = re.compile(r"<totalrecord>\s*([0-9]{1,9})", re.IGNORECASE)


def begin(reply: Reply) -> Batch | None:
    islands = [_records(island) for island in re.split("(?i)<datastore", reply.text)[1:]]
    calls = (Evaluation(reply.scripts).value(found.end()) for found in reply.scripts.find(_OPTIONS))
    options = max(
        (c for c in calls if isinstance(c, dict)), key=lambda c: as_number(c.get("totalRecord")) or 0, default={}
    )
    records = max(islands, key=len, default=[])
    proxy = reply.document.resolve(options["proxyUrl"]) if isinstance(options.get("proxyUrl"), str) else None
    if not (islands or proxy):
        return None
    state: dict[str, Any] = {"base": reply.url, "read": 0, "total": as_number(options.get("totalRecord"))}
    if proxy and isinstance(parameters := options.get("ajaxParam"), dict):
        sizes = {"size": as_number(options.get("perPage")) or 15, "group": as_number(options.get("groupSize")) or 3}
        state |= sizes | {"proxy": proxy, "parameters": as_text(parameters)}
    return Batch(_rows(records, reply, state), _next(reply, state, len(records)))


def read(reply: Reply) -> Batch:
    state, records = reply.step.state, _records(reply.text)
    if total := _TOTAL.search(reply.text):
        state = state | {"total": int(total[1])}
    return Batch(_rows(records, reply, state), _next(reply, state, len(records)) if records else None)


def _records(text: str) -> list[str]:
    records = (record.strip() for record in _RECORD.findall(text))
    return [r.replace("<![CDATA[", "").replace("]]>", "") if "<" in r else unescape(r) for r in records]


def _rows(records: list[str], reply: Reply, state: dict[str, Any]) -> list[Row]:
    return rows_of_fragments(records, state["base"], reply.now)


def _next(reply: Reply, state: dict[str, Any], count: int) -> Step | None:
    state = state | {"read": (read := state["read"] + count)}
    if "proxy" not in state:  # the script is not in the page, but each group links to the next
        step = reply.step_to(unescape(link[1])) if (link := _NEXT_GROUP.search(reply.text)) else None
        return step and replace(step, state=state)
    if state["total"] and read >= state["total"]:
        return None
    span = f"startrecord={read + 1}&endrecord={read + state['size'] * state['group']}&perpage={state['size']}"
    return Step(f"{state['proxy']}{'&' if '?' in state['proxy'] else '?'}{span}", state["parameters"], state=state)
