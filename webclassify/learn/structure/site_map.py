"""A site's tree as people and other programs read it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from webclassify.learn.structure.naming import readable
from webclassify.learn.structure.tree import build_tree, children_of, count_beneath, descend
from webclassify.page.urls import url_key

JSON_VERSION = 1
_LONGEST_TITLE = 30
_BRANCHES_SHOWN = 12  # of one page
_LEAVES_SHOWN = 3


class LinkedPage(NamedTuple):
    """A node of the link graph. ``aliases`` and ``links`` hold ``url_key``s."""

    url: str
    title: str
    is_seed: bool
    aliases: NDArray[np.int64]
    links: NDArray[np.int64]


@dataclass(frozen=True)
class SiteMap:
    """Pages are indexes into ``pages``. ``links`` keeps only those between two of them."""

    pages: Sequence[LinkedPage]
    links: list[NDArray[np.int32]]
    parents: list[int | None]
    upward_links: int
    repeated_links: int

    @classmethod
    def of(cls, pages: Sequence[LinkedPage]) -> Self:
        index_of = {key: index for index, page in enumerate(pages) for key in page.aliases.tolist()}
        index_of |= {url_key(page.url): index for index, page in enumerate(pages)}
        links = []
        for index, page in enumerate(pages):
            targets = dict.fromkeys(index_of.get(key, index) for key in page.links.tolist())
            links.append(np.array([target for target in targets if target != index], np.int32))
        seeds = [index for index, page in enumerate(pages) if page.is_seed]
        tree = build_tree([page.url for page in pages], lambda page: links[page].tolist(), seeds)
        return cls(pages, links, tree.parents, tree.upward_links, tree.repeated_links)

    def rows(self) -> Iterator[dict[str, Any]]:
        """Each page, followed by those beneath it."""
        beneath = count_beneath(self.parents)
        for index, depth in descend(self.parents):
            page, parent = self.pages[index], self.parents[index]
            yield {
                "id": index,
                "url": page.url,
                "title": page.title,
                "parent": parent,
                "depth": depth,
                "beneath": beneath[index],
            }

    def as_json(self) -> Iterator[str]:
        """The pages are a flat list, because JSON readers refuse the nesting of a long chain of "next" links."""
        removed = json.dumps({"upward": self.upward_links, "repeated": self.repeated_links})
        yield f'{{"version": {JSON_VERSION}, "removed_links": {removed}, "pages": ['
        for number, row in enumerate(self.rows(), 1):
            text = json.dumps(row | {"links": self.links[row["id"]].tolist()}, ensure_ascii=False)
            yield text + "," * (number < len(self.pages))
        yield "]}"

    def as_graphviz(self) -> Iterator[str]:
        yield "digraph site {"
        yield "  rankdir=LR; node [shape=box];"
        for row in self.rows():
            count = f" ({row['beneath']})" if row["beneath"] else ""
            label = _quoted(_shortened(row["title"] or row["url"]) + count)
            yield f"  {row['id']} [label={label}, URL={_quoted(row['url'])}];"
            if row["parent"] is not None:
                yield f"  {row['parent']} -> {row['id']};"
        yield "}"

    def as_drawing(self, max_depth: int | None) -> Iterator[str]:
        """The largest branches first. Where there are many, the rest are counted. ``None`` draws every page."""
        children, beneath = children_of(self.parents), count_beneath(self.parents)

        def entries(parent: int | None, indent: str, depth: int) -> list[tuple[str, int | None, str, int]]:
            ranked = sorted(children.get(parent, []), key=lambda page: -beneath[page])
            branches = sum(beneath[page] > 0 for page in ranked)
            shown = ranked if max_depth is None else ranked[: min(_BRANCHES_SHOWN, branches + _LEAVES_SHOWN)]
            rest = sum(beneath[page] + 1 for page in ranked[len(shown) :])
            lines: list[tuple[str, int | None]] = [(self._line(page, beneath[page]), page) for page in shown]
            lines += [(f"… {rest:,} more", None)] * bool(rest)
            joints = [("├─ ", "│  ")] * (len(lines) - 1) + [("└─ ", "   ")] if depth else [("", "")] * len(lines)
            return [
                (indent + joint + text, page, indent + rail, depth)
                for (text, page), (joint, rail) in zip(lines, joints, strict=False)
            ][::-1]

        stack = entries(None, "", 0)
        while stack:
            line, page, indent, depth = stack.pop()
            yield line
            if page is not None and (max_depth is None or depth < max_depth):
                stack += entries(page, indent, depth + 1)

    def _line(self, index: int, beneath: int) -> str:
        page, parent = self.pages[index], self.parents[index]
        origin = "" if parent is None else "/".join(self.pages[parent].url.split("/")[:3])
        address = page.url.removeprefix(origin) if page.url.startswith(f"{origin}/") else page.url
        return f"{readable(address)}  {_shortened(page.title)}".rstrip() + (f"  ({beneath:,})" if beneath else "")


def _shortened(title: str) -> str:
    return title if len(title) <= _LONGEST_TITLE else f"{title[: _LONGEST_TITLE - 1]}…"


def _quoted(text: str) -> str:
    escaped = " ".join(text.split()).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return f'"{escaped}"'
