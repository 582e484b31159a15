"""A page from the public web must not lead the crawler into the network that it runs on."""

import asyncio
import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from webclassify.errors import UserError

# A seed in one of these groups opens the whole group. 198.18/15 is where proxy tools' stand-in DNS answers lie.
_NETWORKS = [
    [ip_network(block) for block in group.split()]
    for group in (
        "127.0.0.0/8 ::1/128",
        "10.0.0.0/8",
        "172.16.0.0/12",
        "192.168.0.0/16",
        "100.64.0.0/10",
        "198.18.0.0/15",
        "169.254.0.0/16",
        "fc00::/7",
        "fe80::/10",
    )
]
_NAT64 = ip_network("64:ff9b::/96")
_LOOK_UPS_AT_ONCE = 4


class ForbiddenAddressError(UserError):
    def __init__(self) -> None:
        super().__init__("private address (see WEBCLASSIFY_ALLOWED_NETWORKS)")


class AddressRules:
    """Public addresses are allowed, and so are the ``allowed`` networks and those on which the ``seeds`` lie."""

    def __init__(self, allowed: Iterable[str] = (), seeds: Iterable[str] = ()) -> None:
        try:
            self._allowed = {ip_network(block.strip(), strict=False) for block in allowed if block.strip()}
        except ValueError as error:
            raise UserError(f"WEBCLASSIFY_ALLOWED_NETWORKS takes networks such as 10.0.0.0/8: {error}.") from None
        self._seed_hosts = {urlsplit(url).hostname or "" for url in seeds}
        self._seeds_placed: asyncio.Future[object] | None = None

    def allows(self, address: str) -> bool:
        try:
            ip = _unwrapped(ip_address(address))
        except ValueError:
            return False  # "127.1" and the like, which the system would still connect to
        return _is_public(ip) or any(ip in network for network in self._allowed)

    def trust(self, addresses: Iterable[str]) -> None:
        """Open the networks of a seed's addresses. A seed with any public address opens none."""
        ips = [_unwrapped(ip_address(address)) for address in addresses]
        if not any(map(_is_public, ips)):
            for ip in ips:
                group = next((group for group in _NETWORKS if any(ip in block for block in group)), [ip_network(ip)])
                self._allowed.update(group)

    def place_seeds(self) -> asyncio.Future[object]:
        """Look the seeds up, once: a name that later turns to a private address gains nothing by it."""
        if self._seeds_placed is None:
            waiting = iter(self._seed_hosts)

            async def work() -> None:
                for host in waiting:
                    self.trust(await addresses_of(host))

            self._seeds_placed = asyncio.gather(*(work() for _ in range(_LOOK_UPS_AT_ONCE)))  # type: ignore[assignment]
        assert self._seeds_placed
        return self._seeds_placed

    async def resolve(self, host: str) -> list[str]:
        """The host's allowed addresses: none if it is unknown, and an error if it has only forbidden ones."""
        self.place_seeds()
        found = await addresses_of(host)
        if not all(map(self.allows, found)):
            await asyncio.shield(self.place_seeds())
        if found and not any(map(self.allows, found)):
            raise ForbiddenAddressError
        return list(filter(self.allows, found))


async def addresses_of(host: str) -> list[str]:
    with suppress(ValueError):
        return [str(ip_address(host))]
    with suppress(OSError, UnicodeError):
        answers = await asyncio.to_thread(socket.getaddrinfo, host, None, type=socket.SOCK_STREAM)
        return list(dict.fromkeys(str(answer[4][0]) for answer in answers))
    return []


def _is_public(ip: IPv4Address | IPv6Address) -> bool:
    return ip.is_global and not ip.is_multicast and not getattr(ip, "is_site_local", False)


def _unwrapped(ip: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one stands for, if it does."""
    if isinstance(ip, IPv4Address):
        return ip
    if ip in _NAT64 or 1 < int(ip) < 2**32:
        return IPv4Address(int(ip) % 2**32)
    return ip.ipv4_mapped or ip.sixtofour or ip
