"""One walk over the tree, which leaves the page as a reader sees it: lines of text inside nested boxes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from webclassify.page import rules
from webclassify.page.dates import NUMERIC_DAY
from webclassify.page.filetypes import is_attachment

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BOXES = HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "div"),
    *("dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "legend", "li", "main"),
    *("marquee", "menu", "nav", "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul"),
}
UNSEEN = frozenset(
    {"head", "script", "style", "title", "template", "svg", "select", "textarea", "button", "noscript", "rt", "rp"}
    | {"-comment", "input", "meta", "link", "noframes", "noembed", None}
)
_EMBEDS = frozenset({"img", "video", "audio", "source", "embed", "iframe", "frame", "area"})
_EMPHASIS = frozenset({"b", "strong", "em", "mark"})
_LONGEST_TEXT = 2000  # of an anchor, with its white space
_LONGEST_SCRIPT = 10_000
_LONGEST_NAME = 200
_LONGEST_CELL = 300  # a row with more in one cell lays the page out; it is no row of data

HIDDEN = re.compile(r"display\s*:\s*none|font-size\s*:\s*0(?:px)?\s*(?:;|$)", re.IGNORECASE)
_ROW_DATE = re.compile(rf"(?<!\d){NUMERIC_DAY}[])]?$")
_WRITTEN_LINK = re.compile(r"""<a [^<>]*?href=\\?["']([^"'\\<>\s]+)\\?["'][^<>]*>([^<>'"]+)</a>""")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_NOISE_NAME = re.compile("|".join(f"(?P<{noise}>{words})" for noise, words in rules.NOISE_NAMES.items()))
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x9f\u200b\ufeff]")

Attributes = dict[str, str | None]


@dataclass(slots=True, eq=False)
class Box:
    """A block-level element. It holds ``lines[start:end]``."""

    tag: str
    name: str  # its class, id and role
    parent: "Box | None"
    start: int
    noise: str | None = None  # what its own markup says
    end: int = 0
    anchors: int = 0
    cells: int = 0  # of a row: how many it has
    column: int = 0  # of a cell: how many come before it
    score: float = 0.0
    inherited: str | None = None  # the noise of the outermost marked box around it, or its own


@dataclass(slots=True, eq=False)
class Reference:
    """A link, or an embedded image, player or frame."""

    tag: str
    attributes: Attributes
    text: str = ""
    is_attachment: bool = False


@dataclass(slots=True, eq=False)
class Line:
    """Text between two line breaks, or a table's row with tabs between its cells. It may hold only references."""

    text: str
    box: Box
    size: float
    linked: float  # how much of the size is anchors
    emphasis: str
    references: list[Reference]
    noise: str | None = None
    opens_section: bool = False  # it is the heading of noise, such as 网友评论
    mostly_links: bool = field(init=False)
    attaches: bool = False  # it links to an attachment, and is not a dated row of a list of documents

    def __post_init__(self) -> None:
        self.mostly_links = self.linked > rules.LINK_LINE * self.size
        for link in self.references:
            if link.tag == "a" and is_attachment(link.attributes.get("href") or "", link.text):
                link.is_attachment = True
                self.attaches = not _ROW_DATE.search(self.text)


@dataclass(slots=True)
class Layout:
    lines: list[Line] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)  # those that hold a line, each after all that it contains


def size_of(text: str) -> float:
    """How much a text says. A Chinese character counts 1 and a letter a third, as their UTF-8 lengths do."""
    return len(text.encode()) / 3


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _NAME_WORD.findall(name))


@lru_cache(maxsize=4096)
def noise_named(name: str) -> str | None:
    """The kind of noise that a class or an id names."""
    words = name_words(name)
    for before, word in zip(("", *words), words, strict=False):
        if before not in rules.QUALIFIERS and (found := _NOISE_NAME.fullmatch(word)):
            return found.lastgroup
    return None


def lay_out(tree: LexborHTMLParser) -> Layout:
    return _Walk().run(tree.root) if tree.root else Layout()


