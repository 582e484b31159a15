"""The elements that a reader would click to see the next page."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from webclassify.page.pager_words import ARROWS, page_number, pager_role
from webclassify.templates.document import Element
from webclassify.templates.shown_text import squeeze
from webclassify.watch.notices.model import Reply

_MOST = 10
_CLICKABLE = "//a | //*/*[@onclick] | //option | //button | //input[@type='submit' or @type='button' or @type='image']"
_NAMED = re.compile(r"(?<![a-z])next(?:page|btn)?(?![a-z])|(?:page|btn)next", re.IGNORECASE)
_MARKED = re.compile(r"cur|activ|select|this|now|hover|\bon\b", re.IGNORECASE)
_OTHER_WORDS = re.compile(r"[上下]一?[篇条张步题]|提交|继续|确[定认]|step|submit|continue", re.IGNORECASE)


def next_controls(reply: Reply, *, drawn: bool = False) -> Iterator[Element]:
    """Surest first: by their words, by name, by the next page's number, and by an arrow.

    In a page that scripts have ``drawn``, any small element may listen for a click.
    """
    clickable = reply.document.root.xpath(f"{_CLICKABLE} | //li[not(*)] | //span[not(*)]" if drawn else _CLICKABLE)
    short = [(element, label) for element in clickable if len(label := label_of(element)) < 16]
    worded = [element for element, label in short if pager_role(label) == "next"][:_MOST]
    yield from filter(_is_enabled, worded)
    # Where a pager says "next", an arrow elsewhere in the page is a calendar's or a slide show's.
    near = {holder for element in worded for holder in islice(element.iterancestors(), 2)}
    short = [one for one in short if not worded or near.intersection(islice(one[0].iterancestors(), 3))]
    numbers = {element: number for element, label in short if (number := page_number(label)) is not None}
    wanted = _selected_number(numbers, reply) + 1
    for found_so in (
        (element for element, label in short if _is_named_next(element) and not _OTHER_WORDS.search(label)),
        filter(_is_in_pager, [element for element, number in numbers.items() if number == wanted][:_MOST]),
        filter(_is_in_pager, [element for arrow in ARROWS for element, label in short if label == arrow][:_MOST]),
    ):
        yield from islice(filter(_is_enabled, found_so), _MOST)


def _is_enabled(element: Element) -> bool:
    names = f"{element.get('class', '')} {element.getparent().get('class', '')}"
    return element.get("disabled") is None and not re.search(r"(?<![\w:])disabled?\b", names)


def label_of(element: Element) -> str:
    if text := squeeze("".join(islice(element.itertext(), 10))):
        return text
    stated = (
        inner.get(name) for inner in islice(element.iter(), 3) for name in ("title", "alt", "aria-label", "value")
    )
    return squeeze(next(filter(None, stated), ""))


def _is_named_next(element: Element) -> bool:
    names = (element.get("rel"), element.get("class"), element.get("id"), element.getparent().get("class"))
    return _NAMED.search(" ".join(filter(None, names))) is not None


def current_number(blocks: Sequence[Element], reply: Reply) -> int:
    """That of the page which a pager marks, as a list may be entered in its middle. Else its place in the walk."""
    for element in (inner for block in blocks for inner in islice(block.iter(), 200)):
        is_marked = _MARKED.search(element.get("class", "")) or element.get("selected") is not None
        if is_marked and (number := page_number(label_of(element))) and not _sets_size(element):
            return max(number, reply.step.number)
    text = " ".join(text for block in blocks for text in islice(block.itertext(), 200))
    stated = re.findall(r"第\s*([0-9]{1,6})\s*[页頁]", text)
    return int(stated[0]) if len(stated) == 1 else reply.step.number


def _sets_size(element: Element) -> bool:
    """In a menu of 10, 20 or 50 rows a page."""
    return element.tag == "option" and page_number(label_of(element.getparent()[0])) != 1


def _selected_number(numbers: dict[Element, int], reply: Reply) -> int:
    selected = (n for element, n in numbers.items() if element.get("selected") is not None and not _sets_size(element))
    return next(selected, reply.step.number)


def _is_in_pager(element: Element) -> bool:
    """Among other numbers, but not a month's worth in a table, which is a calendar."""
    for holder in islice(element.iterancestors(), 3):
        text = " ".join(islice(holder.itertext(), 200))
        if len(re.findall(r"(?<![\d-])\d{1,4}(?![\d-])", text)) > 1:
            return (len("".join(text.split())) < 150 and holder.tag != "tr") or element.tag == "option" or "页" in text
    return False
