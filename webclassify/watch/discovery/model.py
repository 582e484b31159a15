"""What a look at a site gives."""

import re
from dataclasses import dataclass, field

from webclassify.watch.notices.model import Row

# Names under which sites publish notices, as the State Council's guide for government sites and common use have them.
NOTICES = re.compile(
    "通知|公告|公示|通告|招标|采购|中标|成交|交易|政策|文件|法规|规章|发文|notice|announce|tender", re.IGNORECASE
)


@dataclass(frozen=True)
class Column:
    """``rows`` are those of its first list page. ``same_as`` is another column that shows the very same list."""

    url: str
    name: str
    rows: list[Row]
    same_as: str | None = None

    @property
    def newest(self) -> str | None:
        return max((row.published_at[:10] for row in self.rows if row.published_at), default=None)


@dataclass
class Survey:
    """``untried`` and ``unanswered`` count the links that may yet be columns. ``problem`` says why it ended early."""

    url: str
    name: str = ""
    columns: list[Column] = field(default_factory=list)
    untried: int = 0
    unanswered: int = 0
    problem: str | None = None
