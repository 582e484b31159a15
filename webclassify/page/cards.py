"""Cards: a list's rows whose title is no link, as an empty link covers the row or a 阅读全文 ends it."""

from collections import defaultdict

from webclassify.page import rules
from webclassify.page.layout import HEADINGS, Box, Layout, Line, Reference, name_words

_CARD_LINES = 10
_TITLE_LINES = 3  # a card's title is among its first lines
_ALIKE = 3


def link_card_titles(layout: Layout) -> None:
    """Make each card's title its link, as in any other list. One card is enough if its link names the title."""
    alike: dict[object, list[tuple[Line, Line, Reference]]] = defaultdict(list)
    for line in [line for line in layout.lines if line.references and line.size < 10]:
        for link in line.references:
            if rules.is_vague(link.text.strip()) and _is_bare(link, line) and (card := _card_around(layout, line.box)):
                box, title = card
                label = link.attributes.get("aria-label") or link.attributes.get("title") or ""
                is_named = "".join(title.text.split()) in "".join(label.split())
                alike[None if is_named else (box.parent, box.tag, name_words(box.name)[:1])].append((title, line, link))
    for markup, cards in alike.items():
        if markup is None or len({link.attributes["href"] for _, _, link in cards}) >= _ALIKE:
            for title, line, link in cards:
                if not title.linked:
                    line.references = [other for other in line.references if other is not link]
                    title.references.append(Reference("a", link.attributes, title.text))
                    title.linked, title.mostly_links = title.size, True


def _is_bare(link: Reference, line: Line) -> bool:
    """For a link with a vague text, or none."""
    if link.tag != "a" or link.is_attachment or (link.attributes.get("href") or "#").startswith(("#", "javascript:")):
        return False
    return bool(link.text.strip()) or all(other.tag != "img" for other in line.references)


def _card_around(layout: Layout, inner: Box) -> tuple[Box, Line] | None:
    box: Box | None = inner
    while box and box.end - box.start <= _CARD_LINES:
        lines = layout.lines[box.start : box.end]
        for line in lines[:_TITLE_LINES]:
            if line.box.tag in HEADINGS and line.text:
                # A heading over rows of links, with its 更多, names a list.
                is_card = not line.linked and line.box.tag != "h1" and not any(other.linked > 8 for other in lines)
                return (box, line) if is_card and len(lines) > 1 else None
        box = box.parent
    return None
