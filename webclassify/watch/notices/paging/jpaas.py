"""Hanweb's later platform: a script tag names a service and its query, and the service sends markup inside JSON."""

import re
from typing import Any
from urllib.parse import urlencode

from webclassify.watch.notices.model import Batch, Reply, Step
from webclassify.watch.notices.paging.payloads import rows_of_payload

NAME = "jpaas"

_PAGE_SIZE = 15
_PAIR = re.compile(r"""(\w+)['"]?\s*:\s*['"]?((?<=['"])[^'"]*|[\w.-]+)""")


def begin(reply: Reply) -> Batch | None:
    units = reply.document.root.xpath("//script[@url and @querydata]")[:20]
    for unit in sorted(units, key=lambda unit: not any(word in unit.get("querydata") for word in ("列表", "分页"))):
        query, url = dict(_PAIR.findall(unit.get("querydata"))), reply.document.resolve(unit.get("url"))
        if url and query:
            return Batch([], _step({"base": reply.url, "url": f"{url}?{urlencode(query)}", "page": 1}), is_sure=False)
    return None


def read(reply: Reply) -> Batch:
    state = reply.step.state
    rows = rows_of_payload(reply.text, state["base"], [], reply.now)
    return Batch(rows, _step(state | {"page": state["page"] + 1}) if rows else None)


def _step(state: dict[str, Any]) -> Step:
    paging = urlencode({"paramJson": f'{{"pageNo":{state["page"]},"pageSize":{_PAGE_SIZE}}}'})
    return Step(f"{state['url']}&{paging}", state=state)
