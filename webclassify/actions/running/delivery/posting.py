"""Post a message to a webhook, and tell whether it was taken. A webhook's URL is its password."""

import asyncio
import re
import time
from collections.abc import Callable
from http.client import HTTPException, HTTPResponse
from typing import Any
from urllib.error import HTTPError
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit
from urllib.request import HTTPHandler, HTTPRedirectHandler, HTTPSHandler, Request, build_opener

from webclassify.actions.running.delivery.messages import Webhook
from webclassify.actions.running.delivery.replies import Refusal, refusal_in
from webclassify.actions.running.delivery.report import DeliveryError, RefusedContentError, Report, one_line
from webclassify.crawling.network.addresses import AddressRules, ForbiddenAddressError, addresses_of
from webclassify.entities import Digest
from webclassify.errors import Cause
from webclassify.page.urls import url_key

TIMEOUT_SECONDS = 20
_MAX_REPLY_BYTES = 65_536
_SHORTEST_TOKEN = 6


class _NoRedirects(HTTPRedirectHandler):
    """urllib would follow with a GET and no body, and its 200 would pass for a delivery."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class _PeerCheck(HTTPHandler, HTTPSHandler):
    """A name that was looked up and allowed may give another address when it is connected to."""

    def __init__(self, allows: Callable[[str], bool]) -> None:
        super().__init__()
        self._allows = allows

    def do_open(self, http_class: Any, req: Request, **options: Any) -> HTTPResponse:
        allows, is_proxied = self._allows, req.host != urlsplit(req.full_url).netloc

        class Connection(http_class):  # type: ignore[misc]
            def connect(self) -> None:
                super().connect()
                if not (is_proxied or allows(self.sock.getpeername()[0])):
                    raise OSError("private address")

        return super().do_open(Connection, req, **options)


def public_part(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}/…"


def robot_key(url: str) -> int:
    """The same for each URL of one robot, whose token is in its path or is its ``access_token`` or ``key``."""
    parts = urlsplit(url)
    tokens = [(name, value) for name, value in parse_qsl(parts.query) if name in ("access_token", "key")]
    return url_key(parts._replace(query=urlencode(tokens) or parts.query).geturl())


def post(webhook: Webhook, digest: Digest, report: Report) -> None:
    require_allowed(digest)
    url, secret, allows = digest.target, digest.secret, address_check(digest)
    message, parts = webhook.message(report, secret, time.time()), urlsplit(url)
    parts = parts._replace(query="&".join(filter(None, [parts.query, urlencode(message.query)])))
    headers = {"Content-Type": "application/json; charset=utf-8", "User-Agent": "webclassify", **message.headers}
    request = Request(parts.geturl(), message.body, headers)
    refusal: Refusal | None
    try:
        try:
            reply = build_opener(_NoRedirects, _PeerCheck(allows)).open(request, timeout=TIMEOUT_SECONDS)
        except HTTPError as error:
            reply = error  # a robot may give its code under status 400
        with reply:
            refusal = refusal_in(webhook, reply.status, reply.read(_MAX_REPLY_BYTES))
    except (OSError, HTTPException, ValueError) as error:
        refusal = Refusal(str(getattr(error, "reason", error)) or type(error).__name__)
    if refusal:
        # A server may repeat what it was sent.
        words = [word for word in re.split("[/&=]", f"{parts.path}/{parts.query}") if len(word) >= _SHORTEST_TOKEN]
        cause = refusal.cause
        for hidden in filter(None, sorted([secret or "", *words, *map(unquote, words)], key=len, reverse=True)):
            cause = cause.replace(hidden, "…")
        kind = RefusedContentError if refusal.is_of_content else DeliveryError
        raise kind(f"{public_part(url)} {Cause.NOT_DELIVERED}: {one_line(cause, 300)}")


def address_check(digest: Digest) -> Callable[[str], bool]:
    """A webhook or mail server that a visitor of a shared server gave must not lead into the server's own network."""
    if not digest.public_only:
        return lambda _: True
    from webclassify import settings  # it imports Scrapy, which listing digests does not need

    return AddressRules(settings.WEBCLASSIFY_ALLOWED_NETWORKS).allows


def require_allowed(digest: Digest) -> None:
    """Any of the host's addresses may be the one that is connected to, so all must be allowed."""
    is_mail = digest.format == "email"
    host = digest.public_only and urlsplit((digest.secret or "") if is_mail else digest.target).hostname
    if host and not all(map(address_check(digest), asyncio.run(addresses_of(host)))):
        raise DeliveryError(f"The {'mail server' if is_mail else 'webhook'} has a {ForbiddenAddressError()}.")
