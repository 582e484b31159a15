"""A page's links, and the media of its article."""

import re
from collections.abc import Iterable, Sequence

from webclassify.page import rules
from webclassify.page.layout import Line, Reference
from webclassify.page.model import Link, LinkKind, Media, MediaKind
from webclassify.page.urls import Resolver

MAX_LINKS = 10_000
_LONGEST_ANCHOR = 200

_EXTENSIONS: dict[MediaKind, str] = {
    "attachment": "pdf|docx?|xlsx?|pptx?|wps|et|dps|ofd|rtf|od[tsp]|csv|txt|epub|caj|zip|rar|7z|gz|tgz|xz|bz2|tar",
    "image": "jpe?g|png|gif|webp|bmp|svg|ico|tiff?",
    "audio": "mp3|wav|wma|m4a|aac|ogg|flac",
    "video": "mp4|flv|avi|wmv|mov|mkv|webm|m3u8|mpe?g|rmvb|swf",
}
_FILE = re.compile(
    rf"\.(?:{'|'.join(f'(?P<{kind}>{ends})' for kind, ends in _EXTENSIONS.items())}|exe|msi|apk|dmg|iso|jar)$",
    re.IGNORECASE,
)
_NAMES_A_FILE = re.compile(rf"\.(?:{_EXTENSIONS['attachment']})(?![\w./-])", re.IGNORECASE | re.ASCII)
_DOWNLOAD_URL = re.compile(
    r"(?:down(?:load)?|attach(?:ment)?|(?:get|down(?:load)?)_?file)s?(?:\.\w+)?(?:\?.|/\d+$)", re.I
)
_SCRIPTED = re.compile(r"""(?:open\w*\(|location(?:\.href)?\s*=)\s*['"]([^'"\s]*[./][^'"\s]+)['"](?!\s*\+)""", re.I)
_LAZY_SOURCES = ("data-src", "data-original", "data-lazy-src", "data-actualsrc", "data-echo", "zoomfile", "file", "src")
_ATTACHMENT_LABEL = re.compile(r"^(?:(?:相关)?附件(?:下载)? ?\d* ?[:：.、] ?)?(?:\d\d?[.、．](?=\D|20\d\d))?")


def is_attachment(reference: Reference) -> bool:
    """A link to a document: its URL or its text names one, or the URL is a download script's."""
    href = reference.attributes.get("href")
    if not href or reference.tag != "a" or href.startswith(("#", "javascript:", "mailto:")):
        return False
    if "download" in reference.attributes or _DOWNLOAD_URL.search(href):
        return True
    is_page = href.endswith((".html", ".htm", ".shtml", "/"))
    return not is_page and bool(_NAMES_A_FILE.search(href) or _NAMES_A_FILE.search(reference.text))


def collect_links(blocks: Iterable[Sequence[Line]], resolve: Resolver) -> list[Link]:
    """One link for each URL, with its fullest anchor: the first ``MAX_LINKS`` of them."""
    links: dict[str, Link] = {}
    for index, lines in enumerate(blocks):
        for line in lines:
            for reference in line.references:
                if not (href := _target(reference)) or not (url := resolve(href)):
                    continue
                anchor = _anchor(reference, line)
                nofollow = "nofollow" in (reference.attributes.get("rel") or "").lower()
                if known := links.get(url):
                    known.nofollow &= nofollow
                    if len(anchor) > len(known.anchor):
                        known.anchor, known.block = anchor, index
                elif len(links) < MAX_LINKS:
                    links[url] = Link(url, anchor, index, nofollow, _kind(reference, url))
    return list(links.values())


def _target(reference: Reference) -> str | None:
    if reference.tag in ("frame", "iframe"):
        return reference.attributes.get("src")
    href = reference.attributes.get("href") or ""
    if href and href[0] != "#" and href[:11].lower() != "javascript:":
        return href
    script = href + (reference.attributes.get("onclick") or "")
    scripted = _SCRIPTED.search(script) if script else None
    return scripted[1] if scripted else None


def _kind(reference: Reference, url: str) -> LinkKind:
    if not url.endswith(("html", "/")) and url.count("/") > 2 and _FILE.search(url.partition("?")[0][-6:]):
        return "file"
    return "frame" if reference.tag in ("frame", "iframe") else "page"


def _anchor(reference: Reference, line: Line) -> str:
    """The link's text; or its title if that is the same in full; or, for "详细" and pictures, what stands by it."""
    text = " ".join(reference.text.split())
    title = reference.attributes.get("title") or reference.attributes.get("alt")
    if len(text) < 12 and rules.VAGUE_ANCHOR.fullmatch(text):
        alone = len(line.references) <= 2 and len(line.text) > len(text)
        text = title or (line.text.replace(text, "").strip() if alone else text)
    elif title and len(title) > len(text.rstrip(".…")) and text[:4] in title:
        text = title
    else:
        return text[:_LONGEST_ANCHOR]
    return " ".join(text[:_LONGEST_ANCHOR].split())


def collect_media(article: Iterable[Line], nearby: Iterable[Line], resolve: Resolver) -> list[Media]:
    """What the article embeds or links to, and the attachments in the lines ``nearby``."""
    media: dict[str, Media] = {}
    for inside, lines in ((True, article), (False, nearby)):
        for line in lines:
            for reference in line.references:
                if len(media) < MAX_LINKS and (found := _media(reference, line, resolve, inside)):
                    media.setdefault(found.url, found)
    return list(media.values())


def _media(reference: Reference, line: Line, resolve: Resolver, inside: bool) -> Media | None:
    attributes, tag = reference.attributes, reference.tag
    if is_attachment(reference):
        url = resolve(attributes["href"] or "")
        return Media(url, "attachment", _attachment_name(reference, line)) if url else None
    source = attributes.get("href") if tag == "a" else next(filter(None, map(attributes.get, _LAZY_SOURCES)), None)
    if not inside or not source or not (url := resolve(source)):
        return None
    name = " ".join((attributes.get("alt") or attributes.get("title") or reference.text).split())[:_LONGEST_ANCHOR]
    if tag == "img":
        is_icon = any(
            (size := attributes.get(side) or "").isdecimal() and len(size) < 3 and int(size) <= 32
            for side in ("width", "height")
        )
        return None if is_icon else Media(url, "image", name)
    extension = _FILE.search(url.partition("?")[0][-6:])
    for kind in _EXTENSIONS:
        if tag == kind or (extension and extension.lastgroup == kind):
            return Media(url, kind, name)
    return None


def _attachment_name(reference: Reference, line: Line) -> str:
    """The file's name as the page gives it, or "" when the page says no more than 点击下载."""
    name = _ATTACHMENT_LABEL.sub("", reference.attributes.get("download") or _anchor(reference, line)).strip()
    return "" if rules.VAGUE_ANCHOR.fullmatch(name) else name
