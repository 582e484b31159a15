"""Reading the rows of a list: each one's link, title and date."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

from webclassify.page.controls import is_command, is_control
from webclassify.page.dates import has_date
from webclassify.page.pager_words import mentions_paging, pager_role
from webclassify.templates.document import Element
from webclassify.watch.notices.cells import date_of, plain_title, title_of, with_own_date
from webclassify.watch.notices.controls import label_of
from webclassify.watch.notices.model import Reply, Row
from webclassify.watch.notices.targets import clicked_targets, handler_of, stated_target

MAX_LINKS = 10_000
MAX_ROW_DEPTH = 8  # from a row down to its link
_TELLS_WHICH = re.compile(r"[(=+].*?(?:\d|\bthis\s*[.)]|[a-z][./][a-z])", re.DOTALL)
_SHOWS = re.compile(r"查看|详[情细]|[浏预]览|阅读|全文|进入|\b(?:view|read|details?)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Entry:
    """A row, with the elements that it was read from."""

    row: Row
    element: Element
    link: Element


Links = dict[Element, list[tuple[Element, str]]]


def links_under(reply: Reply) -> Links:
    """For each element that could be a row, the links in it and where they lead. Controls are none."""
    links: Links = defaultdict(list)
    for element, url in _targets(reply):
        if not is_control(url, label_of(element), element.attrib):
            for holder in (element, *islice(element.iterancestors(), MAX_ROW_DEPTH)):
                links[holder].append((element, url))
    return links


def controls_of(reply: Reply) -> dict[str, str]:
    """The label of each address that the page offers only as a control, such as a row's 删除."""
    labelled = [(url, label_of(element), element.attrib) for element, url in _targets(reply)]
    pages = {link[0] for link in labelled if not is_control(*link)}
    return {url: label for url, label, _ in labelled if url not in pages}


def _targets(reply: Reply) -> list[tuple[Element, str]]:
    if "targets" not in reply.memo:
        elements = reply.document.root.xpath("//a[@href] | //*[@onclick or @data-href or @data-url]")[:MAX_LINKS]
        hrefs = {element: stated_target(element) for element in elements}
        hrefs |= clicked_targets(_may_open_rows([element for element, href in hrefs.items() if not href]), reply)
        urls = ((element, reply.document.resolve(href)) for element, href in hrefs.items() if href and "‹" not in href)
        reply.memo["targets"] = [(element, url) for element, url in urls if url and url != reply.url]
    return list(reply.memo["targets"])


def _may_open_rows(elements: Sequence[Element]) -> list[Element]:
    """Those with a date beside them, and titles that call one function. Running others is not worth the time."""
    handlers = {element: handler for element in elements if _TELLS_WHICH.search(handler := handler_of(element))}
    uses = Counter(handler.partition("(")[0] for handler in handlers.values())
    found = []
    for element, handler in handlers.items():
        label, near = label_of(element), [element, *islice(element.iterancestors(), 2)]
        is_titled = uses[handler.partition("(")[0]] > 1 and (len(label) > 5 or _SHOWS.search(label))
        is_dated = any(len(text := "".join(islice(e.itertext(), 30))) < 200 and has_date(text) for e in near)
        if (is_titled or is_dated) and not pager_role(label) and not (len(label) < 12 and mentions_paging(label)):
            found.append(element)
    return found


def read_entries(elements: Sequence[Element], links: Links, reply: Reply) -> list[Entry]:
    """A link that several rows share, as to their department, is none's own."""
    shared = Counter(url for element in elements for url in {url for _, url in links[element]})
    dates_lead = bool(elements) and _dates_lead(elements, links, reply)
    entries, order = [], reply.document.date_order
    for element in elements:
        titled = [(title_of(link), link, url) for link, url in links[element]]
        if not (url := _shown_at(element, titled, shared)):
            continue
        own = [(title, link) for title, link, target in titled if target == url]
        title, link = next((one for one in own if len(one[0]) > 5), max(own, key=lambda one: len(one[0])))
        if (not title or (len(title) < 6 and _SHOWS.search(title))) and link is not element:
            title = plain_title(element)
        if len(title) > 1 and not (len(title) < 12 and mentions_paging(title)):
            beside = _beside(element, links, preceding=dates_lead)
            whole = with_own_date(title, link)
            if whole != title and date_of([element], whole, url, reply.now):
                title = whole
            dated = date_of([element], title, url, reply.now, order) or date_of(beside, title, url, reply.now, order)
            date, lacks_year = dated or (None, False)
            entries.append(Entry(Row(url, title, date, lacks_year=lacks_year), element, link))
    return entries


def _shown_at(row: Element, titled: Sequence[tuple[str, Element, str]], shared: Counter[str]) -> str | None:
    """Where the row's headline leads, or else its 查看. A button that is not the headline, as 置顶, shows nothing."""
    if len(titled) == 1 and not is_command(titled[0][0]):
        return titled[0][2]
    longest, ranked = len(plain_title(row)), []
    for title, link, url in titled:
        if len(title) >= longest or not is_command(label_of(link)):
            is_headline = shared[url] == 1 and (len(title) > 5 or len(title) >= longest)
            ranked.append(((is_headline, shared[url] == 1 and bool(_SHOWS.search(label_of(link))), len(title)), url))
    return max(ranked, key=lambda one: one[0])[1] if ranked else None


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
    return not date_of(_beside(elements[-1], links, preceding=False), "", "", reply.now, "day first")
