"""A page's markup, reduced to what clustering compares."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from selectolax.lexbor import LexborNode

from webclassify.page.decoding import decode
from webclassify.page.tree import parse

MAX_DEPTH = 100
MAX_PATHS = 3000
_MAX_NAMES = 12  # of one element
_STEPS_FROM_A_NAME = 3
_PHRASES_AT_AN_END = 100
_LONGEST_PHRASE = 60  # characters

PATH = np.dtype([("place", "u4"), ("end", "u4"), ("text", "u4"), ("length", "u4"), ("linked", "?")])
NAME = np.dtype([("path", "u4"), ("name", "u4"), ("at_depth", "u4")])

_OPAQUE = frozenset({"title", "script", "style", "noscript", "template", "svg", "math", "select", "textarea", "iframe"})
# Unless they are named, these are an author's formatting, not the site's.
_PROSE = frozenset({"p", "div", "section", "span", "font", "b", "strong", "i", "em", "u", "sub", "sup", "center", "br"})
_BOOKMARKS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "section", "dt", "a"})  # their ids are made from the text
_NAMING_ATTRIBUTE = {"script": "src", "link": "href", "meta": "name", "table": "width", "td": "width", "form": "name"}
_NUMBER = re.compile(r"[0-9a-f]*\d[0-9a-f]{5,}|\d+")
# Blog engines write a page's own subjects into its classes.
_SUBJECT = re.compile(r"(?:category|tag|author|term|format)-")


@dataclass(frozen=True, slots=True)
class Outline:
    """The page's tree with like siblings folded into one, so that a list of 3 and a list of 30 are the same.

    ``paths`` are in preorder, each followed by those beneath it up to ``end``. A path's ``place`` is its nearest
    named element with the tags from there on; ``text`` and ``length`` are of the text directly in it, and
    ``linked`` says that it is within a link. ``names`` are the paths' classes and ids. ``phrases`` are the
    page's short texts, among which are its template's menus and labels. Text and names are kept as hashes, so a
    page takes a few kilobytes.
    """

    paths: NDArray[np.void]
    names: NDArray[np.void]
    phrases: NDArray[np.uint32]


@dataclass(slots=True)
class _Path:
    children: dict[tuple[str, tuple[str, ...]], "_Path"] = field(default_factory=dict)
    texts: list[str] = field(default_factory=list)


def outline_of(page: bytes | str) -> Outline:
    """Raise ``UnreadablePageError`` past the parser's limits."""
    root = parse(decode(page)[0] if isinstance(page, bytes) else page).root
    paths: list[list[int]] = []
    names: list[tuple[int, int, int]] = []
    texts: list[str] = []

    def flatten(path: _Path, place: tuple[str, ...], depth: int, linked: bool) -> None:
        text = " ".join("".join(path.texts).split())
        row = [_hash(" ".join(place)), 0, _hash(text), len(text), linked]
        paths.append(row)
        texts.extend(map(str.strip, path.texts))
        for (tag, called), child in path.children.items():
            names.extend((len(paths), _hash(f"{tag}.{name}"), _hash(f"{depth} {tag}.{name}")) for name in called)
            flatten(child, _place(place, tag, called), depth + 1, linked or tag == "a")
        row[1] = len(paths)

    flatten(_folded(root) if root else _Path(), ("html",), 0, False)
    phrases = list(dict.fromkeys(text for text in texts if 1 < len(text) <= _LONGEST_PHRASE))
    # A template's words are at the top and the foot. In a long page, the page's own would drown them.
    sample = sorted(set(map(_hash, phrases[:_PHRASES_AT_AN_END] + phrases[-_PHRASES_AT_AN_END:])))
    return Outline(np.array(list(map(tuple, paths)), PATH), np.array(names, NAME), np.array(sample, np.uint32))


def _place(outer: tuple[str, ...], tag: str, names: tuple[str, ...]) -> tuple[str, ...]:
    if names:
        return (".".join((tag, *names)),)
    return outer if tag in _PROSE else (outer[0], *(*outer[1:], tag)[-_STEPS_FROM_A_NAME:])


def _folded(root: LexborNode) -> _Path:
    top, count = _Path(), 1
    level = [(root, top)]
    for _ in range(MAX_DEPTH):
        below = []
        for element, path in level:
            for node in element.iter(include_text=True):
                tag = node.tag or "-"
                if tag == "-text":
                    path.texts.append(node.text_content or "")
                elif tag[0] != "-":
                    given = node.attributes
                    other = given.get(_NAMING_ATTRIBUTE.get(tag, ""))
                    label = tag, _names(tag, given.get("class"), given.get("id"), other) if given else ()
                    if label not in path.children and count < MAX_PATHS:
                        path.children[label] = _Path()
                        count += 1
                    if tag not in _OPAQUE and label in path.children:
                        below.append((node, path.children[label]))
        level = below
    return top


@lru_cache(maxsize=4096)
def _names(tag: str, classes: str | None, identifier: str | None, other: str | None) -> tuple[str, ...]:
    names = (classes or "").split()
    if tag in ("body", "article"):
        names = [name for name in names if not _SUBJECT.match(name)]
    if identifier and tag not in _BOOKMARKS:
        names.append(f"#{identifier}")
    if other and not names:
        return (other.partition("?")[0][-60:],)
    return tuple(sorted({_NUMBER.sub("0", name.lower()) for name in names[:_MAX_NAMES]}))


def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))
