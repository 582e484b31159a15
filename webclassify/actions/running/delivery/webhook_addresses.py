"""A webhook that a visitor of a shared server gave must not lead into the server's own network."""

import asyncio
from collections.abc import Callable
from urllib.parse import urlsplit

from webclassify.actions.running.delivery.report import DeliveryError
from webclassify.crawling.network.addresses import AddressRules, ForbiddenAddressError, addresses_of
from webclassify.entities import Digest


def address_check(digest: Digest) -> Callable[[str], bool]:
    if not digest.public_only:
        return lambda _: True
    from webclassify import settings  # it imports Scrapy, which listing digests does not need

    return AddressRules(settings.WEBCLASSIFY_ALLOWED_NETWORKS).allows


def require_allowed(digest: Digest) -> None:
    """Any of the host's addresses may be the one that is connected to, so all must be allowed."""
    host = digest.public_only and urlsplit(digest.target).hostname
    if host and not all(map(address_check(digest), asyncio.run(addresses_of(host)))):
        raise DeliveryError(f"The webhook has a {ForbiddenAddressError()}.")
