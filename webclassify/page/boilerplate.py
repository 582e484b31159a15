"""Learning, while a site is crawled, which lines its pages repeat, and how it writes dates."""

from collections import OrderedDict
from collections.abc import Sequence

from webclassify.page.dates import Order, order_in
from webclassify.page.layout import Line

_PAGES = 3  # a line seen under this many titles is boilerplate
_MAX_SITES = 200
_MAX_LINES = 1500  # for each site


class Boilerplate:
    """The lines that each host repeats. Keep one for a crawl and give it to ``read_page``. Memory is bounded."""

    def __init__(self) -> None:
        self._sites: OrderedDict[str, OrderedDict[int, tuple[int, ...]]] = OrderedDict()
        self._orders: dict[str, Order] = {}

    def date_order(self, host: str, dateline: str) -> Order | None:
        """Learn from an article's byline whether the day or the month comes first, and return what is known."""
        if order := order_in(dateline):
            self._orders[host] = order
        return self._orders.get(host)

    def repeated(self, host: str, title: str, lines: Sequence[Line]) -> set[Line]:
        """Learn a page's lines, and return those that are boilerplate.

        Pages are told apart by title, so that an article's aliases and parts do not make boilerplate of it.
        """
        seen = self._sites.setdefault(host, OrderedDict())
        self._sites.move_to_end(host)
        if len(self._sites) > _MAX_SITES:
            self._orders.pop(self._sites.popitem(last=False)[0], None)
        page, found = hash(title), set()
        for line in lines:
            if line.size < 4 or line.mostly_links:
                continue
            key = hash(line.text)
            pages = seen.pop(key, ())
            if len(pages) < _PAGES and page not in pages:
                pages += (page,)
            seen[key] = pages
            if len(pages) == _PAGES:
                found.add(line)
        while len(seen) > _MAX_LINES:
            seen.popitem(last=False)
        return found
