"""What travels with a request, and what goes through the pipelines."""

from dataclasses import dataclass, field
from datetime import datetime

from scipy.sparse import csr_matrix
from scrapy import Request

from webclassify.crawling.lead import Lead
from webclassify.dedup import Sketch
from webclassify.labelling import Verdict
from webclassify.page import Page
from webclassify.store.attachments import Attachment
from webclassify.store.documents import Body
from webclassify.store.duplicates import Original


@dataclass
class Visit:
    """One lead being followed, through its redirects, its retries and the parts of a split article."""

    lead: Lead
    keys: list[int]  # of every URL that it has asked for; they are settled together
    parts: list[Page] = field(default_factory=list)
    bodies: list[Body] = field(default_factory=list)
    lacks_a_part: bool = False


def visit_of(request: Request) -> Visit | None:
    """None for a request that is not a spider's own, such as one for robots.txt."""
    visit: Visit | None = request.meta.get("visit")
    return visit


@dataclass
class Files:
    """What a page has. A file that failed this time is still in ``kept`` if an earlier run fetched it."""

    kept: list[Attachment] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)  # the cause, by URL


@dataclass(repr=False)
class PageItem:
    """One page, article or hub. Each pipeline fills its own fields, in this order."""

    visit: Visit
    page: Page
    fetched_at: datetime
    # dedup
    sketch: Sketch | None = None
    original: Original | None = None
    # segment
    counts: dict[str, float] = field(default_factory=dict)
    # vectorise
    vector: csr_matrix | None = None
    # label
    verdict: Verdict | None = None
    # judge
    relevance: float | None = None
    on_topic: bool | None = None
    discarded_as: str | None = None  # why the page gets no row
    leads: list[Lead] = field(default_factory=list)
    # media
    files: Files | None = None

    @property
    def is_article(self) -> bool:
        return self.page.page_type == "topic"

    @property
    def outcome(self) -> str:
        return self.discarded_as or "stored"

    def __repr__(self) -> str:
        return f"<{self.page.page_type} page {self.page.url}>"
