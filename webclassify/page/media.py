"""The images, audio, video and attachments of an article."""

import re
from collections.abc import Iterable

from webclassify.page import rules
from webclassify.page.controls import is_control
from webclassify.page.filetypes import may_be_a_file, media_kind
from webclassify.page.layout import Line, Reference
from webclassify.page.links import LONGEST_ANCHOR, MAX_LINKS, anchor_of, label_of
from webclassify.page.model import Media, MediaKind
from webclassify.page.urls import Resolver

# A lazy loader keeps the real address in one of these, and a placeholder in src.
_SOURCES = ("data-src", "data-original", "data-lazy-src", "data-actualsrc", "data-echo", "zoomfile", "file", "src")
_PLAYERS: dict[str, MediaKind] = {"audio": "audio", "video": "video"}
_NO_EXTENSION = r"(?![A-Za-z7]{2,4}\b(?!\.))"  # 附件.pdf and 1.doc are whole names
_LABEL = re.compile(
    rf"^(?:(?:相关)?附件(?:下载)? ?\d* ?(?:[:：、]|\.{_NO_EXTENSION}) ?)?(?:\d\d?[.、．]{_NO_EXTENSION}(?=\D|20\d\d))?"
)
_TITLE = re.compile(r"""title['"]?:['"]([^'"]+)""")
_ICON = re.compile(r"(?:[12]?\d|3[0-2])(?:px)?")


def collect_media(article: Iterable[Line], below: Iterable[Line], resolve: Resolver) -> list[Media]:
    """What the article embeds or links to, and the attachments in the lines ``below`` it."""
    found = [_media(one, line, resolve) for line in article for one in line.references if _may_be_media(one)]
    found += [_media(link, line, resolve) for line in below for link in line.references if link.is_attachment]
    media: dict[str, Media] = {}
    for medium in filter(None, found):
        known = media.setdefault(medium.url, medium)
        known.name = known.name or medium.name
    return list(media.values())[:MAX_LINKS]


def unlinked_files(lines: Iterable[Line], media: Iterable[Media]) -> list[str]:
    """The attachments that are named by a link with no address, and by no other."""
    named = (_name(link, line) for line in lines if line.attaches for link in line.references if link.lacks_address)
    linked = {medium.name for medium in media}
    return [name for name in dict.fromkeys(named) if name not in linked][:MAX_LINKS]


def _name(link: Reference, line: Line) -> str:
    titled = _TITLE.search(link.attributes.get("sudyfile-attr") or "") if not link.text else None  # WebPlus's player
    stated = link.attributes.get("download") or (titled[1] if titled else anchor_of(link, line))
    name = _LABEL.sub("", stated[:LONGEST_ANCHOR]).strip()
    return "" if rules.is_vague(name) else name


def _may_be_media(reference: Reference) -> bool:
    """Most links are to pages, and need not be resolved."""
    if reference.tag != "a" or reference.is_attachment:
        return True
    href = reference.attributes.get("href") or ""
    return "." in href and may_be_a_file(href)


def _media(reference: Reference, line: Line, resolve: Resolver) -> Media | None:
    attributes, tag = reference.attributes, reference.tag
    source = attributes.get("href") if tag == "a" else next(filter(None, map(attributes.get, _SOURCES)), None)
    if not source or not (url := resolve(source)):
        return None
    kind: MediaKind | None
    if reference.is_attachment:
        kind = "attachment"
    elif tag == "img":
        is_icon = any(_ICON.fullmatch(attributes.get(side) or "") for side in ("width", "height"))
        kind = None if is_icon and source == attributes.get("src") else "image"
    else:
        kind = _PLAYERS.get(tag) or media_kind(url) or ("video" if tag == "source" else None)
    if not kind or is_control(url, label_of(reference) if tag == "a" else "", attributes):  # 删除 beside a file's name
        return None
    if reference.is_attachment:
        return Media(url, kind, _name(reference, line))
    name = " ".join((attributes.get("alt") or attributes.get("title") or reference.text).split())
    return Media(url, kind, name[:LONGEST_ANCHOR])
