"""From all that varies among pages to the columns of a table: one for each thing, and none for boilerplate."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

from webclassify.page import rules
from webclassify.page.filetypes import is_attachment
from webclassify.page.layout import name_words, noise_named
from webclassify.page.pager_words import mentions_paging, without_pager_words
from webclassify.page.sentences import size_of
from webclassify.templates.columns import SMALL
from webclassify.templates.errors import Values
from webclassify.templates.naming import Members, number_names
from webclassify.templates.outline import Node
from webclassify.templates.pattern import ROLES, Slot
from webclassify.templates.texts import Hole

_ENOUGH_PAGES = 8  # among fewer, a value may be the same, or rare, by chance
_SHARED = 3  # what stands on so many pages, on average, says nothing of one
_NEARLY_ALL = 0.9
_LARGEST_ASIDE = 0.3  # of a page's texts
_LARGEST_PAGER = 40  # texts
_ASIDES = ("navigation", "footer", "sidebar", "related", "advert", "share", "dialog")
_SUBJECTS = re.compile(r"tag|categor|keyword|genre|crumb|bread|path|position|location|位置|标签|分类|关键")
_NEIGHBOUR = re.compile(rf"{rules.NEIGHBOUR}|[上下]篇")
_TURNING = frozenset({"prev", "previous", "next"})
_LONG_MENU = 5  # links
_TEASER = 8  # the size of a link that is another article's headline


@dataclass(eq=False)
class _Column:
    holes: list[Hole]
    path: Sequence[Slot]  # from the top down to its first hole
    cells: list[list[str]]  # one for each page
    role: str
    stem: str = field(init=False)

    def __post_init__(self) -> None:
        self.stem = self.role or self.holes[0].stem

    @property
    def filled(self) -> list[tuple[str, ...]]:
        return [tuple(filter(None, cell)) for cell in self.cells if cell]

    @property
    def is_address(self) -> bool:
        return bool(self.path[-1].attribute and self.path[-1].attribute[1] is self.holes[0])

    @property
    def in_list(self) -> bool:
        return any(slot.repeated for slot in self.path)

    @property
    def is_link(self) -> bool:
        return any(slot.tag == "a" for slot in self.path)

    @property
    def names(self) -> str:
        """Its own, and those that the markup gives the elements around it."""
        return " ".join([self.stem, *(name for slot in self.path[-4:] for name in (slot.id, *slot.classes))])

    @property
    def is_subject(self) -> bool:
        """Whether it tells what the page is about, as tags and a trail of crumbs do."""
        return _SUBJECTS.search(self.names.lower()) is not None


def tidy(pattern: Slot, members: Members, records: Sequence[Values], roles: Mapping[Hole, str]) -> None:
    """Rename the fields, judging by these ``records``. Alternatives share a name, and the unwanted have none."""
    columns = [
        _Column([hole], path, [record[hole.name] for record in records], roles.get(hole, ""))
        for path in _paths([pattern])
        for hole in path[-1].own_holes
    ]
    for hole in pattern.holes:
        hole.name = ""
    around = _around_the_article(columns)
    wanted = _joined([one for one in columns if one.role or not (one in around or _is_boilerplate(one, members))])
    wanted = _distinct([column for column in wanted if column.role or not _is_stray(column)])
    _name_headlines(wanted)
    for column, name in zip(wanted, number_names([column.stem for column in wanted]), strict=True):
        for hole in column.holes:
            hole.name = name


def _name_headlines(columns: Sequence[_Column]) -> None:
    """The words of a list's links, if nothing else names them. They are the title, where the page has none."""
    sizes = {
        column: median(size_of(value) for cell in column.filled for value in cell)
        for column in columns
        if column.stem == "field" and column.in_list and column.is_link and any(column.filled)
    }
    if sizes and sizes[longest := max(sizes, key=sizes.__getitem__)] >= _TEASER:
        longest.stem = "link_text" if any(column.stem == "title" for column in columns) else "title"


def _paths(path: list[Slot]) -> Iterator[list[Slot]]:
    yield path
    for child in path[-1].children:
        yield from _paths([*path, child])


def _around_the_article(columns: Sequence[_Column]) -> set[_Column]:
    """Where pages are articles: the teasers of others, and the links and pictures that stand apart from their own."""
    if not {"title", "text"} <= {column.role for column in columns}:
        return set()
    own = [column.path for column in columns if column.role and column.path[1].tag != "title"]
    box = [slots[0] for slots in zip(*own, strict=False) if len(set(slots)) == 1][-1]
    links = [column for column in columns if column.is_link or column.is_address]
    files = {link.path[-1] for link in links if any(is_attachment(cell[0], cell[0]) for cell in link.filled)}
    links = [link for link in links if not (link.is_subject or files.intersection(link.path))]
    teasers = {
        next((slot for slot in reversed(link.path) if slot.repeated), link.path[-1])
        for link in links
        if not link.is_address and link.filled and (link.in_list or not link.holes[0].is_labelled)
        if median(size_of(value) for cell in link.filled for value in cell) >= _TEASER
    }
    apart = {link for link in links if box not in link.path and not link.holes[0].is_labelled}
    return apart | {column for column in columns if teasers.intersection(column.path)}


