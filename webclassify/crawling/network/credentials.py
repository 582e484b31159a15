"""Headers and cookies that are meant for one host, and go to no other."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from webclassify.errors import UserError

# Any other header may be a key: X-Api-Key, Token, a vendor's own.
_PUBLIC = re.compile(
    r"accept(?:-\w+)?|user-agent|from|referer|cache-control|pragma|connection|dnt|upgrade-insecure-requests"
    r"|sec-(?:ch|fetch)-[\w-]+|x-requested-with",
    re.IGNORECASE,
)
_HTTP_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_PROXY = re.compile(r"https?://(\S+@)?([\w.-]+|\[[\da-fA-F:]+\])(:(?P<port>\d{1,5}))?/?")


def is_public(header: str) -> bool:
    """Whether a header of this name is known to tell no secret."""
    return _PUBLIC.fullmatch(header) is not None


def parse_headers(lines: Iterable[str]) -> dict[str, str]:
    """From ``Name: value`` lines."""
    return _pairs(lines, ":", "header", "Name: value")


def parse_cookies(lines: Iterable[str]) -> dict[str, str]:
    """From ``name=value; other=value``, as a browser shows them."""
    return _pairs((pair for line in lines for pair in line.split(";")), "=", "cookie", "a=1; b=2")


def _pairs(texts: Iterable[str], separator: str, kind: str, form: str) -> dict[str, str]:
    """The message does not repeat the text, which may be a secret."""
    parts = [text.partition(separator) for text in texts if text.strip()]
    pairs = {name.strip(): value.strip() for name, _, value in parts}
    if not all(found for _, found, _ in parts):
        raise UserError(f"A {kind} is written {form}.")
    return pairs


def require_sendable(headers: Mapping[str, str], cookies: Mapping[str, str]) -> None:
    for name, value in (*headers.items(), *cookies.items()):
        if not (_HTTP_NAME.fullmatch(name) and value.isprintable()):
            raise UserError("A header or cookie has a name of letters, digits and dashes, and a value on one line.")


def checked_proxy(url: str) -> str:
    if not (found := _PROXY.fullmatch(url)) or int(found["port"] or 0) >= 2**16:
        raise UserError("A proxy is written http://[user:password@]host:port.")
    return url


@dataclass(frozen=True)
class Credentials:
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    cookies: Mapping[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, headers: Mapping[str, str], cookies: Mapping[str, str] | None = None) -> Self:
        """A ``Cookie`` among the headers joins the cookies."""
        named = {name.title(): value for name, value in headers.items()}
        return cls(named, _cookies_in(named.pop("Cookie", "")) | dict(cookies or {}))

    def __or__(self, other: Self) -> Self:
        return type(self)({**self.headers, **other.headers}, {**self.cookies, **other.cookies})

    def as_headers(self, cookie_header: str = "") -> dict[str, str]:
        """With the cookies that the site has set, which ``cookie_header`` holds."""
        if not self.cookies:
            return dict(self.headers)
        cookies = _cookies_in(cookie_header) | dict(self.cookies)
        return {**self.headers, "Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items())}


@dataclass(frozen=True)
class Keyring:
    """Credentials by their home: the host and port of a URL. What was given for https never travels by http."""

    by_home: Mapping[tuple[str, str | None, int | None], Credentials] = field(default_factory=dict)

    @classmethod
    def of(cls, entries: Iterable[tuple[str, Credentials]]) -> Self:
        return cls()._with(entries)

    def plus(self, url: str, credentials: Credentials) -> Self:
        return self._with([(url, credentials)])

    def for_url(self, url: str) -> Credentials:
        return self.by_home.get(_origin(url), Credentials()) if self.by_home else Credentials()

    def _with(self, entries: Iterable[tuple[str, Credentials]]) -> Self:
        by_home = dict(self.by_home)
        for url, credentials in entries:
            scheme, host, port = _origin(url)
            for home in {(scheme, host, port), ("https", host, port)} if credentials != Credentials() else ():
                by_home[home] = by_home.get(home, Credentials()) | credentials
        return type(self)(by_home)


def _origin(url: str) -> tuple[str, str | None, int | None]:
    parts = urlsplit(url)
    return (
        parts.scheme,
        parts.hostname,
        None if parts.port == {"http": 80, "https": 443}.get(parts.scheme) else parts.port,
    )


def _cookies_in(header: str) -> dict[str, str]:
    pairs = (pair.strip().partition("=") for pair in header.split(";"))
    return {name: value for name, _, value in pairs if name}
