"""Addresses that people give as a column's, or that a column comes to lead to, and that are no list page."""

from dataclasses import replace
from urllib.parse import urlsplit

from webclassify.errors import Cause
from webclassify.page import UnreadablePageError, read_page
from webclassify.page.gates import is_gate
from webclassify.page.sentences import size_of
from webclassify.templates.shown_text import text_of
from webclassify.watch.notices.detection import SAYS_EMPTY, find_lists
from webclassify.watch.notices.lists import ListPage
from webclassify.watch.notices.model import Reply, Row

_LISTS_OF_A_HOME_PAGE = 3
_LONGEST_MENU_ENTRY = 12
_SHORTEST_ARTICLE = 100


def is_home(url: str) -> bool:
    parts = urlsplit(url)
    return parts.path.strip("/").lower().partition(".")[0] in ("", "index", "default") and not parts.query


def is_error_address(url: str) -> bool:
    """Where sites send a reader who asks for what is gone: the home page, or a page named 404."""
    name = urlsplit(url).path.strip("/").lower().rpartition("/")[2].partition(".")[0]
    return is_home(url) or name in ("404", "notfound", "not-found")


def checked_page(url: str, reply: Reply, page: ListPage, *, is_first: bool, is_chosen: bool) -> ListPage:
    """``page``, which was read for the source at ``url``, unless the reply is no list page at all.

    A list that the user has chosen with a template may stand on any page.
    """
    if reply.step.is_data:
        return page
    if is_first and is_home(reply.url) and not is_home(url):
        return ListPage([], fault="not a column", problem=Cause.SENT_HOME)
    if not page.rows and page.fault and _is_gate(reply):
        return ListPage([], fault="down", problem=Cause.GATE)
    if is_first and not is_chosen and (problem := _why_no_column(reply, page)):
        is_site = problem == Cause.HOME_PAGE
        remedy = (
            f"see its columns with: webclassify column discover {url}"
            if is_site
            else "give the address of the column's list"
        )
        return ListPage([], fault="not a column", problem=f"{problem}; {remedy}")
    if page.fault == "no list" and SAYS_EMPTY.search(text_of(reply.document.root)):
        return replace(page, problem=f"{Cause.NO_ROWS}; try -a render=yes if scripts write it")
    return page


def _is_gate(reply: Reply) -> bool:
    try:
        return is_gate(read_page(reply.text, reply.url), reply.text.encode(errors="replace"))
    except UnreadablePageError:
        return False


def _is_headline(row: Row) -> bool:
    return bool(row.published_at) or size_of(row.title) > _LONGEST_MENU_ENTRY


def _why_no_column(reply: Reply, page: ListPage) -> str | None:
    """The rows that were detected would be a sidebar's, or any box's."""
    if page.next or (page.rows and not page.found):
        return None
    if is_home(reply.url):
        boxes = [found for found in find_lists(reply) if not found.is_aside and sum(map(_is_headline, found.rows)) > 1]
        return Cause.HOME_PAGE if len(boxes) >= _LISTS_OF_A_HOME_PAGE else None
    try:
        article = read_page(reply.text, reply.url)
    except UnreadablePageError:
        return None
    # A list with excerpts may pass for an article, but then its rows are in the text.
    holds_rows = sum(row.title in article.text for row in page.rows) > 1
    return Cause.ARTICLE if article.published_at and len(article.text) > _SHORTEST_ARTICLE and not holds_rows else None
