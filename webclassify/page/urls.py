"""URLs: resolving a link as a browser does, and telling when two name one page."""

import re
from base64 import b64encode
from functools import cache, lru_cache
from hashlib import blake2b
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote_to_bytes, urljoin, urlsplit

if TYPE_CHECKING:
    from tldextract import TLDExtract

# Most links need no repair, and matching these costs a tenth of urllib's parsing.
_PLAIN_TAIL = r"(?:/(?![./])[\w.~,=+-]*+)++"
_PLAIN_ORIGIN = r"https?://[a-z0-9][a-z0-9.-]{0,253}+(?::(?!80/|443/)[1-9]\d{1,3}|:[1-5]\d{4})?"
_NORMAL = re.compile(_PLAIN_ORIGIN + _PLAIN_TAIL, re.ASCII)
_PLAIN_LINK = re.compile(rf"({_PLAIN_ORIGIN})?{_PLAIN_TAIL}(?:\?[\w.~,=+&%/:-]+)?", re.ASCII)
_PLAIN_NAME = re.compile(r"(?:\./)?((?:\.\./)*+)(\w[\w.-]*+(?:/\w[\w.-]*+)*+/?(?:\?[\w.~,=+&%/:-]+)?)", re.ASCII)
_AUTHORITY = re.compile(r"(?:[a-z][a-z0-9+.-]*:)?//(?:[^/?#]*@)?([^/?#]*)", re.IGNORECASE)
_HOST = re.compile(r"[a-z0-9_][a-z0-9_.-]{0,253}|[0-9a-f:.]{1,45}")  # DNS has no longer names

_TYPED = re.compile(r"https?://([^/?\\]*@)?", re.IGNORECASE)
_LOGIN = re.compile(r"(?:(?<=//)|^(?![^/]*//))[^\s:@/]*:\S*@")
_ESCAPE = re.compile(r"%([0-9a-fA-F]{2})")
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sid)=[^/;]*|/\(S\([a-z0-9]{24}\)\)", re.IGNORECASE)
_TRACKING = re.compile(
    r"(?:utm_\w+|spm(?:_id_from)?|scm|[gf]b?clid|msclkid|_ga|bd_vid|vd_source|isappinstalled|share_(?:token|source)"
    r"|jsessionid|phpsessid|aspsessionid\w*|session_?id)(?:=|$)|sid=[0-9a-f]{32}$"
    r"|from=(?:timeline|singlemessage|groupmessage)$",  # WeChat adds these to a shared link
    re.IGNORECASE,
)
_SENT_AS_IS = "%/:?#@!$&'()*+,;=~"
_KEPT_AS_IS = _SENT_AS_IS + "[]|^"
_LONGEST_REMEMBERED = 500
_DEFAULT_PORTS = {"http": 80, "https": 443}


