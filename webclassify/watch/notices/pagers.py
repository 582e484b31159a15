"""Which "next" belongs to a page's list, and not to a survey or a wizard beside it.

A link is harmless to follow. A form or a script's call is sent only for the list's own pager.
"""

from collections.abc import Iterator
from itertools import islice, takewhile

from webclassify.page.pager_words import TOTAL, without_pager_words
from webclassify.templates.document import Element
from webclassify.watch.notices.controls import next_controls
from webclassify.watch.notices.detection import find_lists
from webclassify.watch.notices.model import Reply

_QUESTIONS = (
    "descendant-or-self::textarea"
    " | descendant-or-self::input[contains(' radio checkbox password file email tel ', concat(' ', @type, ' '))]"
)
_SHOWN_TEXT = "descendant-or-self::*[not(self::script or self::style or self::a or self::option)]/text()"
_OTHER_CHARACTERS = 3
_LONGEST_PAGER = 100


def lists_controls(reply: Reply, *, drawn: bool = False) -> list[Element]:
    """The next controls, without those that belong to another list than the likeliest, if that has any."""
    controls = list(next_controls(reply, drawn=drawn))
    lists = find_lists(reply) if controls else []
    theirs = {pager for found in lists[1:] for pager in found.pagers if lists[0].has_pager}
    return [control for control in controls if control not in theirs]


def own_next_controls(reply: Reply, *, drawn: bool = False) -> Iterator[Element]:
    """Those that stand right by the list, among nothing but a pager's words, and ask the reader nothing."""
    if not (controls := lists_controls(reply, drawn=drawn)):
        return
    rows = [entry.element for found in find_lists(reply) if found.has_pager for entry in found.entries]
    holders = {holder for row in rows for holder in (row, *row.iterancestors())}
    for control in controls:
        around = _surroundings(control, holders)
        said = "".join(text for element in around for text in element.xpath(_SHOWN_TEXT))
        other = without_pager_words(said)
        whole = " ".join(text for element in around for text in element.itertext())
        is_pager = len(other) <= _OTHER_CHARACTERS or (len(other) < _LONGEST_PAGER and TOTAL.search(whole))
        if is_pager and not any(_asks_questions(element) for element in around):
            yield control


def _asks_questions(element: Element) -> bool:
    return bool(element.xpath(_QUESTIONS))


def _surroundings(control: Element, holders: set[Element]) -> list[Element]:
    """The control's block beside the list, and what stands between the two. With no list, its form or its parent."""
    path = list(takewhile(lambda node: node not in holders, (control, *control.iterancestors())))
    if not holders or not path:
        return [next(control.iterancestors("form"), control.getparent())]
    for preceding in (True, False):
        near = list(islice(path[-1].itersiblings(preceding=preceding), 50))
        between = list(takewhile(lambda node: node not in holders, near))
        if len(between) < len(near):
            return [path[-1], *between]
    return [path[-1]]
