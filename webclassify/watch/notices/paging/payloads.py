"""The rows in a data reply: JSON or JSONP records, or a piece of markup, bare or inside JSON."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from html import unescape
from itertools import islice
from typing import Any

from webclassify.page.dates import Order, date_of_timestamp, find_date, order_in
from webclassify.page.urls import Resolver
from webclassify.watch.notices.cells import clean_title
from webclassify.watch.notices.detection import rows_of_markup
from webclassify.watch.notices.model import Reply, Row

_JSONP = re.compile(r"(?:var\s+[\w$]+\s*=|[\w$.]+\()?\s*([\[{].*)", re.DOTALL)
# Names of keys, likeliest first
_TITLE = ("^(?:doc|info|art|article|news|notice)?_?title$", "(?<!sub)(?<!short)title|^bt$|biaoti|subject|topic", "name")
_LINK = ("^(?:doc|pub|docpub|link|info|page|detail|html)?_?(?:url|link|href)$", "url|link|href|path")
_DATE = ("pub|release|rel_?time|issue|fb(?:sj|rq)", "date|rq$", "time|sj$|_?at$")
_NOT_LINK = re.compile(r"im(?:g|age)|pic|thumb|icon|logo|cover|channel|column|site", re.IGNORECASE)
_NOT_DATE = re.compile(r"end|dead|expir|update|modif", re.IGNORECASE)

_PLACEHOLDER = re.compile(r"‹([\w$]*)›")
_MUSTACHE = re.compile(r"(?:\{\{=?|<%=|\$\{)\s*+(?:[\w$]++(?:\[\w*+\])?\.)*+([\w$]++)\s*+(?:\}\}?|%>)")
_HREF = re.compile(r"""(:?)href=(?:"([^"]{1,300})"|'([^']{1,300})')""")
_TERM = re.compile(r"""'([^']*)'|`([^`]*)`|(?:[\w$]+\.)*([\w$]+)""")


def link_patterns(reply: Reply) -> list[str]:
    """How the page's templates make a link of a record, as ``/show?id=‹id›``, should their library not be at hand."""
    patterns = []
    for bound, *quoted in _HREF.findall(reply.text):
        href = "".join(quoted)
        if bound:  # Vue's, a sum
            href = "".join(text + literal + (name and f"‹{name}›") for text, literal, name in _TERM.findall(href))
        patterns.append(_MUSTACHE.sub(r"‹\1›", href))
    return list(dict.fromkeys(filter(_PLACEHOLDER.search, patterns)))[:10]


def rows_of_payload(text: str, base: str, patterns: Sequence[str], now: datetime) -> list[Row]:
    """The longest list in the reply. Links are relative to ``base``, the page that asked for it."""
    data: Any = text
    if found := _JSONP.match(text.strip().removeprefix("\ufeff")):
        try:
            data = json.JSONDecoder(strict=False).raw_decode(found[1])[0]
        except (ValueError, RecursionError):
            return []
    resolve, order, lists = Resolver(base), order_in(text.replace("\\/", "/")), []
    for value in islice(_holders(data), 50):
        if isinstance(value, str):
            lists.append(rows_of_markup(value, base, now))
        else:
            lists.append([row for record in value if (row := _row(_flat(record), patterns, resolve, order))])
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


def _row(record: dict[str, str], patterns: Sequence[str], resolve: Resolver, order: Order | None) -> Row | None:
    usable = (pattern for pattern in patterns if set(_PLACEHOLDER.findall(pattern)) <= record.keys())
    made = (_PLACEHOLDER.sub(lambda found: record[found[1]], pattern) for pattern in usable)
    stated = (
        record[key] for key in _keys(record, _LINK) if not _NOT_LINK.search(key) and re.search("[/.]", record[key])
    )
    url = next(filter(None, map(resolve, [*made, *stated])), None)
    title = max(_best(record, _TITLE), key=len, default="")
    dated = sorted(_keys(record, _DATE), key=lambda key: bool(_NOT_DATE.search(key)))
    dates = (date_of_timestamp(record[key]) or find_date(record[key][:100], order=order) for key in dated)
    title = clean_title(unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", title)))
    return Row(url, title, next(filter(None, dates), None)) if url and title else None


def _keys(record: dict[str, str], names: Sequence[str]) -> list[str]:
    return [key for name in names for key in record if re.search(name, key, re.IGNORECASE)]


def _best(record: dict[str, str], names: Sequence[str]) -> list[str]:
    """The values under the likeliest name that the record has."""
    return next(filter(None, ([record[key] for key in _keys(record, [name])] for name in names)), [])
