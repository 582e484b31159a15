"""What a page declares about itself: <title>, <meta>, <base>, Open Graph and JSON-LD."""

import json
import re
from dataclasses import dataclass, field
from html import unescape
from typing import Any

from webclassify.page import rules
from webclassify.page.model import ROBOT_NAME
from webclassify.page.tree import Landmarks

_SEPARATOR = re.compile(r"\s*(?:[_|｜]+|--+|::|»|>>)\s*|\s+[-–—·/]\s+|(?<![A-Za-z\d])[-－–]|[-－–](?![A-Za-z\d])")
_LONGEST_TITLE = 200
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
_WANTED = frozenset(
    {*HEADLINE, *PUBLISHED, *SOURCE, *AUTHOR, *SITE_NAME, "keywords", "description", "generator", "refresh"}
)


@dataclass(slots=True)
class Metadata:
    values: dict[str, str] = field(default_factory=dict)  # by lower-case name; the first of each that is wanted
    title: str = ""
    plain_title: str = ""  # without the names of the site and the column
    base: str = ""
    robots: list[str] = field(default_factory=list)  # as an X-Robots-Tag header would say it

    def first(self, names: tuple[str, ...]) -> str:
        for name in names:
            if name in self.values:
                return self.values[name]
        return ""

    @property
    def refresh(self) -> str:
        found = _REFRESH.match(self.values.get("refresh", ""))
        return found[1] if found else ""


def read_metadata(found: Landmarks) -> Metadata:
    metadata = Metadata()
    values = metadata.values
    for node in found["meta"]:
        get = node.attributes.get
        name = (get("name") or get("property") or get("itemprop") or get("http-equiv") or "").lower()
        if name in ("robots", ROBOT_NAME):
            metadata.robots.append(" ".join((get("content") or "").split()))
        elif name == "refresh" and node.parent and node.parent.tag == "noscript":
            continue
        elif name in _WANTED and (content := " ".join((get("content") or "").split())):
            values.setdefault(name, content)
    for node in found["title"]:
        metadata.title = metadata.title or " ".join(node.text().split())
    for node in found["base"]:
        metadata.base = metadata.base or node.attrs.get("href") or ""
    for node in found["time"]:
        attributes = node.attributes
        if "datetime" in attributes and ("pubdate" in attributes or attributes.get("itemprop") == "datePublished"):
            values.setdefault("datepublished", attributes["datetime"] or "")
    for node in found["script"]:
        if (node.attrs.get("type") or "").lower() == "application/ld+json":
            _read_json_ld(node.text(), values)
    metadata.plain_title = _plain_title(metadata)
    return metadata


def _plain_title(metadata: Metadata) -> str:
    if title := metadata.values.get("articletitle"):
        return title[:_LONGEST_TITLE]
    parts = _SEPARATOR.split((metadata.first(HEADLINE) or metadata.title)[: 2 * _LONGEST_TITLE])
    site = metadata.first(SITE_NAME)
    parts = [part for part in parts if part and part != site] or parts
    if len(parts) > 1 and rules.SITE_NAME.fullmatch(parts[-1]):
        parts.pop()  # it may be longer than a column's name
    longest = max(parts, key=len)
    return (parts[0] if 2 * len(parts[0]) >= len(longest) else longest).strip()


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
