"""How a visit can end, and the typed causes of one that brings no page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

import aiohttp
from scrapy import exceptions
from scrapy.spidermiddlewares.httperror import HttpError

from webclassify.crawling import _scrapy
from webclassify.crawling.lead import Lead
from webclassify.errors import Cause, UserError


class Kind(StrEnum):
    STORED = "stored"
    UNCHANGED = "unchanged"
    LIST_PAGE = "list"
    REMOVED = "removed"
    WATCHED = "watched notice"  # which only ``collect`` may store
    ALIAS = "alias"  # it only led to a page, or held a part of one
    DISCARDED = "discarded"  # read, and not wanted
    LEFT_ALONE = "control"  # to fetch it may change something
    RELEASED = "released"  # the budget or the run ended first: back in the queue
    TRY_LATER = "try later"  # owed: the next run asks for it again
    FAILED = "failed"


@dataclass
class Outcome:
    kind: Kind
    reason: str | None = None  # why it was discarded or not fetched
    page_key: int | None = None  # of the URL at which the page was found, among those that the visit asked for
    relevance: float | None = None
    on_topic: bool | None = None
    leads: Sequence[Lead] = ()
    leads_come_again: bool = False  # even those that an earlier run has fetched
    due_at: datetime | None = None  # a run that starts after this fetches the link again
    controls: Mapping[str, str] = field(default_factory=dict)  # the label of each link that was left alone, by URL
    blames_host: bool = False

    @property
    def is_failure(self) -> bool:
        return self.kind in (Kind.TRY_LATER, Kind.FAILED)


class VisitError(exceptions.IgnoreRequest, UserError):
    """It ends a visit as its ``kind`` says. The message is the short cause that ``failures.reason`` holds."""

    kind = Kind.FAILED
    blames_host = False  # its other pages would fare no better

    def __init__(self, reason: str = "") -> None:
        super().__init__(reason)

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.kind, str(self) or None, blames_host=self.blames_host)


class TryLater(VisitError):
    """The cause may pass."""

    kind = Kind.TRY_LATER
    blames_host = True


class Owed(TryLater):
    """The host answers, but not with this page."""

    blames_host = False


class NoAnswer(TryLater):
    """The host took the request, and then fell silent or hung up."""


class StatusError(VisitError):
    def __init__(self, status: int) -> None:
        super().__init__(f"HTTP {status}")
        self.status = status
        self.kind = Kind.TRY_LATER if status in (408, 429) or status >= 500 else Kind.FAILED
        self.blames_host = status in (429, 502, 503, 504)


class Gone(VisitError):
    """The site says that there is no such page."""


class TooManyRedirects(VisitError):
    pass


class Released(VisitError):
    kind = Kind.RELEASED


class AlreadyFetched(VisitError):
    """A redirect names a page that the crawl has already."""

    kind = Kind.ALIAS


class LeftAlone(VisitError):
    kind = Kind.LEFT_ALONE


class Unexpected(VisitError):
    """A fault in the code, which must cost no more than this page."""


_BY_TYPE: dict[type[BaseException], tuple[type[VisitError], str]] = {
    exceptions.CannotResolveHostError: (TryLater, Cause.HOST_NOT_FOUND),
    exceptions.DownloadConnectionRefusedError: (TryLater, Cause.CONNECTION_REFUSED),
    exceptions.DownloadTimeoutError: (NoAnswer, Cause.TIMED_OUT),
    exceptions.DownloadFailedError: (NoAnswer, Cause.CONNECTION_LOST),
    exceptions.ResponseDataLossError: (Owed, "reply cut short"),
    exceptions.UnsupportedURLSchemeError: (VisitError, "not an http(s) URL"),
}


def error_for_status(status: int) -> VisitError:
    return Gone(f"HTTP {status}") if status in (404, 410) else StatusError(status)


def cause_of(error: BaseException) -> VisitError:
    """Whatever a download or a reader raised, as one of the causes above."""
    if isinstance(error, VisitError):
        return error
    if isinstance(error, HttpError):
        return error_for_status(error.response.status)
    if isinstance(error.__cause__, aiohttp.ClientConnectorCertificateError):
        return TryLater("TLS certificate not trusted")
    if isinstance(error.__cause__, aiohttp.ClientSSLError):
        return TryLater("TLS handshake failed")
    if isinstance(error.__cause__, aiohttp.ClientProxyConnectionError):
        return TryLater(Cause.NO_PROXY)
    if known := _BY_TYPE.get(type(error)):
        return known[0](known[1])
    if _scrapy.is_too_large(error):
        return VisitError("reply too large")
    if _scrapy.is_redirect_loop(error):
        return TooManyRedirects(Cause.TOO_MANY_REDIRECTS)
    if isinstance(error, UserError | exceptions.IgnoreRequest):
        return VisitError(str(error).rstrip("."))
    return Unexpected(f"unexpected {type(error).__name__}")
