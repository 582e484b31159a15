"""Hanweb's later platform: a script tag names a service and its query, and the service sends markup inside JSON."""

from typing import Any

from webclassify.watch.notices.expressions import Evaluation, as_json, as_text
from webclassify.watch.notices.model import Batch, Reply, Step
from webclassify.watch.notices.paging.payloads import rows_of_payload
from webclassify.watch.notices.scripts import Scripts

NAME = "jpaas"

_PAGE_SIZE = 15


def begin(reply: Reply) -> Batch | None:
    units = reply.document.root.xpath("//script[@url and @querydata]")[:20]
    for unit in sorted(units, key=lambda unit: not any(word in unit.get("querydata") for word in ("列表", "分页"))):
        query, url = Evaluation(Scripts(unit.get("querydata"))).value(0), reply.document.resolve(unit.get("url"))
        if url and isinstance(query, dict):
            return Batch([], _step({"base": reply.url, "url": f"{url}?{as_text(query)}", "page": 1}), is_sure=False)
    return None


def read(reply: Reply) -> Batch:
    state = reply.step.state
    rows = rows_of_payload(reply.text, state["base"], [], reply.now)
    return Batch(rows, _step(state | {"page": state["page"] + 1}) if rows else None)


def _step(state: dict[str, Any]) -> Step:
    paging = as_text({"paramJson": as_json({"pageNo": state["page"], "pageSize": _PAGE_SIZE})})
    return Step(f"{state['url']}&{paging}", state=state)
