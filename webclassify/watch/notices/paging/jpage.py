"""Hanweb's jpage: the first rows lie in an XML island of the page, and ``dataproxy.jsp`` gives the others."""

import re
from dataclasses import replace
from html import unescape
from typing import Any
from urllib.parse import urlencode

from webclassify.watch.notices.detection import rows_of_fragments
from webclassify.watch.notices.model import Batch, Reply, Row, Step
from webclassify.watch.notices.scripts.tab import Tab

NAME = "jpage"

_OPTIONS = re.compile(r"\.jpage\s*+\(")
_NEXT_GROUP = re.compile(r"""<nextgroup>[^"']{0,100}href=["']([^"']{1,2000})""", re.IGNORECASE)
_RECORD = re.compile(r"<record>(.*?)(?:</record>|\Z)", re.DOTALL | re.IGNORECASE)
_TOTAL = re.compile(r"<totalrecord>\s*([0-9]{1,9})", re.IGNORECASE)


def begin(reply: Reply) -> Batch | None:
    islands = [_records(island) for island in re.split("(?i)<datastore", reply.text)[1:]]
    # Without the site's script files, the call of the plugin is written down with its options.
    calls = Tab(replace(reply, files=None)).report.calls if _OPTIONS.search(reply.text) else []
    given = (value for call in calls if call.name == NAME for value in call.values if isinstance(value, dict))
    options = max(given, key=lambda one: _number(one, "totalRecord"), default={})
    records = max(islands, key=len, default=[])
    proxy = reply.document.resolve(options["proxyUrl"]) if isinstance(options.get("proxyUrl"), str) else None
    if not (islands or proxy):
        return None
    state: dict[str, Any] = {"base": reply.url, "read": 0, "total": _number(options, "totalRecord")}
    if proxy and isinstance(parameters := options.get("ajaxParam"), dict):
        sizes = {"size": _number(options, "perPage") or 15, "group": _number(options, "groupSize") or 3}
        state |= sizes | {
            "proxy": proxy,
            "parameters": urlencode({k: "" if v is None else v for k, v in parameters.items()}),
        }
    return Batch(_rows(records, reply, state), _next(reply, state, len(records)))


def read(reply: Reply) -> Batch:
    state, records = reply.step.state, _records(reply.text)
    if total := _TOTAL.search(reply.text):
        state = state | {"total": int(total[1])}
    return Batch(_rows(records, reply, state), _next(reply, state, len(records)) if records else None)


def _number(options: dict[str, Any], name: str) -> int:
    return int(options[name]) if re.fullmatch("[0-9]{1,9}", str(options.get(name))) else 0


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
