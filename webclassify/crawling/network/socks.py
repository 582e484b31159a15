"""A SOCKS5 proxy on loopback that holds a browser to the address rules.

Filtering a page's requests inside the browser would miss redirects, WebSockets and changing DNS answers.
"""

import asyncio
import socket
from contextlib import closing, suppress
from typing import Self

from webclassify.crawling.network.addresses import AddressRules, ForbiddenAddressError

_NO_AUTHENTICATION = b"\x05\x00"
_GRANTED, _REFUSED = (b"\x05" + status + b"\x00\x01" + bytes(6) for status in (b"\x00", b"\x02"))
_CONNECT, _BY_NAME = 1, 3


class SocksProxy:
    def __init__(self, rules: AddressRules) -> None:
        self._rules = rules

    async def open(self) -> Self:
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.url = f"socks5://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    def close(self) -> None:
        self._server.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, EOFError, asyncio.CancelledError):
            await reader.readexactly((await reader.readexactly(2))[1])
            writer.write(_NO_AUTHENTICATION)
            far_end = await self._connect(reader)
            writer.write(_GRANTED if far_end else _REFUSED)
            if far_end:
                await asyncio.gather(_relay(reader, far_end[1]), _relay(far_end[0], writer))

    async def _connect(self, request: asyncio.StreamReader) -> tuple[asyncio.StreamReader, asyncio.StreamWriter] | None:
        _, command, _, form = await request.readexactly(4)
        if (command, form) != (_CONNECT, _BY_NAME):  # all that Chromium sends, for IP addresses too
            return None
        host = (await request.readexactly((await request.readexactly(1))[0])).decode("latin-1")
        port = int.from_bytes(await request.readexactly(2))
        with suppress(ForbiddenAddressError):
            for address in await self._rules.resolve(host):
                with suppress(OSError):
                    return await asyncio.open_connection(address, port, flags=socket.AI_NUMERICHOST)
        return None


async def _relay(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with closing(sink), suppress(OSError):
        while chunk := await source.read(2**16):
            sink.write(chunk)
            await sink.drain()
