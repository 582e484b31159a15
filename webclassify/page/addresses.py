"""Addresses that stand in no ``href``, but in a click's handler, a viewer or a script. Nothing is run."""

import re
from collections.abc import Iterator, Mapping
from html import unescape
from itertools import accumulate, islice
from urllib.parse import parse_qs, urljoin

from webclassify.page.filetypes import is_attachment, names_a_document
from webclassify.page.memo import memoised

Attributes = Mapping[str, str | None]

VIEWED = ("pdfsrc", "data-pdf", "data-pdfsrc", "data-pdf-url")  # where a box names the document that it will show
CLICKED = ("data-href", "data-url")
LONGEST_SCRIPT = 30_000

_LONGEST_HANDLER = 1000
_GOES_TO = re.compile(
    r"""(?:(?:open\w*|location\.(?:assign|replace))\s*\(|location(?:\.href)?\s*=)\s*['"]([^'"]*[./?][^'"]+)['"](?!\s*\+)"""
)
_REDIRECT = re.compile(r"""location(?:\.(?:assign|replace)\s*\(|(?:\.href)?\s*=)\s*['"]([^'"#\s][^'"]*)['"](?!\s*\+)""")
_NO_PLAIN_REDIRECT = re.compile(r"\b(?:alert|confirm|eval)\s*\(|\.cookie\s*=[^=]")  # an error, or a firewall's test
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|(?<![^\s;{}])//[^\n]*", re.DOTALL)
_FUNCTION = re.compile(r"function\s+([\w$]+)\s*\([^()]*\)\s*\{")
_FOR_PHONES = re.compile(r"(?:^|/)(?:m|wap|h5|mobile|phone|ie\d*|browser)[./]", re.IGNORECASE)
_ARGUMENT = re.compile(r"""[(,:=]\s*(['"])([^'"<>\n]{5,500})\1(?=\s*[,);}\n])""")
_BARE_FILE = re.compile(r"[\w.-]+", re.ASCII)
_STOWED = ("data-file", "data-src", "data-path", "fileurl", "oldsrc")  # of a link that a script completes
_LEADING = frozenset({"onclick", *_STOWED, *CLICKED})
_VIEWER = re.compile(r"(?:/viewer\.html?|/g?view(?:er)?|/op/(?:view|embed)\.aspx|pdf[\w/.-]*\.html?)\?", re.IGNORECASE)
_NAMES_ITS_FILE = re.compile("file=|src=|url=")
_WRITES = re.compile(r"document\.write|innerHTML|\.(?:html|append)\s*\(")
_WRITTEN_LINK = re.compile(
    r"""<a\s[^<>]*?href=["']?([^"'<>\s]+)(?:["']|(?=[\s>]))(?!\s*\+)[^<>]*>(.{0,300}?)</a>""", re.I
)
_TAG = re.compile(r"<[^<>]*>")
_MENTIONS_A_FILE = re.compile(r"\.(?:pdf|doc|xls|ofd|wps|zip|rar|PDF|DOC|XLS)")
_PLAYER = re.compile(r"pdf\w*\s*\(|pdf\w*\.\w+\s*\(|<(?:iframe|embed|object)\s")  # in lower case
_WRITTEN_FRAME = re.compile(r"""<(?:iframe|embed|object)\s[^<>]*?(?:src|data)=["']([^"'<>]+)["'](?!\s*\+)""", re.I)


def clicked_address(attributes: Attributes) -> str | None:
    """Where a click leads, for an element with no plain ``href``."""
    href = attributes.get("href") or ""
    if (href[:1] == "#" or not href) and _LEADING.isdisjoint(attributes):
        return None
    if target := _target_of(f"{attributes.get('onclick') or ''};{href};"[:_LONGEST_HANDLER]):
        return target
    stowed = (value for name in _STOWED if (value := attributes.get(name)) and names_a_document(value))
    stated = (value for name in CLICKED if (value := attributes.get(name)) and "/" in value)
    return next(stowed, None) or (next(stated, None) if "href" in attributes else None)


@memoised
def _target_of(handler: str) -> str | None:
    return found[1] if (found := _GOES_TO.search(handler)) else _passed_file(handler)


def redirect_in(code: str) -> str | None:
    """Where the scripts of a page that has nothing else send a reader at a desk, as soon as it has loaded."""
    if len(code) > LONGEST_SCRIPT or _NO_PLAIN_REDIRECT.search(code):
        return None
    code = _COMMENT.sub(" ", code)
    for function in islice(_FUNCTION.finditer(code), 50):
        if len(re.findall(rf"(?<![\w$]){re.escape(function[1])}(?![\w$])", code)) == 1:  # nothing calls it
            depths = accumulate((char == "{") - (char == "}") for char in code[function.end() :])
            end = function.end() + next((at for at, depth in enumerate(depths) if depth < 0), 0)
            code = code[: function.end()].ljust(end) + code[end:]
    targets = _REDIRECT.findall(code)
    return next(reversed([url for url in targets if not _FOR_PHONES.search(url)] or targets), None)


@memoised
def viewed_file(address: str) -> str | None:
    """The document that a viewer such as pdf.js is told to show."""
    if not _NAMES_ITS_FILE.search(address) or not _VIEWER.search(address):
        return None
    try:
        query = parse_qs(address.partition("?")[2].partition("#")[0], errors="strict")
        named = (value for name in ("file", "src", "url") for value in query.get(name, ()))
        return next((urljoin(address, value) for value in named if "/" in value or names_a_document(value)), None)
    except ValueError:
        return None


def embedded_file(attributes: Attributes) -> str | None:
    """The document that a frame, an object or a player's box shows."""
    if stated := next(filter(None, map(attributes.get, VIEWED)), None):
        return stated if "/" in stated or names_a_document(stated) else None
    source = attributes.get("src") or attributes.get("data") or attributes.get("data-src") or ""
    is_document = attributes.get("type") == "application/pdf" or names_a_document(source)
    return viewed_file(source) or (source if is_document else None)


def written_files(script: str) -> Iterator[tuple[str, str]]:
    """The address and the text of each attachment that a script writes a link to, or hands to a player."""
    if len(script) > LONGEST_SCRIPT or not ("<a " in script or _MENTIONS_A_FILE.search(script)):
        return
    script = script.replace('\\"', '"').replace("\\'", "'").replace("\\/", "/")
    links = [(unescape(href), unescape(_TAG.sub("", text))) for href, text in _WRITTEN_LINK.findall(script)]
    if _WRITES.search(script) or "function" not in script:  # a variable, for the next script to write
        yield from ((href, text) for href, text in links if is_attachment(href, text) and "{" not in href)
    if _PLAYER.search(script.lower()):
        framed = (embedded_file({"src": source}) for source in _WRITTEN_FRAME.findall(script))
        if shown := next(filter(None, framed), None) or _passed_file(script):
            yield shown, ""


def _passed_file(code: str) -> str | None:
    """A whole string that is a document's address. One with no folder may be only the name to save it under."""
    strings = [found[2] for found in _ARGUMENT.finditer(code)]
    if path := next((text for text in strings if "/" in text and is_attachment(text, "")), None):
        return viewed_file(path) or path
    return (
        strings[0] if len(strings) == 1 and _BARE_FILE.fullmatch(strings[0]) and names_a_document(strings[0]) else None
    )
