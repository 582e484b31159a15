"""An article's lines as Markdown, with their headings, lists, tables, code, links and emphasis."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from urllib.parse import quote

from selectolax.lexbor import LexborHTMLParser

from webclassify.page.layout import HEADINGS, Box, Line
from webclassify.page.model import Marked
from webclassify.page.styles import BOLD, CODE, ITALIC, Styles
from webclassify.page.urls import Resolver

_SPECIAL = re.compile(r"[\\`*_\[\]<>|~]|&(?=#?\w+;)")
_OPENS_A_BLOCK = re.compile(r"^(?:(?=[#+=-])|\d{1,9}(?=[.)](?:\s|$)))")
_NUMBER = re.compile(r"(\d{1,9})[.)]\s*(?!\d)")
_DEEPEST = 6


def mark_lines(lines: Iterable[Line], resolve: Resolver, tree: LexborHTMLParser) -> Iterator[Marked]:
    styles = Styles(tree)
    listed: Box | None = None
    for line in lines:
        boxes = list(_around(line.box))
        tags, items = [box.tag for box in boxes], [box for box in boxes if box.tag == "li"]
        heading, own = next((tag for tag in tags if tag in HEADINGS), None), styles.of(line.text)
        if "pre" in tags:
            yield from (Marked(text, text, "code") for text in line.text.split("\n") if line.text)
        elif not (inline := _inline(line, [style & ~BOLD for style in own] if heading else own, resolve)):
            continue
        elif heading:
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
        fence = _fence("\n".join(texts), 3)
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


def _inline(line: Line, styles: Sequence[int], resolve: Resolver) -> str:
    def written(start: int, end: int) -> str:
        return _styled(line.text[start:end], styles[start:end], is_row="\t" in line.text)

    pieces, place = [], 0
    for reference in line.references:
        given = reference.attributes
        if reference.tag == "img" and (url := resolve(given.get("data-src") or given.get("src") or "")):
            pieces.append(f"![{_escaped(' '.join((given.get('alt') or '').split()))}]({_destination(url)})")
        elif reference.tag == "a" and (url := resolve(given.get("href") or "")):
            anchor = " ".join(reference.text.split())
            if anchor and (start := line.text.find(anchor, place)) >= 0:
                before, place = written(place, start), start + len(anchor)
                pieces += [re.sub("!$", r"\\!", before), f"[{written(start, place)}]({_destination(url)})"]
    return "".join(pieces) + written(place, len(line.text))


def _styled(text: str, styles: Sequence[int], *, is_row: bool) -> str:
    """Runs stand side by side, and are never nested: Markdown reads a longer row of stars in too many ways."""
    if not any(styles):
        return _escaped(text)
    pieces = []
    for style, start, end in _runs(_writable(text, styles)):
        said = text[start:end]
        if style == CODE:
            fence, gap = _fence(said, 1), " " * ("`" in said)
            pieces.append(fence + gap + (said.replace("|", r"\|") if is_row else said) + gap + fence)
        else:
            pieces.append("*" * style + _escaped(said) + "*" * style)
    return "".join(pieces)


def _writable(text: str, styles: Sequence[int]) -> list[int]:
    """Stars between a letter and a punctuation mark would be read as text, so ``**注意：**请`` is ``**注意**：请``."""
    styles = [CODE if style & CODE else style for style in styles]
    for style, start, end in list(_runs(styles)):
        if style == BOLD | ITALIC and {BOLD, ITALIC} & {*styles[max(start - 1, 0) : end + 1]}:
            styles[start:end] = [BOLD] * (end - start)
    for style, start, end in list(_runs(styles)):
        first, last = start, end
        is_stuck = style != CODE and (_is_stuck(text, start, start - 1) or _is_stuck(text, end - 1, end))
        while first < last and (text[first].isspace() or (is_stuck and _is_mark(text[first]))):
            first += 1
        while first < last and (text[last - 1].isspace() or (is_stuck and _is_mark(text[last - 1]))):
            last -= 1
        styles[start:end] = [style * (first <= place < last) for place in range(start, end)]
    return styles


def _is_stuck(text: str, inside: int, outside: int) -> bool:
    neighbour = text[outside] if 0 <= outside < len(text) else " "
    return _is_mark(text[inside]) and not neighbour.isspace() and unicodedata.category(neighbour)[0] != "P"


def _is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS"


def _runs(styles: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    end = 0
    for style, run in groupby(styles):
        start, end = end, end + len(list(run))
        yield style, start, end


def _fence(code: str, least: int) -> str:
    return "`" * max([least, *(len(ticks) + 1 for ticks in re.findall("`+", code))])


def _destination(url: str) -> str:
    return quote(url, safe="%/:?=&#+,;~$!@", errors="replace")


def _paragraph(text: str) -> Marked:
    is_row = "\t" in text.strip()
    return Marked(text, _escaped(text), "row") if is_row else Marked(text, _plain_start(_escaped(text)), "paragraph")


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _plain_start(inline: str) -> str:
    return _OPENS_A_BLOCK.sub(r"\g<0>\\", inline.strip())
