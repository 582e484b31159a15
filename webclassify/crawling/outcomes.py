"""Why a request brought no page, in the few words that ``failures.reason`` holds."""

import aiohttp
from scrapy import exceptions
from scrapy.exceptions import IgnoreRequest
from scrapy.spidermiddlewares.httperror import HttpError

from webclassify.errors import Cause, UserError

_REASONS: dict[type[BaseException], str] = {
    exceptions.CannotResolveHostError: Cause.HOST_NOT_FOUND,
    exceptions.DownloadConnectionRefusedError: Cause.CONNECTION_REFUSED,
    exceptions.DownloadTimeoutError: Cause.TIMED_OUT,
    exceptions.ResponseDataLossError: "reply cut short",
    exceptions.DownloadCancelledError: "reply too large",
    exceptions.UnsupportedURLSchemeError: "not an http(s) URL",
}
# Scrapy tells these apart only in its message.
_REASONS_BY_WORDING = {
    "max redirections": Cause.TOO_MANY_REDIRECTS,
    "DOWNLOAD_MAXSIZE": "reply too large",
}


class Postponed(IgnoreRequest):
    """The link goes back into the queue, for a later run."""


class AlreadyFetched(IgnoreRequest):
    """A redirect names a page that the crawl has already."""


class LeftAlone(IgnoreRequest):
    """The address is a control's: to fetch it may change something."""

    def __init__(self) -> None:
        super().__init__("left alone: it may change something")


def reason_for(error: BaseException) -> str:
    if isinstance(error, HttpError):
        return f"HTTP {error.response.status}"
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error.__cause__, aiohttp.ClientConnectorCertificateError):
        return "TLS certificate not trusted"
    if isinstance(error.__cause__, aiohttp.ClientSSLError):
        return "TLS handshake failed"
    if known := _REASONS.get(type(error)):
        return known
    for wording, reason in _REASONS_BY_WORDING.items():
        if wording in str(error):
            return reason
    if isinstance(error, exceptions.DownloadFailedError):
        return Cause.CONNECTION_LOST
    return str(error) if isinstance(error, IgnoreRequest) else f"unexpected {type(error).__name__}"
