"""Keep a gate, or a page that only a browser could fill, from passing for the page that a link names."""

from collections import OrderedDict

from webclassify.crawling.outcomes import TryLater, VisitError
from webclassify.crawling.visit import Visit
from webclassify.errors import Cause
from webclassify.page import Page
from webclassify.page.gates import is_blank, is_gate, look_of, may_be_gate, promises_a_title
from webclassify.page.urls import host_of

_REMEMBERED = 10_000


class Gates:
    """One that its words do not give away is known when it comes again, for a link with another title."""

    def __init__(self) -> None:
        self._anchors: OrderedDict[tuple[str, int], str] = OrderedDict()  # by host and look

    def require_passed(self, visit: Visit, page: Page) -> None:
        data, anchor = visit.bodies[0].data, visit.lead.anchor
        if is_gate(page, data, anchor):
            raise TryLater(Cause.GATE)
        if is_blank(page) and b"<script" in data.lower():
            raise VisitError(Cause.EMPTY_SHELL)
        if page.text and promises_a_title(anchor) and may_be_gate(page, anchor):
            if self._anchors.setdefault((host_of(page.url), look_of(page)), anchor) != anchor:
                raise TryLater(Cause.GATE)
            if len(self._anchors) > _REMEMBERED:
                self._anchors.popitem(last=False)
