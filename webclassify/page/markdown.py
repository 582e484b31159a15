"""An article's lines as Markdown, with their headings, lists, tables, code and links."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from urllib.parse import quote

from webclassify.page.layout import HEADINGS, Box, Line
from webclassify.page.model import Marked
from webclassify.page.urls import Resolver

_SPECIAL = re.compile(r"[\\`*_\[\]<>|~]|&(?=#?\w+;)")
_OPENS_A_BLOCK = re.compile(r"^(?:(?=[#+=-])|\d{1,9}(?=[.)](?:\s|$)))")
_NUMBER = re.compile(r"(\d{1,9})[.)]\s*(?!\d)")
_DEEPEST = 6


def mark_lines(lines: Iterable[Line], resolve: Resolver) -> Iterator[Marked]:
    listed: Box | None = None
    for line in lines:
        boxes = list(_around(line.box))
        tags, items = [box.tag for box in boxes], [box for box in boxes if box.tag == "li"]
        if "pre" in tags:
            yield from (Marked(text, text, "code") for text in line.text.split("\n") if line.text)
        elif not (inline := _inline(line, resolve)):
            continue
        elif heading := next((tag for tag in tags if tag in HEADINGS), None):
            yield Marked(line.text, f"{'#' * max(2, int(heading[1]))} {inline}", "paragraph")
        elif line.box.tag == "tr" and "\t" in line.text:
            yield Marked(line.text, inline, "row")
        elif items:
            number = _NUMBER.match(inline) if items[0].parent and items[0].parent.tag == "ol" else None
            bullet = "   " if items[0] is listed else f"{number[1]}. " if number else "- "
            said = _plain_start(inline[number.end() :] if number and items[0] is not listed else inline)
            yield Marked(line.text, bullet + said, "item", min(len(items), _DEEPEST))
            listed = items[0]
        else:
            yield Marked(line.text, "> " * ("blockquote" in tags) + _plain_start(inline), "paragraph")


def render(title: str, text: str, marked: Sequence[Marked]) -> str:
    """The ``text`` in the markup of the ``marked`` lines. It may lack some of them, or have others."""
    lines, place = text.split("\n"), 0
    wanted, chosen = set(lines), list[Marked]()
    for one in marked:
        if not one.text and one.kind != "code":  # a picture
            chosen.append(one)
        elif one.text in wanted and one.text in lines[place : place + 50]:
            end = lines.index(one.text, place)
            chosen += [*map(_paragraph, filter(None, lines[place:end])), one]
            place = end + 1
    chosen += map(_paragraph, filter(None, lines[place:]))
    blocks = [f"# {_escaped(' '.join(title.split()))}"] if title else []
    for kind, group in groupby(chosen, lambda one: one.kind):
        blocks += _blocks(kind, list(group))
    return "\n\n".join(blocks) + "\n"


def _blocks(kind: str, lines: Sequence[Marked]) -> list[str]:
    texts = [line.markdown for line in lines]
    if kind == "code":
        fence = "`" * max([2, *map(len, re.findall("`+", "\n".join(texts)))]) + "`"
        return ["\n".join([fence, *texts, fence])]
    if kind == "item":
        # A list may itself stand in an item of the page's layout, and no item is more than a level below the last.
        top, depth, indented = lines[0].depth, 0, list[str]()
        for line in lines:
            depth = min(depth + bool(indented), max(0, line.depth - top))
            indented.append("    " * depth + line.markdown)
        return ["\n".join(indented)]
    if kind == "row":
        rows = [text.split("\t") for text in texts]
        rows.insert(1, ["---"] * (width := max(map(len, rows))))
        return ["\n".join(f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in rows)]
    return texts


def _around(box: Box | None) -> Iterator[Box]:
    while box:
        yield box
        box = box.parent


def _inline(line: Line, resolve: Resolver) -> str:
    pieces, rest = [], line.text
    for reference in line.references:
        given = reference.attributes
        if reference.tag == "img" and (url := resolve(given.get("data-src") or given.get("src") or "")):
            pieces.append(f"![{_escaped(' '.join((given.get('alt') or '').split()))}]({_destination(url)})")
        elif reference.tag == "a" and (url := resolve(given.get("href") or "")):
            anchor = " ".join(reference.text.split())
            if anchor and anchor in rest:
                before, _, rest = rest.partition(anchor)
                pieces += [re.sub("!$", r"\\!", _escaped(before)), f"[{_escaped(anchor)}]({_destination(url)})"]
    return "".join(pieces) + _escaped(rest)


def _destination(url: str) -> str:
    return quote(url, safe="%/:?=&#+,;~$!@", errors="replace")


def _paragraph(text: str) -> Marked:
    is_row = "\t" in text.strip()
    return Marked(text, _escaped(text), "row") if is_row else Marked(text, _plain_start(_escaped(text)), "paragraph")


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _plain_start(inline: str) -> str:
    return _OPENS_A_BLOCK.sub(r"\g<0>\\", inline.strip())