class Resolver:
    """Turns one page's hrefs into absolute ASCII http(s) URLs without fragments."""

    def __init__(self, base: str, encoding: str = "utf-8") -> None:
        self._encoding = "utf-8" if encoding.startswith("utf") else encoding
        is_plain = base[:1] == "h" and _PLAIN_LINK.fullmatch(base)
        self._base = base if is_plain else _clean(base, self._encoding) or ""
        path = self._base.partition("?")[0]
        self._folder = path[: path.rfind("/") + 1]
        self._origin = "/".join(path.split("/", 3)[:3])

    def __call__(self, href: str) -> str | None:
        """Return None for what cannot be fetched: another scheme, a malformed URL, a relative one with no base."""
        if "#" in href:
            href = href.partition("#")[0]
        if plain := _PLAIN_LINK.fullmatch(href):
            return href if plain[1] else self._origin + href if self._base else None
        if plain := _PLAIN_NAME.fullmatch(href):
            return self._above(len(plain[1]) // 3) + plain[2] if self._base else None
        if href.startswith("//") and self._base and _PLAIN_LINK.fullmatch(url := self._origin.partition("/")[0] + href):
            return url
        path, mark, query = href.strip().partition("?")
        try:
            return _clean(urljoin(self._base, path.replace("\\", "/") + mark + query), self._encoding)
        except ValueError:
            return None

    def _above(self, levels: int) -> str:
        """The folder that so many ``../`` lead to."""
        if not levels:
            return self._folder
        steps = [step for step in self._folder[len(self._origin) :].split("/") if step]
        return "/".join([self._origin, *steps[:-levels], ""])


def clean_typed_url(text: str) -> str | None:
    """Clean a URL that a person gave as a link is cleaned. It keeps its login, and its fragment for a browser."""
    address, _, fragment = text.partition("#")
    if not (typed := _TYPED.match(address)) or not (url := Resolver("")(address)):
        return None
    scheme, _, host, rest = url.split("/", 3)
    path, mark, query = rest.partition("?")
    # Escaped as the downloader sends it, so that a seed has the key of its own page.
    rest = quote(path + mark + query.replace("'", "%27") + (fragment and f"#{fragment}"), _SENT_AS_IS)
    return f"{scheme}//{quote(typed[1] or '', _SENT_AS_IS)}{host}/{rest}"


def _clean(url: str, query_encoding: str) -> str | None:
    try:
        parts = urlsplit(url.strip())
        host, port = parts.hostname or "", parts.port
        if not host.isascii():
            host = host.encode("idna").decode()
        path = quote(_without_dot_segments(parts.path), _KEPT_AS_IS)
        query = quote(parts.query, _KEPT_AS_IS, query_encoding, "xmlcharrefreplace")
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or port == 0 or not _HOST.fullmatch(host):
        return None
    if ":" in host:
        host = f"[{host}]"
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        host += f":{port}"
    return f"{parts.scheme}://{host}{path}{'?' if query else ''}{query}"


def _without_dot_segments(path: str) -> str:
    if "/." not in path:
        return path or "/"
    segments = path.split("/")[1:]
    kept: list[str] = []
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    if segments[-1] in (".", ".."):
        kept.append("")
    return "/" + "/".join(kept)


def normalise_url(url: str) -> str:
    """Return the spelling that a page's aliases share. It is a key: fetch a URL as it was linked.

    Letter case of the host, default port, fragment, dot segments, percent-encoding, the order of the query, and
    tracking and session parameters make no difference. What is not an http(s) URL is returned as it is.
    """
    if _NORMAL.fullmatch(url):
        return url
    repaired = url if url[:1] == "h" and _PLAIN_LINK.fullmatch(url) else _clean(_plain_escapes(url), "utf-8")
    if repaired is None:
        return url
    address, _, query = _plain_escapes(repaired).partition("?")
    pairs = [pair for pair in query.split("&") if pair and not _TRACKING.match(pair)]
    pairs.sort(key=lambda pair: pair.partition("=")[0])  # stable: a repeated name's order can matter
    return _PATH_SESSION.sub("", address) + ("?" + "&".join(pairs) if pairs else "")


def _plain_escapes(url: str) -> str:
    def respelt(escape: re.Match[str]) -> str:
        character = chr(int(escape[1], 16))
        return character if character.isascii() and (character.isalnum() or character in "-._~") else escape[0].upper()

    return _ESCAPE.sub(respelt, url) if "%" in url else url


def url_key(url: str) -> int:
    """A signed 64-bit hash, equal for aliases of one page."""
    return _remembered_key(url) if len(url) < _LONGEST_REMEMBERED else _key(url)


def _key(url: str) -> int:
    digest = blake2b(normalise_url(url).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


_remembered_key = lru_cache(maxsize=4096)(_key)  # most links repeat on every page of a site


def split_login(url: str) -> tuple[str, str | None]:
    """The URL without ``user:password@``, and the ``Authorization`` header that stands for it."""
    parts = urlsplit(url)
    login, at, host = parts.netloc.rpartition("@")
    if not at:
        return url, None
    user, _, password = login.partition(":")
    token = b64encode(unquote_to_bytes(user) + b":" + unquote_to_bytes(password)).decode()
    return url.replace(parts.netloc, host, 1), f"Basic {token}" if login else None


def hide_logins(text: str) -> str:
    """For a message that repeats what was typed, which may be too malformed to parse."""
    return _LOGIN.sub("", text)


def host_of(url: str) -> str:
    """The lower-case ``host[:port]``, without a default port, or "" if there is no host."""
    found = _AUTHORITY.match(url)
    return found[1].lower().removesuffix(":443" if url[:6].lower() == "https:" else ":80") if found else ""


def site_of(url: str) -> str:
    """The registrable domain: ``pku.edu.cn`` for ``news.pku.edu.cn``. An IP address is its own site."""
    return _site_of_host(host_of(url))


@lru_cache(maxsize=8192)
def _site_of_host(host: str) -> str:
    name = re.sub(r":\d*$", "", host).rstrip(".")
    if "." not in name or name.rpartition(".")[2].isdigit():
        return name
    return suffix_list()(name).top_domain_under_public_suffix or ".".join(name.split(".")[-2:])


@cache
def suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
