"""The date of an article whose byline gives none in full."""

from datetime import datetime, timedelta

from webclassify.page import metadata as names
from webclassify.page import script_data
from webclassify.page.article import Article
from webclassify.page.byline import dateline
from webclassify.page.dates import ORDERS, Order, date_in_url, find_date, has_ambiguous_date, order_in
from webclassify.page.layout import STAMPS, Layout
from webclassify.page.metadata import Metadata
from webclassify.page.tree import Landmarks

_LONGEST_STAMP = 40


def find_published(
    article: Article,
    layout: Layout,
    metadata: Metadata,
    landmarks: Landmarks,
    url: str,
    now: datetime | None,
    order: Order | None,
) -> str | None:
    """Trust meta tags, the byline's markup, the URL, a script's variable, a date such as 昨天, and one under the text.

    ``order`` is that of the site's other pages, for a date such as 5/3/2024.
    """
    declared = (find_date(metadata.values[name]) for name in names.PUBLISHED if name in metadata.values)
    stated = (
        next(filter(None, declared), None)
        or _stamped(article, layout)
        or date_in_url(url)
        or script_data.named_date(script_data.scripts_of(landmarks))
    )
    if any(map(has_ambiguous_date, article.head + article.foot)):
        shown = "\n".join(line.text for line in layout.lines)
        order = order_in(shown, [stated[:10]] if stated else ()) or order or _order_that_is_past(article, now)
        if day := dateline(article.head, None, order):
            return day
    return stated or dateline(article.head, now, order) or dateline(article.foot, None, order)


def _stamped(article: Article, layout: Layout) -> str | None:
    """By the headline: in an attribute, as of <time>, or in a script that writes it."""

    def is_by_headline(index: int) -> bool:
        return index in article.top and not (
            index < len(layout.lines) and layout.lines[index].box.inherited == "teaser"
        )

    values = (one.get(name) for index, one in layout.stamps if is_by_headline(index) for name in STAMPS)
    stamps = (
        script_data.date_in(value) for value in values if value and value[:1].isascii() and len(value) < _LONGEST_STAMP
    )
    written = (script_data.written_date(script) for index, script in layout.scripts if is_by_headline(index))
    return next(filter(None, stamps), None) or next(filter(None, written), None)


def _order_that_is_past(article: Article, now: datetime | None) -> Order | None:
    latest = (now + timedelta(days=2)).date().isoformat() if now else ""
    past = [order for order in ORDERS if (day := dateline(article.head, None, order)) and day < latest]
    return past[0] if len(past) == 1 else None
