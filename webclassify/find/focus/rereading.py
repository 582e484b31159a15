"""Which lists a later run reads again, and how far it follows them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import timedelta
from statistics import fmean
from typing import NamedTuple

from webclassify.crawling.lead import SEED_PRIORITY, Lead
from webclassify.find.focus.evidence import is_pager, links_to_follow
from webclassify.page import Link, Page
from webclassify.page.pager_words import page_number, pager_role

AGAIN_PRIORITY = 1e4  # after the seeds, before every link that is scored
RETURN_PRIORITY = 2 * SEED_PRIORITY  # of a discarded page that marks bring back: a person is waiting for it
HALF_LIFE = timedelta(days=30)  # of the credit for a hit
NEWS_CREDIT = 3  # a hit that appeared between two runs shows that its list lives
SHORTEST_WAIT, LONGEST_WAIT = timedelta(hours=6), timedelta(days=30)
ALWAYS_READ = 10


class KnownList(NamedTuple):
    key: int
    age: timedelta  # since it was read
    credit: float
    relevance: float
    depth: int
    is_feed: bool = False
    is_later_page: bool = False

    @property
    def worth(self) -> float:
        """What is new appears on a list's first page, and mostly near the home page."""
        worth = self.credit / (self.credit + 5) + 0.3 * self.relevance + 0.3 / self.depth**2 + 0.5 * self.is_feed
        return worth / 50 if self.is_later_page else worth

    @property
    def lateness(self) -> float:
        """It is due at 1."""
        return self.age / min(SHORTEST_WAIT / self.worth, LONGEST_WAIT)


def credit_for(age: timedelta, *, was_news: bool) -> float:
    return float((NEWS_CREDIT if was_news else 1) * 0.5 ** (age / HALF_LIFE))


def lists_to_read(lists: Sequence[KnownList], budget: int, queued: int) -> list[KnownList]:
    """Those that are due, and more if the queue leaves room. They leave a third of the budget at least.

    Up to half of the places go to the lists that have paid best, and the others by turns, so that none is forgotten.
    """
    spare = max(ALWAYS_READ, budget // 10, budget - queued)
    due = sum(known.lateness >= 1 for known in lists)
    room = max(min(due, 2 * budget // 3), min(spare, budget // 2))
    wanted = [known for known in lists if known.lateness >= 1 or not known.is_later_page]
    wanted.sort(key=lambda known: -known.worth)
    best = [known for known in wanted[: room // 2] if known.credit >= 1 or known.is_feed]
    taken = {known.key for known in best}
    others = [known for known in wanted if known.key not in taken]
    return best + sorted(others, key=lambda known: -known.lateness)[: room - len(best)]


def overflow(page: Page, number: int, news: Collection[str], leads: Sequence[Lead]) -> tuple[Link, float] | None:
    """If a list's page is new down to its last row, more news may have been pushed to the next one.

    Return the link to that, and its priority: the mean of the rows here.
    """
    links, rows = links_to_follow(page), defaultdict(list)
    priorities = {lead.url: lead.priority for lead in leads if lead.url in news}
    for link in links:
        if page.blocks[link.block].main and not pager_role(link.anchor):
            rows[link.block].append(link.url)
    full = [urls for urls in rows.values() if len(urls) > 1 and urls[-1] in news]
    priority = max((fmean(priorities.get(url, 0) for url in urls) for urls in full), default=0)
    after = _next_among(filter(is_pager, links), number)
    return (after, priority) if after and priority else None


def _next_among(pagers: Iterable[Link], number: int) -> Link | None:
    onward = (link for link in pagers if page_number(link.anchor) in (None, number + 1))
    return min(onward, key=lambda link: pager_role(link.anchor) == "arrow", default=None)