class _Walk:
    def __init__(self) -> None:
        self._layout = Layout()
        self._box = Box("html", "", None, 0)
        self._pieces: list[str] = []
        self._linked: list[str] = []
        self._emphasised: list[str] = []
        self._references: list[Reference] = []
        self._anchor: Reference | None = None
        self._preformatted = 0

    def run(self, root: LexborNode) -> Layout:
        """This loop is the largest cost of a crawl, so it keeps its own stack and calls out only for boxes."""
        pieces, linked, emphasised = self._pieces, self._linked, self._emphasised
        stack: list[tuple[Iterator[LexborNode], str]] = []
        children, inside = root.iter(include_text=True), "html"
        emphasis = 0
        while True:
            for node in children:
                tag = node.tag or ""
                if tag == "-text":
                    text = node.text_content or ""
                    if pieces or self._preformatted or not text.isspace():
                        pieces.append(text)
                        if self._anchor:
                            if len(self._anchor.text) < _LONGEST_TEXT:
                                self._anchor.text += text
                            linked.append(text)
                        elif emphasis:
                            emphasised.append(text)
                    continue
                if tag in BOXES:
                    self._open_box(tag, node.attributes)
                elif tag == "a":
                    self._open_anchor(node.attributes)
                elif tag in UNSEEN:
                    if tag == "script":
                        self._read_written_links(node.text())
                    continue
                elif tag == "br" or tag == "hr":
                    self._end_line()
                    continue
                elif tag in _EMBEDS:
                    self._embed(tag, node.attributes)
                    if tag != "video" and tag != "audio":
                        continue
                elif tag in _EMPHASIS:
                    emphasis += 1
                elif (style := node.attributes.get("style")) and HIDDEN.search(style) and not node.css_first("a"):
                    continue
                stack.append((children, inside))
                children, inside = node.iter(include_text=True), tag
                break
            else:
                if inside in BOXES:
                    self._close_box()
                elif inside == "a":
                    self._anchor = None
                elif inside in _EMPHASIS:
                    emphasis -= 1
                    if emphasised:
                        emphasised.append(" ")
                if not stack:
                    self._close_box()
                    return self._layout
                children, inside = stack.pop()

    def _open_box(self, tag: str, attributes: Attributes) -> None:
        if self._pieces or self._references:
            self._end_line()
        name, noise = "", rules.NOISE_TAGS.get(tag)
        if attributes and tag != "body":
            name = f"{attributes.get('class') or ''} {attributes.get('id') or ''} {attributes.get('role') or ''}"
            name = name[:_LONGEST_NAME]
            noise = noise or noise_named(name)
            if "hidden" in attributes or ((style := attributes.get("style")) and HIDDEN.search(style)):
                noise = noise or "hidden"
        if tag == "pre":
            self._preformatted += 1
        parent, self._box = self._box, Box(tag, name, self._box, len(self._layout.lines), noise)
        if parent.tag == "tr":
            self._box.column = parent.cells
            parent.cells += 1

    def _close_box(self) -> None:
        if self._pieces or self._references:
            self._end_line()
        box = self._box
        if box.tag == "tr":
            self._join_cells(box)
        elif box.tag == "pre":
            self._preformatted -= 1
        box.end = len(self._layout.lines)
        if box.end > box.start:
            self._layout.boxes.append(box)
        if box.parent:
            box.parent.anchors += box.anchors
            self._box = box.parent

    def _open_anchor(self, attributes: Attributes) -> None:
        href = attributes.get("href")
        is_target = not href and ("name" in attributes or "id" in attributes)
        if not is_target and not (self._box.tag in HEADINGS and href and href[0] == "#"):
            self._anchor = Reference("a", attributes)
            self._references.append(self._anchor)
            self._box.anchors += 1

    def _read_written_links(self, script: str) -> None:
        """Many government sites write a notice's attachments from a string in a script."""
        if len(script) < _LONGEST_SCRIPT and "document.write" in script:
            for href, text in _WRITTEN_LINK.findall(script):
                if is_attachment(href, text):
                    self._references.append(Reference("a", {"href": href}, text))

    def _embed(self, tag: str, attributes: Attributes) -> None:
        if tag == "img" and self._anchor and (alt := attributes.get("alt") or attributes.get("title")):
            self._anchor.attributes.setdefault("alt", alt)
        self._references.append(Reference(tag, attributes))

    def _end_line(self) -> None:
        raw = "".join(self._pieces)
        text = raw.strip("\r\n").rstrip() if self._preformatted else " ".join(raw.split())
        if not text.isprintable():
            text = _INVISIBLE.sub("", text) if self._preformatted else _INVISIBLE.sub("", text).strip()
        if text or (self._references and not self._anchor):
            linked = size_of(" ".join("".join(self._linked).split())) if self._linked else 0.0
            emphasis = " ".join("".join(self._emphasised).split()) if self._emphasised else ""
            self._layout.lines.append(Line(text, self._box, size_of(text), linked, emphasis, self._references))
            self._references = []
        if self._anchor and raw and len(self._anchor.text) < _LONGEST_TEXT:
            self._anchor.text += " "
        self._pieces.clear()
        self._linked.clear()
        self._emphasised.clear()

    def _join_cells(self, row: Box) -> None:
        """Make one line of a row whose cells hold a line each."""
        lines, boxes = self._layout.lines, self._layout.boxes
        if len(lines) - row.start < 2:
            return
        first = len(boxes)
        while first and boxes[first - 1].start >= row.start:
            first -= 1
            if boxes[first].end - boxes[first].start > 1:
                return
        cells = lines[row.start :]
        if any(cell.size > _LONGEST_CELL or cell.box is row for cell in cells):
            return
        texts = [""] * row.cells
        for cell in boxes[first:]:
            if cell.parent is row:
                texts[cell.column] = lines[cell.start].text
        del boxes[first:]
        lines[row.start :] = [
            Line(
                "\t".join(texts).rstrip(),
                row,
                sum(cell.size for cell in cells),
                sum(cell.linked for cell in cells),
                " ".join(cell.emphasis for cell in cells if cell.emphasis),
                [reference for cell in cells for reference in cell.references],
            )
        ]
