"""The ``headers`` and ``cookies`` arguments: lines that are each tied to a host, and sealed wherever they are kept."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from webclassify.crawling.network.credentials import Credentials, parse_cookies, parse_headers, require_sendable
from webclassify.crawling.seeds import checked_url, named_file
from webclassify.entities import Locked
from webclassify.errors import UserError
from webclassify.files import read_text
from webclassify.page.urls import host_of
from webclassify.store.sealing import SealError
from webclassify.store.secret_values import conceal, reveal

# A host has a scheme, a dot or a port, and the name of a header has none. People put a colon after either.
_HOST_FIRST = re.compile(r"(https?://\S+?|(?:localhost|[\w-]+(?:\.[\w-]+)+|[\w-]+(?=:\d))(?::\d+)?/?):?\s+([^\s:=].*)")


@dataclass(frozen=True)
class HostSecrets:
    """Lines of ``[HOST] Name: value`` if the ``kind`` is headers, or of ``[HOST] a=1; b=2`` if it is cookies."""

    kind: str
    text: str = field(repr=False)

    @classmethod
    def parse(cls, kind: str, given: str) -> "HostSecrets":
        """From the lines, a file of them, or their sealed form. No error repeats them."""
        path = named_file(given, () if re.search(r": |=", given) else (".txt",))
        secrets = cls(kind, read_text(path) if path else reveal(given))
        if not isinstance(secrets.text, Locked) and not [secrets._read(rest) for _, rest in secrets._lines()]:
            raise UserError(f"The file of {kind} is empty.")
        return secrets

    def by_url(self, seeds: Sequence[str]) -> list[tuple[str, Credentials]]:
        return [(_as_url(host), self._read(rest)) for host, rest in self._tied(seeds)]

    def sealed(self, seeds: Sequence[str]) -> str:
        """With each line's host written out, so that other seeds in a later run do not get it."""
        if isinstance(self.text, Locked):
            return self.text
        return conceal("\n".join(f"{host} {rest}" for host, rest in self._tied(seeds)))

    def _lines(self) -> Iterator[tuple[str | None, str]]:
        for line in filter(None, map(str.strip, unlocked(self.kind, self.text).splitlines())):
            yield (found[1], found[2]) if (found := _HOST_FIRST.fullmatch(line)) else (None, line)

    def _tied(self, seeds: Sequence[str]) -> Iterator[tuple[str, str]]:
        """A bare host is reached as the seeds on it are, or else by https only. It stays bare until it has a seed."""
        homes = sorted({f"{url.partition(':')[0]}://{host_of(url)}/" for url in seeds})
        for host, rest in self._lines():
            if host:
                url = _as_url(host)
                own = [] if "://" in host else [home for home in homes if host_of(home) == host_of(url)]
                yield from ((home, rest) for home in own or [url if "://" in host else host])
            elif len(set(map(host_of, homes))) == 1:
                yield from ((home, rest) for home in homes)
            else:
                raise UserError(
                    f"Begin each line of {self.kind} with the host that it is for, such as https://example.com and a "
                    "space. The host can be left out only when all the seeds are on one host."
                )

    def _read(self, line: str) -> Credentials:
        if self.kind == "headers":
            credentials = Credentials.of(parse_headers([line]))
        else:  # as it is copied from a browser's tools, too
            credentials = Credentials(cookies=parse_cookies([re.sub(r"(?i)^cookie:", "", line)]))
        require_sendable(credentials.headers, credentials.cookies)
        return credentials


def _as_url(host: str) -> str:
    return checked_url(host if "://" in host else f"https://{host}")


def unlocked(name: str, value: str) -> str:
    """The value of the argument of this name, if this process had the key to it."""
    if isinstance(value, Locked):
        raise SealError(f"The crawl's saved {name} cannot be read without its key. Give {name} again, or {name}=none.")
    return value
