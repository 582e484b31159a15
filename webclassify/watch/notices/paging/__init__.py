"""The families of pagination, one module each. docs/extending.md says how to add one."""

from typing import Protocol

from webclassify.watch.notices.model import Batch, Reply, Step
from webclassify.watch.notices.paging import backwards, jpaas, jpage, json_api, links, rendered, scripted, trs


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
PAGE_FAMILIES: tuple[PageFamily, ...] = (links, backwards, rendered, scripted, trs)
EMBEDDING_FAMILIES: tuple[DataFamily, ...] = (jpage,)  # the first rows may lie in the page, and then they are its list
DATA_FAMILIES: tuple[DataFamily, ...] = (*EMBEDDING_FAMILIES, jpaas, json_api)
