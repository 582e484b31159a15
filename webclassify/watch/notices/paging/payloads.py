"""The rows in a data reply: JSON or JSONP records, or a piece of markup, bare or inside JSON."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from html import unescape
from itertools import islice
from typing import Any

from webclassify.page.dates import date_of_timestamp, find_date
from webclassify.page.urls import Resolver
from webclassify.templates import Document
from webclassify.watch.notices.cells import clean_title
from webclassify.watch.notices.detection import rows_of_markup
from webclassify.watch.notices.expressions import PLACEHOLDER, Evaluation
from webclassify.watch.notices.model import Reply, Row
from webclassify.watch.notices.scripts import MAX_MATCHES, STRING
from webclassify.watch.notices.targets import target_of

_JSONP = re.compile(r"(?:var\s+[\w$]+\s*=|[\w$.]+\()?\s*([\[{].*)", re.DOTALL)
# Names of keys, likeliest first
_TITLE = ("^(?:doc|info|art|article|news|notice)?_?title$", "(?<!sub)(?<!short)title|^bt$|biaoti|subject|topic", "name")
_LINK = ("^(?:doc|pub|docpub|link|info|page|detail|html)?_?(?:url|link|href)$", "url|link|href|path")
_DATE = ("pub|release|rel_?time|issue|fb(?:sj|rq)", "date|rq$", "time|sj$|_?at$")
_NOT_LINK = re.compile(r"im(?:g|age)|pic|thumb|icon|logo|cover|channel|column|site", re.IGNORECASE)
_NOT_DATE = re.compile(r"end|dead|expir|update|modif", re.IGNORECASE)

_STRING = re.compile(STRING, re.DOTALL)
_ADDRESS_SUM = re.compile(r"""["'](?=[\w./?&=-]{2,200}+["']\s*+\+\s*+[\w$]++[.\[])|`(?=[\w./?&=-]{2,200}+\$\{)""")
_MUSTACHE = re.compile(r"(?:\{\{=?|<%=|\$\{)\s*+(?:[\w$]++(?:\[\w*+\])?\.)*+([\w$]++)\s*+(?:\}\}?|%>)")
_BOUND = re.compile(r':href="([^"]{1,300})"')
_ANCHOR_START = re.compile(r"<a\s|onclick=")
_ANCHOR = re.compile(r"<[a-z]{1,4}(\s[^<>‹]{0,500}+‹[^<>]{0,500})")


def link_patterns(reply: Reply) -> list[str]:
    """How the page makes a link of a record, such as ``/show.html?id=‹id›``, likeliest first."""
    scripts = reply.scripts
    starts = (found.start() for found in _STRING.finditer(scripts.source) if _ANCHOR_START.search(found[0]))
    written = [Evaluation(scripts).value(start) for start in islice(starts, MAX_MATCHES)]
    markup = " ".join([*(text for text in written if isinstance(text, str)), _MUSTACHE.sub(r"‹\1›", reply.text)])
    anchors = "".join(f"<a{found[1]}></a>" for found in islice(_ANCHOR.finditer(markup), 20))
    patterns: list[Any] = [target_of(anchor, scripts) for anchor in Document(anchors).root.iter("a")]
    for bound in islice(_BOUND.finditer(reply.text), 20):
        patterns += Evaluation(scripts).arguments(0, bound[1])
    patterns += [Evaluation(scripts).value(found.start()) for found in scripts.find(_ADDRESS_SUM)]
    return list(dict.fromkeys(p for p in patterns if isinstance(p, str) and PLACEHOLDER.search(p)))[:10]


def rows_of_payload(text: str, base: str, patterns: Sequence[str], now: datetime) -> list[Row]:
    """The longest list in the reply. Links are relative to ``base``, the page that asked for it."""
    data: Any = text
    if found := _JSONP.match(text.strip().removeprefix("\ufeff")):
        try:
            data = json.JSONDecoder(strict=False).raw_decode(found[1])[0]
        except (ValueError, RecursionError):
            return []
    resolve, lists = Resolver(base), []
    for value in islice(_holders(data), 50):
        if isinstance(value, str):
            lists.append(rows_of_markup(value, base, now))
        else:
            lists.append([row for record in value if (row := _row(_flat(record), patterns, resolve))])
    return max(lists, key=lambda rows: sum(2 if row.published_at else 1 for row in rows), default=[])


def _holders(data: Any) -> Iterator[str | list[dict[str, Any]]]:
    queue = [data]
    for value in queue:
        if isinstance(value, str) and "<a " in value.lower():
            yield _storable(value)
        elif isinstance(value, dict):
            queue += value.values()
        elif isinstance(value, list) and (records := [record for record in value if isinstance(record, dict)]):
            yield records
            queue += [inner for record in records for inner in record.values() if isinstance(inner, list)]


def _flat(record: dict[str, Any]) -> dict[str, str]:
    """Its plain values, and those one level down, as in a search engine's ``_source``."""
    inner = {key: value for nested in record.values() if isinstance(nested, dict) for key, value in nested.items()}
    own = {key: value for key, value in record.items() if not isinstance(value, dict)}
    both = own | {key: value for key, value in inner.items() if key not in own}
    return {key: _storable(str(value)) for key, value in both.items() if type(value) in (str, int) and value != ""}


def _storable(text: str) -> str:
    return text.encode(errors="ignore").decode().replace("\0", "")


def _row(record: dict[str, str], patterns: Sequence[str], resolve: Resolver) -> Row | None:
    usable = (pattern for pattern in patterns if set(PLACEHOLDER.findall(pattern)) <= record.keys())
    made = (PLACEHOLDER.sub(lambda found: record[found[1]], pattern) for pattern in usable)
    stated = (
        record[key] for key in _keys(record, _LINK) if not _NOT_LINK.search(key) and re.search("[/.]", record[key])
    )
    url = next(filter(None, map(resolve, [*made, *stated])), None)
    title = max(_best(record, _TITLE), key=len, default="")
    dated = sorted(_keys(record, _DATE), key=lambda key: bool(_NOT_DATE.search(key)))
    dates = (date_of_timestamp(record[key]) or find_date(record[key][:100]) for key in dated)
    title = clean_title(unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", title)))
    return Row(url, title, next(filter(None, dates), None)) if url and title else None


def _keys(record: dict[str, str], names: Sequence[str]) -> list[str]:
    return [key for name in names for key in record if re.search(name, key, re.IGNORECASE)]


def _best(record: dict[str, str], names: Sequence[str]) -> list[str]:
    """The values under the likeliest name that the record has."""
    return next(filter(None, ([record[key] for key in _keys(record, [name])] for name in names)), [])
