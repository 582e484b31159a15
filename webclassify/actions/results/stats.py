"""What a database holds."""

from typing import Any

from webclassify.actions.results.search import count_undated
from webclassify.store import counts
from webclassify.store.database import Database
from webclassify.store.selection import Filters


def stats(database: Database, filters: Filters | None = None) -> dict[str, Any]:
    """Totals, and under ``labels``, ``sites`` and ``crawls`` the pages of each, largest first."""
    filters = filters or Filters()
    groups = {"label": counts.pages_by_label, "site": counts.pages_by_site, "crawl": counts.pages_by_crawl}
    with database.read() as connection:
        found = counts.page_totals(connection, filters) | counts.attachment_totals(connection, filters)
        found["undated_left_out"] = count_undated(connection, filters)
        for group, count in groups.items():
            found[f"{group}s"] = [{group: name, "pages": pages} for name, pages in count(connection, filters)]
    return found
