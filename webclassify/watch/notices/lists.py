"""Reading one page of a column: its rows, the step to the next page, and whether the list is where it was."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal
from zlib import crc32

from lxml import etree

from webclassify.errors import Cause
from webclassify.page.metadata import Metadata
from webclassify.page.urls import site_of
from webclassify.templates import Template, TemplateMismatchError
from webclassify.templates.shown_text import text_of
from webclassify.watch.notices.detection import CONVINCING, SAYS_EMPTY, FoundList, add_pagers, find_lists, has_place
from webclassify.watch.notices.extent import is_error, lacks_a_page, shows_more, tally
from webclassify.watch.notices.model import Batch, Reply, Row, Step
from webclassify.watch.notices.paging import DATA_FAMILIES, EMBEDDING_FAMILIES, PAGE_FAMILIES, scripted
from webclassify.watch.notices.rows import controls_of
from webclassify.watch.notices.scripts.tab import Tab
from webclassify.watch.notices.templated import rows_by_template
from webclassify.watch.notices.years import with_years

MAX_PAGES = 10_000

_TITLED = re.compile(r'title"\s*:', re.IGNORECASE)
_SHELL_SIZE = 200
_MAX_HOPS = 3
_LIST_FRAME = re.compile(r"list|main|column|channel|search", re.IGNORECASE)
_MARKUP_ONLY, _LAST_DATE, _LAST_PAGE = "markup only", "last date", "last page"

Fault = Literal["layout changed", "suddenly empty", "no list", "pages unread", "not a column", "down"]


@dataclass(frozen=True)
class Layout:
    """Where a source's list was found, and its page's other lists, which must never be taken for it."""

    place: str  # in the tree, or the name of a data family
    others: Sequence[str] = ()
    is_data: bool = False

    def to_text(self) -> str:
        return json.dumps([self.place, list(self.others), self.is_data])

    @classmethod
    def from_text(cls, text: str | None) -> "Layout | None":
        return cls(*json.loads(text)) if text else None


@dataclass(frozen=True)
class ListPage:
    rows: list[Row]
    next: Step | None = None
    layout: Layout | None = None
    fault: Fault | None = None
    problem: str | None = None
    found: FoundList | None = None  # when the rows were detected in the page's markup
    controls: dict[str, str] = field(default_factory=dict)  # the links that were left alone, with their labels


def read_list(
    reply: Reply,
    template: Template | None = None,
    layout: Layout | None = None,
    knows_any: Callable[[Sequence[Row]], bool] = lambda rows: False,
) -> ListPage:
    """``layout`` is what an earlier reading found. ``knows_any`` tells whether the source has listed one of some rows.

    A page may have no rows and yet a next step, as when its script fetches them. Raises ``FilesNeededError`` if the
    reply has ``files``, but not the scripts that must be run.
    """
    if reply.step.is_data:
        page = _read_data(reply, layout)
    elif template and template.list:
        page = _read_by_template(reply, template, layout)
    else:
        page = _detect(reply, layout, knows_any)
    controls = {} if reply.step.is_data else controls_of(reply)
    rows = {
        row.url or row.key: row
        for row in reversed(page.rows)
        if row.url not in controls and (not (template and row.url) or template.urls.allows(row.url))
    }
    step = page.next if reply.step.number < MAX_PAGES else None
    dated = with_years(list(reversed(rows.values())), reply.step.state.get(_LAST_DATE))
    if step and dated and dated[-1].published_at:
        step = replace(step, state=step.state | {_LAST_DATE: dated[-1].published_at})
    page = replace(page, rows=dated, next=step, controls=controls)
    if page.rows and (mark := _fingerprint(page)) == reply.step.state.get(_LAST_PAGE) and _has_stuck(reply, page):
        return _unread(replace(page, next=None))
    return replace(page, next=replace(step, state=step.state | {_LAST_PAGE: mark})) if step and page.rows else page


def _fingerprint(page: ListPage) -> int:
    pagers = [etree.tostring(pager.getparent()) for pager in page.found.pagers[:3]] if page.found else []
    return crc32(b"".join([ascii([row.url for row in page.rows]).encode(), *pagers]))


def _has_stuck(reply: Reply, page: ListPage) -> bool:
    """For a page that has come again. That is no fault past the end, where a server may repeat its last page."""
    if not page.found:
        return lacks_a_page(reply.step.state)
    before = replace(reply, step=replace(reply.step, number=reply.step.number - 1))
    return shows_more(before, page.found)


def _read_data(reply: Reply, layout: Layout | None) -> ListPage:
    family = next(family for family in DATA_FAMILIES if reply.step.family == family.NAME)
    batch = family.read(reply)
    if batch.rows:
        page, counts = _data_page(reply, family.NAME, batch, layout), tally(reply, len(batch.rows))
        if page.next:
            return replace(page, next=replace(page.next, state=page.next.state | counts))
        return _unread(page) if batch.is_cut_short or lacks_a_page(counts) else page
    if reply.step.number > 1:
        if is_error(reply):
            return ListPage([], fault="down", problem=Cause.ERROR_FOR_ROWS)
        return ListPage([], fault="suddenly empty", problem=Cause.NO_ROWS)
    # If the data has titles but no links, it is the list all the same, and a list in the markup is a sidebar.
    if (step := reply.step.otherwise) and (step.is_data or not _TITLED.search(reply.text)):
        return ListPage([], step)
    if not layout:
        return ListPage([], fault="no list", problem=f"{Cause.NO_SCRIPTED_ROWS}; try render")
    if re.search(r"\[\s*\]|<recordset|\bnull\b", reply.text) or SAYS_EMPTY.search(reply.text):
        return ListPage([], fault="suddenly empty", problem=Cause.NO_ROWS)
    return ListPage([], fault="layout changed", problem=Cause.LIST_RESHAPED)


def _data_page(
    reply: Reply, family: str, batch: Batch, old: Layout | None, last_resort: Step | None = None
) -> ListPage:
    def marked(step: Step | None) -> Step | None:
        number = reply.step.number + bool(batch.rows)
        if step and not step.is_data and family == scripted.DATA_FAMILY:  # its pager leads to a whole page
            return replace(step, family=scripted.NAME, number=number)
        return step and replace(
            step, family=family, is_data=True, number=number, otherwise=marked(step.otherwise) or last_resort
        )

    return ListPage(batch.rows, marked(batch.next), Layout(family, old.others if old else (), is_data=True))


def _read_by_template(reply: Reply, template: Template, layout: Layout | None) -> ListPage:
    assert template.list
    lists = find_lists(reply) if reply.step.number == 1 else []
    try:
        rows, next_url = rows_by_template(template, reply)
    except TemplateMismatchError as error:
        page = _missing(reply, layout, [found for found in lists if not layout or found.place not in layout.others])
        return page if page.fault == "suddenly empty" else replace(page, problem=str(error).rstrip("."))
    step = reply.step_to(next_url)
    step = replace(step, family="template", number=reply.step.number + 1) if step else None
    own = next((found for found in lists if {row.url for row in rows} & {row.url for row in found.rows}), None)
    layout = Layout(own.place if own else "?", [found.place for found in lists if found is not own])
    return ListPage(rows, step if template.list.next else _next_page(reply), layout)


def _detect(reply: Reply, layout: Layout | None, knows_any: Callable[[Sequence[Row]], bool]) -> ListPage:
    may_be_data = reply.step.number == 1 and not reply.step.state.get(_MARKUP_ONLY)
    lists = find_lists(reply)
    seen = Layout("", [found.place for found in lists])
    for family in EMBEDDING_FAMILIES if may_be_data else ():
        if (batch := family.begin(reply)) and batch.rows:
            return _data_page(reply, family.NAME, batch, seen)
    reply = _as_drawn(reply, lists)
    lists, step = find_lists(reply), _next_page(reply)
    own = next((found for found in lists if layout and found.place == layout.place), None)
    candidates = [
        found
        for found in lists
        if not layout or found.place not in layout.others or (found.has_pager and (own or knows_any(found.rows)))
    ]
    if candidates and (not own or (candidates[0].has_pager and not own.has_pager)):
        own = candidates[0] if _is_a_column(candidates[0]) else None
    is_settled = own and ((step and not step.is_data) or (layout and own.place == layout.place))
    if may_be_data and not is_settled:
        was_data = bool(layout and layout.is_data)
        is_weak = was_data or not own or own.score < 3 * CONVINCING
        # Should a guess at the data be wrong, the page's own markup is read after all.
        again = Step(reply.step.url, state={_MARKUP_ONLY: True}) if own and not was_data else None
        for family in DATA_FAMILIES:
            if (batch := family.begin(Tab.of(reply).page)) and batch.next and (batch.is_sure or is_weak):
                return _data_page(reply, family.NAME, batch, seen, again)
    if not any(map(_is_a_column, lists)) and (hop := _hop(reply)):
        return ListPage([], hop)
    if not own:
        return _missing(reply, layout, candidates)
    page = ListPage(own.rows, step, Layout(own.place, [f.place for f in lists if f is not own]), found=own)
    if not layout or own.place == layout.place or reply.step.number > 1 or knows_any(own.rows):
        return _unread(page) if not step and scripted.is_cut_short(reply, own) else page
    if own.has_pager:
        return replace(page, fault="layout changed", problem=f"{Cause.LIST_MOVED}; check the rows")
    return _missing(reply, layout, candidates)


def _as_drawn(reply: Reply, lists: Sequence[FoundList]) -> Reply:
    """The page as its scripts leave it, if they write its list. If they draw only its pager, that is noted."""
    if (lists and lists[0].has_pager) or not scripted.applies_to(reply):
        return reply
    shown, stated = Tab.of(reply).shown, {row.url for found in lists for row in found.rows}
    for best in find_lists(shown)[:1]:
        is_new = _is_a_column(best) and not stated & {row.url for row in best.rows}
        if is_new and (best.has_pager or not any(map(_is_a_column, lists))):
            return shown
    add_pagers(reply, scripted.pager_places(reply))
    return reply


def _unread(page: ListPage) -> ListPage:
    return replace(page, fault="pages unread", problem=f"{Cause.MORE_PAGES}; try -a render=yes, or give a template")


def _is_a_column(found: FoundList) -> bool:
    """Rather than a menu, or a sidebar beside a list that is empty."""
    dated = sum(bool(row.published_at) for row in found.rows)
    titled = sum(len(row.title) > 7 for row in found.rows)
    return found.has_pager or (not found.is_aside and (2 * dated > len(found.rows) or titled > 2))


def _missing(reply: Reply, layout: Layout | None, candidates: Sequence[FoundList]) -> ListPage:
    root = reply.document.root
    text = text_of(root)
    if layout and not any(map(_is_a_column, candidates)) and (has_place(root, layout.place) or SAYS_EMPTY.search(text)):
        return ListPage([], fault="suddenly empty", problem=Cause.NO_ROWS)
    if len(text) < _SHELL_SIZE and root.find(".//script") is not None:
        problem = f"{Cause.EMPTY_SHELL}; fetch it with a browser: -a render=yes"
    elif layout:
        problem = f"{Cause.LIST_GONE}; see webclassify column detect, then column reset"
    else:
        problem = f"{Cause.NO_LIST}; give a template, or try -a render=yes if scripts write the list"
    return ListPage([], fault="layout changed" if layout else "no list", problem=problem)


def _hop(reply: Reply) -> Step | None:
    """From a page that only leads to the list: by a refresh, a script or a frame."""
    root, hops = reply.document.root, reply.step.state.get("hops", 0)
    if reply.step.number > 1 or hops >= _MAX_HOPS:
        return None
    refreshes = (
        meta.get("content", "") for meta in root.iter("meta") if meta.get("http-equiv", "").lower() == "refresh"
    )
    hrefs = [Metadata({"refresh": content}).refresh for content in refreshes]
    if len(text_of(root)) < _SHELL_SIZE and root.find(".//a") is None:
        hrefs += [one.url for _, one in Tab.of(reply).requests if one.kind == "page"] if reply.has_scripts else []
    frames = (frame.get("src", "") for frame in root.iter("iframe", "frame"))
    hrefs += [src for src in frames if _LIST_FRAME.search(src)]
    step = next(filter(None, map(reply.step_to, hrefs)), None)
    return replace(step, state={"hops": hops + 1}) if step and site_of(step.url) == site_of(reply.url) else None


def _next_page(reply: Reply) -> Step | None:
    for family in PAGE_FAMILIES:
        if step := family.next_step(reply):
            return replace(step, family=step.family or family.NAME, number=reply.step.number + 1)
    return None
