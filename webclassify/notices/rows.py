"""Reading the rows of a list: each one's link, title and date."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

from webclassify.notices.cells import date_of, plain_title, title_of
from webclassify.notices.model import Reply, Row
from webclassify.notices.targets import target_of
from webclassify.templates.document import Element

MAX_LINKS = 10_000
MAX_ROW_DEPTH = 8  # from a row down to its link
PAGER_TEXT = re.compile(r"[下后上前]一?[页頁]|[尾末][页頁]|共\s*\d+\s*[条页]|页次|加载更多|^\W*next\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Entry:
    """A row, with the elements that it was read from."""

    row: Row
    element: Element
    link: Element


Links = dict[Element, list[tuple[Element, str]]]


def links_under(reply: Reply) -> Links:
    """For each element that could be a row, the links in it and where they lead."""
    links: Links = defaultdict(list)
    for element in reply.document.root.xpath("//a[@href] | //*[@onclick or @data-href or @data-url]")[:MAX_LINKS]:
        href = target_of(element, reply.scripts)
        if href and "‹" not in href and (url := reply.document.resolve(href)) and url != reply.url:
            for holder in (element, *islice(element.iterancestors(), MAX_ROW_DEPTH)):
                links[holder].append((element, url))
    return links


def read_entries(elements: Sequence[Element], links: Links, reply: Reply) -> list[Entry]:
    """A link that several rows share, as to their department, is none's own."""
    shared = Counter(url for element in elements for url in {url for _, url in links[element]})
    dates_lead = bool(elements) and _dates_lead(elements, links, reply)
    entries = []
    for element in elements:
        titled = [(title_of(link), link, url) for link, url in links[element]]
        url = max(titled, key=lambda one: (shared[one[2]] == 1 and len(one[0]) > 5, len(one[0])))[2]
        own = [(title, link) for title, link, target in titled if target == url]
        title, link = next((one for one in own if len(one[0]) > 5), max(own, key=lambda one: len(one[0])))
        if not title and link is not element:
            title = plain_title(element)
        if len(title) > 1 and not (len(title) < 12 and PAGER_TEXT.search(title)):
            beside = _beside(element, links, preceding=dates_lead)
            date = date_of([element], title, url, reply.now) or date_of(beside, title, url, reply.now)
            entries.append(Entry(Row(url, title, date), element, link))
    return entries


def _beside(element: Element, links: Links, *, preceding: bool) -> list[Element | str]:
    """What stands between a row and the next, in lists whose rows have no element of their own."""
    if element.tag in ("li", "tr"):
        return []
    near = list(islice(element.itersiblings(preceding=preceding), 4))
    parts = list(takewhile(lambda sibling: sibling not in links, near))
    texts = [sibling.tail or "" for sibling in (near[: len(parts) + 1] if preceding else [element, *parts])]
    if preceding and len(parts) == len(near):
        texts.append(element.getparent().text or "")
    return [*parts, *texts]


def _dates_lead(elements: Sequence[Element], links: Links, reply: Reply) -> bool:
    return not date_of(_beside(elements[-1], links, preceding=False), "", "", reply.now)
