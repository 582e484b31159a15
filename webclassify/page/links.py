"""A page's links."""

import re
from collections.abc import Iterable, Sequence

from selectolax.lexbor import LexborHTMLParser

from webclassify.page import rules
from webclassify.page.controls import is_control
from webclassify.page.filetypes import is_file
from webclassify.page.layout import Line, Reference
from webclassify.page.model import Link, LinkKind
from webclassify.page.urls import Resolver

MAX_LINKS = 10_000
LONGEST_ANCHOR = 200

_ICON = re.compile(r"\W+")
_FEEDS = 'link[rel~="alternate"]:is([type*="rss+xml"], [type*="atom+xml"]), link[rel="sitemap"]'


def collect_links(blocks: Iterable[Sequence[Line]], resolve: Resolver) -> list[Link]:
    """One link for each URL, with its fullest anchor: the first ``MAX_LINKS`` of them."""
    links: dict[str, Link] = {}
    for index, lines in enumerate(blocks):
        for line in lines:
            for reference in line.references:
                if not (href := _target(reference)) or not (url := resolve(href)):
                    continue
                anchor = anchor_of(reference, line)
                nofollow = "nofollow" in (reference.attributes.get("rel") or "").lower()
                if known := links.get(url):
                    known.nofollow &= nofollow
                    if len(anchor) > len(known.anchor):
                        known.anchor, known.block, known.kind = anchor, index, _kind(reference, url)
                elif len(links) < MAX_LINKS:
                    links[url] = Link(url, anchor, index, nofollow, _kind(reference, url))
    return list(links.values())


def declared_feeds(tree: LexborHTMLParser, resolve: Resolver) -> list[str]:
    hrefs = [node.attributes.get("href") for node in tree.head.css(_FEEDS)] if tree.head else []
    return [url for href in hrefs if href and (url := resolve(href))]


def _target(reference: Reference) -> str | None:
    if reference.tag in ("frame", "iframe"):
        return reference.attributes.get("src")
    href = reference.attributes.get("href") if reference.tag in ("a", "area") else None
    return href if href and href[0] != "#" else None


def label_of(reference: Reference) -> str:
    """The link's own words, or those that stand for its icon."""
    if (own := reference.text.strip())[:1].isalnum():
        return own
    stated = (own, *map(reference.attributes.get, ("title", "alt", "aria-label")))
    return next((words for words in stated if words and not _ICON.fullmatch(words)), "")


def _kind(reference: Reference, url: str) -> LinkKind:
    if is_control(url, label_of(reference), reference.attributes):
        return "control"
    if is_file(url):
        return "file"
    return "frame" if reference.tag in ("frame", "iframe") else "page"


def anchor_of(reference: Reference, line: Line) -> str:
    """The link's text; or its title if that is the same in full; or, for "详细" and pictures, what stands by it."""
    text = " ".join(reference.text.split())
    title = reference.attributes.get("title") or reference.attributes.get("alt")
    if len(text) < 12 and rules.VAGUE_ANCHOR.fullmatch(text):
        alone = len(line.references) <= 2 and len(line.text) > len(text)
        text = title or (line.text.replace(text, "").strip() if alone else text)
    elif title and len(title) > len(text.rstrip(".…")) and text[:4] in title:
        text = title
    else:
        return text[:LONGEST_ANCHOR]
    return " ".join(text[:LONGEST_ANCHOR].split())
