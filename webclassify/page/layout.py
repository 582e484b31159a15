"""One walk over the tree, which leaves the page as a reader sees it: lines of text inside nested boxes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from webclassify.page import addresses, rules
from webclassify.page.dates import NUMERIC_DAY
from webclassify.page.filetypes import calls_it_attached, is_attachment, may_be_a_file, names_a_document
from webclassify.page.grid import Grid
from webclassify.page.memo import memoised
from webclassify.page.numerals import ListCounter, exponent
from webclassify.page.sentences import size_of
from webclassify.page.tidying import is_unseen, tidy
from webclassify.page.tree import Landmarks, landmarks_of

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
_EMBEDS = frozenset({"img", "video", "audio", "source", "embed", "iframe", "frame", "area", "object"})
_EMPHASIS = frozenset({"b", "strong", "em", "mark"})
_NOT_INLINE = UNSEEN | _EMBEDS | {"br", "hr"}
_STATEFUL = frozenset({"pre", "tr", "ol", "li"})  # the boxes whose opening needs more than a Box
_LONGEST_TEXT = 2000  # of an anchor, with its white space
_LONGEST_CLICKED = 300  # a larger element that reacts to a click is no link
_LONGEST_NAME = 200
_LONGEST_FILLER = 200
_MOST_COLUMNS = 200
_LONGEST_CELL = 300  # a row with more in one cell lays the page out; it is no row of data

HIDDEN = re.compile(r"display\s*:\s*none|font-size\s*:\s*0(?:px)?\s*(?:;|$)", re.IGNORECASE)
_ROW_DATE = re.compile(rf"(?<!\d){NUMERIC_DAY}[])]?$")
_FILE_ICON = re.compile(r"(?<![a-z])(?:pdf|docx?|word|xlsx?|excel|rar|zip)\d*\.(?:gif|png|svg)$")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_NOISE_NAME = re.compile("|".join(f"(?P<{noise}>{words})" for noise, words in rules.NOISE_NAMES.items()))
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x9f\u200b\ufeff]")

STAMPS = ("datetime", "data-time", "data-timestamp", "data-date", "data-datetime", "data-pubtime", "title")
_TELLING = frozenset({"onclick", *addresses.CLICKED, *addresses.VIEWED, *STAMPS})  # most elements have none of them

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
    column: int = 0  # of a cell
    score: float = 0.0
    inherited: str | None = None  # the noise of the outermost marked box around it, or its own


@dataclass(slots=True, eq=False)
class Reference:
    """A link, or an embedded image, player or frame."""

    tag: str
    attributes: Attributes
    text: str = ""
    is_attachment: bool = False
    lacks_address: bool = False  # its text names a document, and only a script knows where that is


@dataclass(slots=True, eq=False)
class Line:
    """Text between two line breaks, or a table's row with tabs between its cells. It may hold only references."""

    text: str
    box: Box
    size: float
    linked: float  # how much of the size is anchors
    emphasis: str
    references: list[Reference]
    mostly_links: bool
    noise: str | None = None
    opens_section: bool = False  # it is the heading of noise, such as 网友评论
    attaches: bool = False  # it links to an attachment, and is not a dated row of a list of documents

    def find_attachments(self) -> None:
        is_labelled, icon = "附" in self.text and calls_it_attached(self.text), ""
        for link in self.references:
            if link.tag == "img":
                icon = (link.attributes.get("src") or "")[-12:]
            elif link.tag == "a":
                href = link.attributes.get("href") or ""
                is_announced = is_labelled or (icon and _FILE_ICON.search(icon)) or "download" in link.attributes
                if link.is_attachment or is_attachment(href, link.text) or (is_announced and may_be_a_file(href)):
                    link.is_attachment = True
                    self.attaches = not _ROW_DATE.search(self.text)
                elif href in ("", "#") or href.startswith("javascript:"):
                    link.lacks_address = names_a_document(link.text)
                    self.attaches |= link.lacks_address
                icon = ""


@dataclass(slots=True)
class Layout:
    lines: list[Line] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)  # those that hold a line, each after all that it contains
    items: list[tuple[Box, str]] = field(default_factory=list)  # of ordered lists, each with its number
    stamps: list[tuple[int, Attributes]] = field(default_factory=list)  # that may state a date, by their line's index
    scripts: list[tuple[int, str]] = field(default_factory=list)  # by the same


