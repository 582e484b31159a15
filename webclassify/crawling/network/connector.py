"""aiohttp connections that go only to allowed addresses."""

import socket
from collections.abc import Sequence
from functools import partial
from typing import Any

from aiohttp import TCPConnector
from aiohttp.abc import ResolveResult

from webclassify.crawling.network.addresses import AddressRules
from webclassify.crawling.network.heads import LenientProtocol


class GuardedConnector(TCPConnector):
    """The addresses that were checked are the ones connected to, so a changing DNS answer gains nothing."""

    def __init__(self, rules: AddressRules, **options: Any) -> None:
        super().__init__(**options)
        self._rules = rules
        self._factory: Any = partial(LenientProtocol, loop=self._loop)

    # A resolver of our own would not do: aiohttp skips it for whatever looks like an IP address.
    async def _resolve_host(self, host: str, port: int, traces: Sequence[Any] | None = None) -> list[ResolveResult]:
        addresses = await self._rules.resolve(host)
        if not addresses:
            raise socket.gaierror(socket.EAI_NONAME, "host not found")
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in addresses
        ]
