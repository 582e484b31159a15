"""A webhook that a visitor of a shared server gave must not lead into the server's own network."""

import asyncio
from urllib.parse import urlsplit

from webclassify.delivery.report import DeliveryError
from webclassify.network.addresses import AddressRules, ForbiddenAddressError, addresses_of
from webclassify.store.digests import Digest


def require_allowed(digest: Digest) -> None:
    """Any of the host's addresses may be the one that is connected to, so all must be allowed."""
    if not digest.public_only or not (host := urlsplit(digest.target).hostname):
        return
    from webclassify import settings  # it imports Scrapy, which listing digests does not need

    rules = AddressRules(settings.WEBCLASSIFY_ALLOWED_NETWORKS)
    if not all(map(rules.allows, asyncio.run(addresses_of(host)))):
        raise DeliveryError(f"The webhook has a {ForbiddenAddressError()}.")
