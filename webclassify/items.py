"""What goes through the pipelines, and what they need of a spider."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

import sqlalchemy as sa
from scipy.sparse import csr_matrix

from webclassify.crawling.lead import Lead
from webclassify.crawling.visit import Visit
from webclassify.dedup import Sketch
from webclassify.labelling import Model, Verdict
from webclassify.page import Page
from webclassify.store.attachments import Attachment
from webclassify.store.duplicates import Original


@dataclass(repr=False)
class PageItem:
    """One page, article or hub. Each pipeline fills its own fields, in this order."""

    visit: Visit
    page: Page
    fetched_at: datetime
    parts: Sequence[Page] = ()  # as they were read, one for each of the visit's ``bodies``
    is_watched: bool = False  # it is a notice of ``collect``, which alone may store such a page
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
    files: list[Attachment] | None = None

    @property
    def is_article(self) -> bool:
        return self.page.page_type == "topic"

    def __repr__(self) -> str:
        return f"<{self.page.page_type} page {self.page.url}>"


@dataclass(frozen=True)
class Hooks:
    """The spider's part in a page's way. ``FrontierSpider`` says what each does."""

    model: Model
    is_model_named: bool
    look_ahead: Callable[[Sequence[PageItem]], None]
    judge: Callable[[PageItem], None]
    save_more: Callable[[sa.Connection, PageItem, int | None], None]
    save_learning: Callable[[sa.Connection], None]
    fail: Callable[[Visit, BaseException], None]