def _is_boilerplate(column: _Column, members: Members) -> bool:
    filled, hole = column.filled, column.holes[0]
    if not filled or _is_pager(column, members):
        return True
    if _is_neighbour(column, members) or (column.is_address and column.is_subject):
        return True
    if len(column.cells) < _ENOUGH_PAGES or hole.is_date:
        return False
    if column.is_address:  # of a channel or a tag, whose name says as much
        addresses = Counter(address for cell in filled for address in set(cell))
        is_shared = addresses.total() >= _SHARED * len(addresses)
        return is_shared or _SHARED * len(set(filled)) <= len(filled)
    if _SHARED * len(set(filled)) > len(filled) or column.is_subject:
        return False
    is_long = sum(map(len, filled)) >= _LONG_MENU * len(filled)
    is_menu = column.in_list and column.is_link and (is_long or not hole.is_labelled)
    size = len(members[column.path[0]][0].texts)
    return is_menu or any(_is_aside(members[slot][0], size) for slot in column.path if slot in members)


def _is_neighbour(column: _Column, members: Members) -> bool:
    """Whether it tells of the page before or after."""
    around = (members[slot][0].texts for slot in column.path if slot in members)
    if any(0 < len(own) <= SMALL and _NEIGHBOUR.match(own[0]) for own in around):
        return True
    if all(_NEIGHBOUR.match(cell[0]) for cell in column.filled):
        return True
    return column.is_link and not _TURNING.isdisjoint(name_words(column.names))


def _is_aside(node: Node, page_size: int) -> bool:
    kind = rules.NOISE_TAGS.get(node.tag) or noise_named(" ".join([node.id, *sorted(node.classes)]))
    return kind in _ASIDES and (kind in ("navigation", "footer") or len(node.texts) <= _LARGEST_ASIDE * page_size)


def _is_pager(column: _Column, members: Members) -> bool:
    """Whether it lies in a part that says how many pages there are, and nothing else."""
    for slot in reversed(column.path):
        texts = members[slot][0].texts if slot in members else ()
        if len(texts) > _LARGEST_PAGER or len(without_pager_words("".join(texts))) > len(texts):
            break
        if mentions_paging(" ".join(texts)):
            return True
    return False


def _joined(columns: Sequence[_Column]) -> list[_Column]:
    """Join those of one name that never meet in a page, or in a row of a list. Those with a role come first."""
    joined: list[_Column] = []
    for column in sorted(columns, key=lambda column: not column.role):
        for other in joined:
            pairs = list(zip(other.cells, column.cells, strict=True))
            if other.stem == column.stem and (column.role or column.stem != "field") and _are_apart(other, column):
                other.holes += column.holes
                other.cells = [
                    list(map(max, one, two)) if one and two else one or two  # of two, one is empty
                    for one, two in pairs
                ]
                break
        else:
            joined.append(column)
    return joined


def _are_apart(one: _Column, other: _Column) -> bool:
    if one.stem in ROLES and one.in_list != other.in_list and not other.role:
        return False
    return all(
        len(own) == len(others) and not any(map(all, zip(own, others, strict=True)))
        for own, others in zip(one.cells, other.cells, strict=True)
        if own and others
    )


def _is_stray(column: _Column) -> bool:
    """Whether it has no label, and says the same wherever it is found."""
    is_judged = len(column.cells) >= _ENOUGH_PAGES and not column.holes[0].is_date
    return is_judged and not column.holes[0].is_labelled and len(set(column.filled)) == 1


def _distinct(columns: Sequence[_Column]) -> list[_Column]:
    """Without those that say again what another says. The window's title repeats a page's with the site's name."""
    kept: list[_Column] = []
    for column in sorted(columns, key=_precedence):
        if column.role or not any(_repeats(column, other) for other in kept):
            kept.append(column)
    return [column for column in columns if column in kept]


def _precedence(column: _Column) -> tuple[int, ...]:
    stem, is_labelled = column.stem, column.holes[0].is_labelled
    return stem == "page_title", not column.role, not is_labelled, -len(column.filled), stem == "field"


def _repeats(column: _Column, other: _Column) -> bool:
    pairs = [pair for pair in zip(column.cells, other.cells, strict=True) if pair[0]]
    if column.stem == "page_title" and other.stem == "title":
        return sum(bool(others) and others[0] in own[0] for own, others in pairs) >= _NEARLY_ALL * len(pairs)
    if column.holes[0].is_labelled and column.stem != other.stem:
        return False  # two facts may agree, as a price and a list price do
    return len(set(column.filled)) > 1 and sum(own == others for own, others in pairs) >= _NEARLY_ALL * len(pairs)
