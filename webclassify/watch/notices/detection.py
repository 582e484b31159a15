"""Finding the lists in a page, and telling the column's own from menus and sidebars."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import islice, pairwise, takewhile

from webclassify.page.layout import name_words, noise_named
from webclassify.page.noise import heads_noise
from webclassify.page.pager_words import mentions_paging
from webclassify.page.rules import ASIDES
from webclassify.templates.document import Element
from webclassify.watch.notices.cells import title_of
from webclassify.watch.notices.controls import next_controls
from webclassify.watch.notices.model import Reply, Row, Step
from webclassify.watch.notices.rows import Entry, Links, links_under, read_entries

MAX_LISTS = 50
MAX_ROW_LINKS = 5
CONVINCING = 60  # about three dated titles, or ten without dates

_GROUPS_TRIED = 2000
_ASIDE_SHARE = 0.2  # of its score
SAYS_EMPTY = re.compile(r"暂无|暂时没有|没有(?:找到|相关|任何)|无(?:数据|记录)|共\s*0\s*条")
_ASIDE_TAGS = frozenset({"aside", "nav", "footer", "header", "marquee", "select"})
_SERIAL = re.compile(r"(?=[a-z]{0,40}\d)[\da-z]{8,}|\d+", re.IGNORECASE)
_BREADCRUMB = re.compile(r"(?:当前|所在|现在的?|您的)位置")
_PICTURES = re.compile(r"\w{0,2}图[片文]\w{0,2}")
_PAGER_SCRIPT = re.compile(r"createPage|countPage", re.IGNORECASE)
_PAGER_NAME = re.compile(r"pager|paging|pagina|fenye|^pages$|page[_-]?(?:div|bar|nav|box|num)", re.IGNORECASE)


@dataclass
class FoundList:
    entries: list[Entry]
    score: float = 0
    pagers: list[Element] = field(default_factory=list)  # the parts of its pager

    @property
    def has_pager(self) -> bool:
        return bool(self.pagers)

    @property
    def rows(self) -> list[Row]:
        return [entry.row for entry in self.entries]

    @cached_property
    def holder(self) -> Element:
        """The element that holds most of the rows."""
        return Counter(entry.element.getparent() for entry in self.entries).most_common(1)[0][0]

    @cached_property
    def is_aside(self) -> bool:
        return _is_aside(self.holder)

    @cached_property
    def place(self) -> str:
        return place_of(self.holder)


def place_of(element: Element) -> str:
    """A name for where the element is, which stays the same from page to page and from day to day."""
    steps = []
    for node in takewhile(lambda node: node.tag not in ("body", "html"), (element, *element.iterancestors())):
        name = _name_of(node)
        earlier = sum(_name_of(sibling) == name for sibling in node.itersiblings(node.tag, preceding=True))
        steps.append(f"{name}:{earlier}" if earlier else name)
    return "/".join(reversed(steps))


def has_place(root: Element, place: str) -> bool:
    nodes = root.findall("body")
    for step in filter(None, place.split("/")):
        name, _, earlier = step.partition(":")
        nodes = [child for node in nodes for child in node if _name_of(child) == name][int(earlier or 0) :][:1]
    return bool(nodes)


def _name_of(element: Element) -> str:
    first_class = next(iter(element.get("class", "").split()), "")
    return re.sub(r"[^\w.-]|\d{3,}", "", f"{element.tag}.{first_class}").rstrip(".")


def find_lists(reply: Reply) -> list[FoundList]:
    """Every run of like elements that each link to a titled page, likeliest first."""
    if "lists" not in reply.memo:
        reply.memo["lists"] = _find_lists(reply)
    return list(reply.memo["lists"])


def add_pagers(reply: Reply, pagers: Sequence[Element]) -> None:
    """Count these too, for a page none of whose lists has a pager in its markup."""
    lists = find_lists(reply)
    _reward_pagers(lists, pagers, {element: index for index, element in enumerate(reply.document.root.iter())})
    reply.memo["lists"] = sorted(lists, key=lambda found: -found.score)


def _find_lists(reply: Reply) -> list[FoundList]:
    groups: dict[tuple[Element, str], list[Element]] = defaultdict(list)
    links = links_under(reply)
    for element, inside in links.items():
        if len({url for _, url in inside}) <= MAX_ROW_LINKS and element.getparent() is not None:
            groups[element.getparent(), element.tag].append(element)
    order = {element: index for index, element in enumerate(reply.document.root.iter())}
    taken: set[Element] = set()
    lists = []
    # The largest group that a link is in is its list. Among equals the outermost wins, as it holds the date too.
    for elements in sorted(groups.values(), key=lambda group: (-len(group), order[group[0]]))[:_GROUPS_TRIED]:
        if len(elements) == 1 and not _is_lone_row(elements[0], links):
            continue
        elements = [element for element in elements if not any(link in taken for link, _ in links[element])]
        if entries := read_entries([e for e in elements if not _is_list(e, groups)], links, reply):
            lists.append(FoundList(entries))
            taken.update(link for entry in entries for link, _ in links[entry.element])
    lists = _merged(sorted(lists, key=lambda found: order[found.entries[0].element]))
    for found in lists:
        found.score = _score(found, reply.url)
    _reward_pagers(lists, [*next_controls(reply), *islice(_pagers(list(order)), 20)], order)
    return sorted(lists, key=lambda found: -found.score)[:MAX_LISTS]


def rows_of_markup(markup: str, base: str, now: datetime) -> list[Row]:
    """The rows of a piece of markup that a script would put into the page at ``base``."""
    lists = find_lists(_piece(_in_table(markup), base, now))
    return lists[0].rows if lists else []


def rows_of_fragments(fragments: Sequence[str], base: str, now: datetime) -> list[Row]:
    """One row from each."""
    reply = _piece("".join(f"<section>{_in_table(fragment)}</section>" for fragment in fragments), base, now)
    links = links_under(reply)
    sections = [section for section in reply.document.root.iter("section") if section in links]
    return [entry.row for entry in read_entries(sections, links, reply)]


def _piece(markup: str, base: str, now: datetime) -> Reply:
    return Reply(Step(base), base, markup, now)


def _in_table(markup: str) -> str:
    """A parser drops rows and cells that are in no table."""
    return f"<table>{markup}</table>" if re.match(r"\s*<t[rd]\b", markup, re.IGNORECASE) else markup


def _is_lone_row(element: Element, links: Links) -> bool:
    return (
        element.tag in ("li", "tr", "dd", "dt", "div", "p")
        and len({url for _, url in links[element]}) == 1
        and (element.tag != "div" or element.find(".//li") is None)
    )


def _is_list(element: Element, groups: dict[tuple[Element, str], list[Element]]) -> bool:
    """A short list is no row of a list of lists."""
    return any(
        len(groups.get((inner, tag), ())) > 1
        for inner in element.iter("ul", "ol", "tbody")
        for tag in ("li", "tr")
        if sum(len(title_of(a)) > 7 for a in islice(inner.iter("a"), 2 * MAX_ROW_LINKS)) > 1
    )


def _merged(lists: list[FoundList]) -> list[FoundList]:
    """Join a list that is cut into blocks of five, or has its pinned rows in a block above."""
    merged = lists[:1]
    for found in lists[1:]:
        last = merged[-1].entries
        ends = last[-1].element, found.entries[0].element
        if _shapes(last[-20:]) & _shapes(found.entries) and (_adjoin(*ends) or _runs_on(*ends)):
            last += found.entries
        else:
            merged.append(found)
    return merged


def _shapes(entries: Sequence[Entry]) -> set[tuple[str, bool]]:
    return {(_SERIAL.sub("0", e.row.url or ""), bool(e.row.published_at)) for e in entries}


def _adjoin(last: Element, first: Element) -> bool:
    """Whether no text stands between two rows, and their blocks are near relations."""
    above_first = [first, *islice(first.iterancestors(), 4)]
    between: list[Element] = []
    for steps, node in enumerate((last, *islice(last.iterancestors(), 3))):
        between += takewhile(lambda sibling: sibling not in above_first, islice(node.itersiblings(), 10))
        if node.getparent() in above_first and node.tag != "td" and last.tag == first.tag:
            path = above_first[: above_first.index(node.getparent())]
            between += [sibling for inner in path[:-1] for sibling in inner.itersiblings(preceding=True)]
            is_alike = steps + len(path) <= 4 or (bool(path) and _name_of(path[-1]) == _name_of(node))
            return is_alike and not any("".join(sibling.itertext()).strip() for sibling in between)
    return False


def _runs_on(last: Element, first: Element) -> bool:
    """Whether two rows are dressed alike with no text between them, however stray end tags have parted them."""
    dress = [[(inner.tag, inner.get("class")) for inner in islice(row.iter(), 30)] for row in (last, first)]
    if dress[0] != dress[1] or not any(name for _, name in dress[0]):
        return False
    return bool(last.xpath("following::text()[normalize-space()][1]/ancestor::*[count(. | $row) = 1]", row=first))


def _score(found: FoundList, url: str) -> float:
    rows = list({row.url: row for row in found.rows}.values())
    dates = [row.published_at[:10] for row in rows if row.published_at]
    score = sum(min(max(len(row.title) - 5, 1), 15) * (2.0 if row.published_at else 0.6) for row in rows[:20])
    if sum(later > earlier for earlier, later in pairwise(dates)) > 1 + len(dates) / 5:
        score *= 0.6  # a column is in order of time, and a list of favourites is not
    folder = re.sub(r"(?:/(?:index|list|default)[^/]*|\.\w+)?(?:\?.*)?$", "", url, count=1).rstrip("/") + "/"
    if folder.count("/") > 3 and 2 * sum((row.url or "").startswith(folder) for row in rows) > len(rows):
        score *= 2
    return score * (_ASIDE_SHARE if found.is_aside else 1)


def _is_aside(holder: Element) -> bool:
    for node in takewhile(lambda node: node.tag != "body", (holder, *islice(holder.iterancestors(), 4))):
        name = f"{node.get('class', '')} {node.get('id', '')}"
        if node.tag in _ASIDE_TAGS or noise_named(name) in ASIDES or "header" in name_words(name):
            if node.find(".//h1") is None and not _BREADCRUMB.search("".join(islice(node.itertext(), 50))):
                return True
            break  # its name tells the page's layout, as "sidebar-left" does
    heading = holder.getprevious()
    texts = () if heading is None else map(str.strip, heading.itertext())
    # 更多 may come first. Pictures can be a home page's own, but beside a column they only advertise other pages.
    marks = [text for text in islice(filter(None, texts), 2) if heads_noise(text) or _PICTURES.fullmatch(text)]
    return any(mark not in (holder.getroottree().findtext(".//title") or "") for mark in marks)


def _reward_pagers(lists: list[FoundList], pagers: Sequence[Element], order: dict[Element, int]) -> None:
    """A pager belongs to the list that is its nearest relation; among equals, to the last one above it."""
    titled = (found for found in lists if any(row.published_at or len(row.title) > 9 for row in found.rows))
    serious = list(islice(titled, MAX_LISTS))
    paged_asides = []
    for pager in pagers if serious else ():
        if SAYS_EMPTY.search("".join(islice(pager.itertext(), 20))):
            continue
        above = {node: height for height, node in enumerate(pager.iterancestors())}

        def distance(found: FoundList, above: dict[Element, int] = above, at: int = order[pager]) -> tuple[int, ...]:
            height = next(above[node] for node in found.entries[0].element.iterancestors() if node in above)
            return height, order[found.holder] > at, abs(order[found.entries[-1].element] - at)

        owner = min(serious, key=distance)
        height, is_above, _ = distance(owner)
        if not owner.is_aside and height <= 6:
            owner.pagers.append(pager)
        elif height <= 4 and not is_above and mentions_paging("".join(islice(pager.itertext(), 20))):
            paged_asides.append((owner, pager))
    # Whatever its box is called, the only list that has pages is the column's.
    if paged_asides and not any(found.has_pager for found in lists):
        own = max((owner for owner, _ in paged_asides), key=lambda found: found.score)
        own.pagers = [pager for owner, pager in paged_asides if owner is own]
        own.is_aside, own.score = False, own.score / _ASIDE_SHARE
    for found in lists:
        found.score = 4 * found.score + 10 * CONVINCING if found.has_pager else found.score


def _pagers(elements: Sequence[Element]) -> Iterator[Element]:
    for element in elements[1:]:
        text = element.text or ""
        if element.tag == "script":
            if _PAGER_SCRIPT.search(text) and element.getparent().tag not in ("head", "body"):
                yield element
        elif (
            (len(text) < 40 and mentions_paging(text))
            or (element.tag == "input" and mentions_paging(element.get("value", "")))
            or (text.strip() == "2" and _is_a_page_number(element) and not _is_aside(element))
            or (_PAGER_NAME.search(element.get("class", "")) and element.find(".//a") is not None)
        ):
            yield element


def _is_a_page_number(two: Element) -> bool:
    before = two.getprevious()
    return two.tag in ("a", "option") or (two.tag in ("li", "button") and before is not None and before.text == "1")