@memoised
def name_words(name: str) -> tuple[str, ...]:
    return tuple(map(str.lower, _NAME_WORD.findall(name)))


@memoised
def noise_named(name: str) -> str | None:
    """The kind of noise that a class or an id names."""
    words = name_words(name)
    if not any(map(_noise_word, words)):
        return None
    for before, word in zip(("", *words), words, strict=False):
        if before not in rules.QUALIFIERS and (noise := _noise_word(word)):
            return noise
    return None


@memoised
def names_content(name: str) -> bool:
    return any(map(rules.CONTENT_NAMES.fullmatch, name_words(name)))


@memoised
def _noise_word(word: str) -> str | None:
    found = _NOISE_NAME.fullmatch(word)
    return found.lastgroup if found else None


@memoised
def _hides(style: str) -> bool:
    return HIDDEN.search(style) is not None


def lay_out(tree: LexborHTMLParser, landmarks: Landmarks | None = None) -> Layout:
    """It changes the tree: see ``tidying``."""
    return _Walk(tidy(landmarks or landmarks_of(tree))).run(tree.root) if tree.root else Layout()


class _Walk:
    def __init__(self, hidden: set[str]) -> None:
        self._hidden = hidden
        self._layout = Layout()
        self._lines = self._layout.lines
        self._box = Box("html", "", None, 0)
        self._pieces: list[str] = []
        self._linked: list[str] = []
        self._emphasised: list[str] = []
        self._references: list[Reference] = []
        self._anchor: Reference | None = None
        self._clicked: Box | None = None  # the box that the anchor is
        self._preformatted = 0
        self._counters: dict[Box | None, ListCounter] = {}
        self._grids: dict[Box | None, Grid] = {}
        self._rows: dict[Box | None, list[tuple[Line, dict[int, str]]]] = {}  # by table, with their cells by column

    def run(self, root: LexborNode) -> Layout:
        """This loop is the largest cost of a crawl, so it keeps its own stack and calls out only for boxes."""
        pieces, linked, emphasised = self._pieces, self._linked, self._emphasised
        stack: list[tuple[LexborNode | None, str]] = []
        following, inside = root.first_child, "html"
        emphasis = 0
        while True:
            while following is not None:
                node = following
                following = node.next
                if (text := node.text_content) is not None:
                    if pieces or self._preformatted or not text.isspace():
                        pieces.append(text)
                        if (anchor := self._anchor) is not None:
                            if len(anchor.text) < _LONGEST_TEXT:
                                anchor.text += text
                            linked.append(text)
                        elif emphasis:
                            emphasised.append(text)
                    continue
                if (tag := node.tag or "") in BOXES:
                    self._open_box(node, tag)
                    tag = "box"
                elif tag == "a":
                    self._open_anchor(node.attributes)
                elif tag not in _NOT_INLINE:
                    if attributes := node.attributes:
                        style = attributes.get("style") or ""
                        is_hidden = attributes.get("class") in self._hidden or "hidden" in attributes
                        if (is_hidden or (style and is_unseen(style))) and _is_filler(node, style):
                            continue
                        if not _TELLING.isdisjoint(attributes) and self._heed(node, attributes):
                            tag = "a"
                        elif "super" in style:
                            tag = "sup"
                    if tag in _EMPHASIS:
                        emphasis += 1
                        tag = "emphasis"
                    elif tag == "sup" and (power := self._exponent(node)):
                        pieces.append(power)
                        continue
                    elif tag != "a":
                        tag = ""
                elif tag == "br" or tag == "hr":
                    self._end_line()
                    continue
                elif tag in _EMBEDS:
                    self._embed(tag, node.attributes)
                    if tag != "video" and tag != "audio" and tag != "object":
                        continue
                else:
                    if tag == "script" and (script := node.text()):
                        self._read_script(script)
                    elif tag == "button" or tag == "input":
                        self._read_button(node)
                    continue
                stack.append((following, inside))
                following, inside = node.first_child, tag
            if inside == "box":
                self._close_box()
            elif inside == "a":
                self._anchor = None
            elif inside == "emphasis":
                emphasis -= 1
                if emphasised:
                    emphasised.append(" ")
            if not stack:
                self._close_box()
                return self._layout
            following, inside = stack.pop()

    def _open_box(self, node: LexborNode, tag: str) -> None:
        if self._pieces or self._references:
            self._end_line()
        attributes, parent = node.attributes, self._box
        box = self._box = Box(tag, "", parent, len(self._lines), rules.NOISE_TAGS.get(tag))
        if tag in _STATEFUL or parent.tag == "tr":
            self._count(box, parent, attributes)
        if not attributes:
            return
        if len(attributes) == 1 and (classes := attributes.get("class")) and tag != "body":  # as most are
            name = box.name = f"{classes}  "[:_LONGEST_NAME]
            box.noise = box.noise or noise_named(name)
            return
        if tag != "body":
            name = f"{attributes.get('class') or ''} {attributes.get('id') or ''} {attributes.get('role') or ''}"
            name = box.name = name[:_LONGEST_NAME]
            box.noise = box.noise or noise_named(name)
            if "hidden" in attributes or ((style := attributes.get("style")) and _hides(style)):
                box.noise = box.noise or "hidden"
        if not _TELLING.isdisjoint(attributes) and self._heed(node, attributes):
            self._clicked = box

    def _count(self, box: Box, parent: Box, attributes: Attributes) -> None:
        """Keep track of listings, of a table's rows and columns, and of a list's numbers."""
        tag = box.tag
        if tag == "li" and parent.tag != "tr":
            if parent in self._counters and (number := self._counters[parent].next(attributes)):
                self._layout.items.append((box, number))
            return
        if tag == "pre":
            self._preformatted += 1
        if parent.tag == "tr" and parent.parent in self._grids:
            box.column = self._grids[parent.parent].place(attributes)
        elif tag == "tr":
            (self._grids.get(parent) or self._grids.setdefault(parent, Grid())).next_row()
        elif tag == "ol" and not self._preformatted:
            self._counters[box] = ListCounter(attributes)

    def _close_box(self) -> None:
        if self._pieces or self._references:
            self._end_line()
        box = self._box
        if box is self._clicked:
            self._anchor = None
        if box.tag == "tr":
            self._join_cells(box)
        elif self._rows and box in self._rows:
            self._align_rows(box)
        elif self._preformatted and box.tag == "pre":
            self._preformatted -= 1
        box.end = len(self._lines)
        if box.end > box.start:
            self._layout.boxes.append(box)
        if (parent := box.parent) is not None:
            parent.anchors += box.anchors
            self._box = parent

    def _open_anchor(self, attributes: Attributes) -> None:
        href = attributes.get("href")
        is_scripted = not href or href[0] == "#" or (href[0] in "jJ" and href[:11].lower() == "javascript:")
        if is_scripted and (target := addresses.clicked_address(attributes)):
            attributes.setdefault("onclick", href)  # it may ask for a confirmation
            href = attributes["href"] = target
        if not href:
            if href is None and ("name" in attributes or "id" in attributes):  # a target of links
                return
        elif href[0] == "#" and self._box.tag in HEADINGS:
            return
        elif "=" in href:
            attributes["href"] = addresses.viewed_file(href) or href
        self._anchor = anchor = Reference("a", attributes)
        self._references.append(anchor)
        self._box.anchors += 1

    def _heed(self, node: LexborNode, attributes: Attributes) -> bool:
        """Note what the attributes of an element that is no <a> tell. Return whether it has been opened as a link."""
        self._layout.stamps.append((len(self._lines), attributes))
        if any(map(attributes.get, addresses.VIEWED)) and (shown := addresses.embedded_file(attributes)):
            self._attach(shown, "", attributes)
        if self._anchor or not ("onclick" in attributes or "data-href" in attributes) or node.tag == "body":
            return False
        target = addresses.clicked_address(attributes) or attributes.get("data-href")
        if not target or node.css_first("a[href]") or len(node.text(strip=True)) > _LONGEST_CLICKED:
            return False
        self._open_anchor(attributes | {"href": target})
        return True

    def _attach(self, href: str, text: str, attributes: Attributes | None = None) -> None:
        self._references.append(Reference("a", (attributes or {}) | {"href": href}, text, is_attachment=True))

    def _read_script(self, script: str) -> None:
        self._layout.scripts.append((len(self._lines), script))
        for href, text in addresses.written_files(script):
            self._attach(href, text)

    def _read_button(self, node: LexborNode) -> None:
        attributes = node.attributes
        href = addresses.clicked_address(attributes) if "onclick" in attributes else None
        if href and is_attachment(href, text := attributes.get("value") or node.text()):
            self._attach(href, text, attributes)

    def _embed(self, tag: str, attributes: Attributes) -> None:
        if tag == "img" and self._anchor and (alt := attributes.get("alt") or attributes.get("title")):
            self._anchor.attributes.setdefault("alt", alt)
        if (tag != "img" or "pdfsrc" in attributes) and (shown := addresses.embedded_file(attributes)):
            self._attach(shown, "", attributes)
        elif tag == "area" and "onclick" in attributes:
            self._references.append(
                Reference(tag, attributes | {"href": addresses.clicked_address(attributes) or attributes.get("href")})
            )
        elif tag != "object":
            self._references.append(Reference(tag, attributes))

    def _exponent(self, node: LexborNode) -> str | None:
        if self._anchor or not self._pieces or node.css_first("a"):  # a link is a footnote's
            return None
        return exponent(node.text(), self._pieces[-1])

    def _end_line(self) -> None:
        pieces, anchor = self._pieces, self._anchor
        raw = "".join(pieces)
        text = raw.strip()
        is_plain = text.isprintable() and "  " not in text and not self._preformatted  # of white space, only " " prints
        if not is_plain:
            text = _as_shown(raw, is_preformatted=self._preformatted > 0)
        if text or (self._references and anchor is None):
            size, linked = len(text.encode()) / 3, 0.0  # size_of, without the call
            if self._linked:
                own = "".join(self._linked).strip()
                linked = size if is_plain and own == text else size_of(" ".join(own.split()))
            emphasis = " ".join("".join(self._emphasised).split()) if self._emphasised else ""
            line = Line(text, self._box, size, linked, emphasis, self._references, linked > rules.LINK_LINE * size)
            if self._references:
                line.find_attachments()
            self._lines.append(line)
            self._references = []
        if anchor is not None and raw and len(anchor.text) < _LONGEST_TEXT:
            anchor.text += " "
        pieces.clear()
        if self._linked:
            self._linked.clear()
        if self._emphasised:
            self._emphasised.clear()

    def _join_cells(self, row: Box) -> None:
        """Make one line of a row whose cells hold a line each."""
        lines, boxes = self._layout.lines, self._layout.boxes
        count = len(lines) - row.start
        # One cell alone is a row of data only under such rows. Otherwise the table may be laying the page out.
        if count < 1 or (count == 1 and not (row.parent in self._rows and boxes and boxes[-1].column)):
            return
        first = len(boxes)
        while first and boxes[first - 1].start >= row.start:
            first -= 1
            if boxes[first].end - boxes[first].start > 1:
                return
        cells = lines[row.start :]
        if any(cell.size > _LONGEST_CELL or cell.box is row for cell in cells):
            return
        texts = {cell.column: lines[cell.start].text for cell in boxes[first:] if cell.parent is row}
        del boxes[first:]
        size, linked = sum([cell.size for cell in cells]), sum([cell.linked for cell in cells])
        line = Line(
            _in_columns(texts, range(max(texts, default=0) + 1)),
            row,
            size,
            linked,
            " ".join([cell.emphasis for cell in cells if cell.emphasis]),
            [reference for cell in cells for reference in cell.references],
            linked > rules.LINK_LINE * size,
        )
        line.find_attachments()
        lines[row.start :] = [line]
        self._rows.setdefault(row.parent, []).append((line, texts))

    def _align_rows(self, table: Box) -> None:
        """Word cuts a table into many more columns than it shows. Only those count in which some text begins."""
        rows = self._rows.pop(table)
        if table in self._grids and self._grids[table].has_spans:
            columns = sorted({column for _, texts in rows for column in texts})
            for line, texts in rows if len(columns) <= _MOST_COLUMNS else ():
                line.text = _in_columns(texts, columns)


def _as_shown(raw: str, *, is_preformatted: bool) -> str:
    if is_preformatted:
        return _INVISIBLE.sub("", raw.strip("\r\n").rstrip())
    text = raw.strip().replace("\n", " ")  # all that most paragraphs need, and far quicker than cutting them into words
    if "  " not in text and text.isprintable():
        return text
    text = " ".join(text.split())
    return text if text.isprintable() else _INVISIBLE.sub("", text).strip()


def _in_columns(texts: dict[int, str], columns: Iterable[int]) -> str:
    return "\t".join([texts.get(column, "") for column in columns]).rstrip()


def _is_filler(node: LexborNode, style: str) -> bool:
    """For an inline element that is not shown. A long one that is only faded out is a text that will fade in."""
    return not node.css_first("a") and (_hides(style) or len(node.text()) < _LONGEST_FILLER)
