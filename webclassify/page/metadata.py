"""What a page declares about itself: <title>, <meta>, <base>, Open Graph and JSON-LD."""

import json
import re
from dataclasses import dataclass, field
from html import unescape
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from webclassify.page.model import ROBOT_NAME

_DECLARATIONS = 'title, meta, base[href], time[datetime], script[type="application/ld+json"]'
_REFRESH = re.compile(r"\s*[\d.]*\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)

# Names in order of trust. The first of each is from the Chinese government's standard for its sites.
HEADLINE = ("articletitle", "og:title", "ld:headline", "twitter:title")
PUBLISHED = (
    *("pubdate", "article:published_time", "ld:datepublished", "datepublished", "publishdate", "publish_date"),
    *("og:release_date", "og:published_time", "publishtime", "pubtime", "dc.date.issued", "dc.date", "date"),
)
SOURCE = ("contentsource", "source", "mediaid")
AUTHOR = ("author", "ld:author", "article:author")
SITE_NAME = ("sitename", "og:site_name", "application-name")


@dataclass(slots=True)
class Metadata:
    values: dict[str, str] = field(default_factory=dict)  # by lower-case name; the first of each
    title: str = ""
    base: str = ""
    robots: list[str] = field(default_factory=list)  # as an X-Robots-Tag header would say it

    def first(self, names: tuple[str, ...]) -> str:
        return next((self.values[name] for name in names if name in self.values), "")

    @property
    def refresh(self) -> str:
        found = _REFRESH.match(self.values.get("refresh", ""))
        return found[1] if found else ""


def read_metadata(tree: LexborHTMLParser) -> Metadata:
    metadata = Metadata()
    values = metadata.values
    for node in tree.css(_DECLARATIONS):
        tag, attributes = node.tag, node.attributes
        if tag == "meta":
            name = next(filter(None, map(attributes.get, ("name", "property", "itemprop", "http-equiv"))), "").lower()
            content = " ".join((attributes.get("content") or "").split())
            if name in ("robots", ROBOT_NAME):
                metadata.robots.append(content)
            elif content and not (name == "refresh" and node.parent and node.parent.tag == "noscript"):
                values.setdefault(name, content)
        elif tag == "title":
            metadata.title = metadata.title or " ".join(node.text().split())
        elif tag == "base":
            metadata.base = metadata.base or attributes["href"] or ""
        elif tag == "time":
            if "pubdate" in attributes or attributes.get("itemprop") == "datePublished":
                values.setdefault("datepublished", attributes["datetime"] or "")
        else:
            _read_json_ld(node.text(), values)
    return metadata


def _read_json_ld(source: str, values: dict[str, str]) -> None:
    try:
        data = json.loads(source, strict=False)
    except (ValueError, RecursionError):
        return
    for item in _as_list(data.get("@graph", data) if isinstance(data, dict) else data):
        if not isinstance(item, dict):
            continue
        for key in ("headline", "datePublished", "pubDate", "author", "@type"):
            value = next(iter(_as_list(item.get(key))), None)
            if isinstance(value, dict):
                value = value.get("name")
            if isinstance(value, str) and (text := " ".join(unescape(value).split())):
                name = "ld:datepublished" if key == "pubDate" else f"ld:{key.lower()}"
                values.setdefault(name, text.encode(errors="ignore").decode())  # JSON can spell lone surrogates


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
