"""The families of pagination, one module each. docs/extending.md says how to add one."""

from typing import Protocol

from webclassify.watch.notices.model import Batch, Reply, Step
from webclassify.watch.notices.paging import backwards, forms, jpaas, jpage, json_api, links, trs


class PageFamily(Protocol):
    """Each page of the list is a whole HTML page."""

    NAME: str

    def next_step(self, reply: Reply) -> Step | None: ...


class DataFamily(Protocol):
    """The rows come as data, which a script turns into markup."""

    NAME: str

    def begin(self, reply: Reply) -> Batch | None:
        """None unless the page is of this family."""

    def read(self, reply: Reply) -> Batch:
        """Read the reply to one of this family's steps."""


# In the order in which they are tried
PAGE_FAMILIES: tuple[PageFamily, ...] = (trs, links, forms, backwards)
DATA_FAMILIES: tuple[DataFamily, ...] = (jpage, jpaas, json_api)
