"""A page's links."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from zlib import crc32

from selectolax.lexbor import LexborNode

from webclassify.page import rules
from webclassify.page.controls import is_control
from webclassify.page.filetypes import is_file
from webclassify.page.layout import HEADINGS, Box, Line, Reference, name_words
from webclassify.page.memo import memoised
from webclassify.page.model import Link, LinkKind
from webclassify.page.tree import Landmarks
from webclassify.page.urls import Resolver

MAX_LINKS = 10_000
LONGEST_ANCHOR = 200

_EXCERPT_LINES = 5
_ROWS = ("li", "tr", "article", "dd")
_ICON = re.compile(r"\W+")
_FEED = re.compile(r"(?:rss|atom)\+xml", re.IGNORECASE)


def collect_links(blocks: Iterable[Sequence[Line]], resolve: Resolver) -> list[Link]:
    """One link for each URL, with its fullest anchor: the first ``MAX_LINKS`` of them.

    A link that is in a menu or a sidebar too belongs to its other place.
    """
    links: dict[str, Link] = {}
    paths: dict[Box | None, int] = {None: 0}
    aside: set[str] = set()
    for index, lines in enumerate(blocks):
        for number, line in enumerate(lines):
            for reference in line.references:
                attributes = reference.attributes
                href = attributes.get("href") if reference.tag == "a" else _target(reference)
                if not href or href[0] == "#" or not (url := resolve(href)):
                    continue
                anchor = anchor_of(reference, line)
                nofollow = "rel" in attributes and "nofollow" in (attributes["rel"] or "").lower()
                is_aside = line.box.inherited in rules.ASIDES
                if link := links.get(url):
                    link.nofollow &= nofollow
                    if is_fuller := len(anchor) > len(link.anchor):
                        link.anchor, link.kind = anchor, _kind(reference, url)
                    if not (is_fuller if is_aside == (url in aside) else not is_aside):
                        continue
                elif len(links) < MAX_LINKS:
                    link = links[url] = Link(url, anchor, index, nofollow, _kind(reference, url))
                else:
                    continue
                if is_aside:
                    aside.add(url)
                else:
                    aside.discard(url)
                link.block, link.path = index, paths.get(line.box) or _path(line.box, paths)
                if line.box.inherited == "teaser" and line.mostly_links:
                    link.excerpt = _excerpt(lines[number + 1 : number + _EXCERPT_LINES])
                elif (title := attributes.get("title")) and title != anchor:
                    link.excerpt = title[:LONGEST_ANCHOR]
    return list(links.values())


def _path(inner: Box, paths: dict[Box | None, int]) -> int:
    """Of the tags from the root, with the first word of each one's name. Rows are often named odd and even."""
    boxes: list[Box] = []
    box: Box | None = inner
    while box and box not in paths:
        boxes.append(box)
        box = box.parent
    path = paths[box]
    for box in reversed(boxes):
        step = _step(box.tag if box.tag in _ROWS else f"{box.tag} {box.name}")
        path = paths[box] = crc32(step, path)
    return path


@memoised
def _step(markup: str) -> bytes:
    tag, _, name = markup.partition(" ")
    return "".join((tag, *name_words(name)[:1])).encode()


def _excerpt(below: Sequence[Line]) -> str:
    """The lines up to the next linked title."""
    quoted = takewhile(lambda line: not ((line.mostly_links and line.box.tag in HEADINGS) or line.linked > 14), below)
    return " ".join([line.text[:LONGEST_ANCHOR] for line in quoted])[:LONGEST_ANCHOR]


def declared_feeds(found: Landmarks, resolve: Resolver) -> list[str]:
    hrefs = [node.attrs.get("href") for node in found["link"] if _declares_a_feed(node)]
    return [url for href in hrefs if href and (url := resolve(href))]


def _declares_a_feed(node: LexborNode) -> bool:
    attributes = node.attrs
    relation = (attributes.get("rel") or "").lower()
    is_feed = relation == "sitemap" or ("alternate" in relation and _FEED.search(attributes.get("type") or ""))
    return bool(is_feed and node.parent and node.parent.tag == "head")


def _target(reference: Reference) -> str | None:
    """Of what is no <a>."""
    if reference.tag in ("frame", "iframe"):
        return reference.attributes.get("src")
    return reference.attributes.get("href") if reference.tag == "area" else None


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
    if len(text) < 12 and rules.is_vague(text):
        alone = len(line.references) <= 2 and len(line.text) > len(text)
        text = title or (line.text.replace(text, "").strip() if alone else text)
    elif title and len(title) > len(text.rstrip(".…")) and text[:4] in title:
        text = title
    else:
        return text[:LONGEST_ANCHOR]
    return " ".join(text[:LONGEST_ANCHOR].split())
