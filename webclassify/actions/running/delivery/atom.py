"""A digest as an Atom feed (RFC 4287)."""

import uuid
from datetime import datetime
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from webclassify.actions.running.delivery.report import DeliveryError, Report, is_web_link, one_line
from webclassify.actions.running.delivery.wording import Wording
from webclassify.files import read_bytes
from webclassify.files.writing import replacing

KEPT_ENTRIES = 500
_ATOM = "http://www.w3.org/2005/Atom"
_GENERATOR = "webclassify"
_LONGEST_TEXT = 4000


def write_feed(report: Report, path: Path, moment: datetime) -> None:
    """Put the report at the head of the feed. Older entries stay, up to ``KEPT_ENTRIES`` in all."""
    earlier = {_id_of(entry): entry for entry in _entries_in(path)}
    say, fresh = Wording(report), []
    for trouble in report.troubles:
        key, title = f"{trouble.subject} {trouble.status} {moment}", f"[{say.mark(trouble)}] {trouble.source}"
        fresh.append(_entry(key, f"{title}: {trouble.status}", trouble.url, moment, say.note(trouble)))
    for news in reversed(report.entries):
        title = news.title if news.kind == "new" else f"[{say.mark(news)}] {news.title}"
        text = " ".join([say.facts(news), *say.changes(news), news.summary or news.title, say.also(news)])
        key = news.marks[0] if news.kind == "due" else f"{news.url} {news.id}"
        fresh.append(_entry(key, title, news.url, news.seen_at, text))
        _add(SubElement(fresh[-1], _tag("author")), "name", news.source or _GENERATOR)
        if news.label:
            SubElement(fresh[-1], _tag("category"), term=one_line(news.label, _LONGEST_TEXT))
    for entry in fresh:
        earlier.pop(_id_of(entry), None)

    feed = _headed("feed", str(path), report.title, moment)
    _add(SubElement(feed, _tag("author")), "name", _GENERATOR)
    _add(feed, "generator", _GENERATOR)
    _add(feed, "subtitle", say.health())
    feed.extend([*fresh, *earlier.values()][: max(KEPT_ENTRIES, len(fresh))])
    ElementTree.register_namespace("", _ATOM)
    with replacing(path) as draft:
        ElementTree.ElementTree(feed).write(draft, encoding="utf-8", xml_declaration=True)


def _entries_in(path: Path) -> list[Element]:
    if not path.exists():
        return []
    try:
        feed = ElementTree.fromstring(read_bytes(path))
        if feed.findtext(_tag("generator")) == _GENERATOR:
            return feed.findall(_tag("entry"))
    except ElementTree.ParseError:
        pass
    raise DeliveryError(f"{path} is not a feed that webclassify wrote. Move it away, or choose another file.")


def _entry(key: str, title: str, url: str | None, moment: datetime, text: str) -> Element:
    entry = _headed("entry", key, title, moment)
    if url and is_web_link(url):
        SubElement(entry, _tag("link"), href=one_line(url, _LONGEST_TEXT))
    _add(entry, "content", text)
    return entry


def _headed(name: str, key: str, title: str, moment: datetime) -> Element:
    element = Element(_tag(name))
    _add(element, "id", uuid.uuid5(uuid.NAMESPACE_URL, key).urn)
    _add(element, "title", title)
    _add(element, "updated", moment.isoformat(timespec="seconds"))
    return element


def _add(parent: Element, name: str, text: str) -> None:
    """Atom takes it as plain text. ``one_line`` drops the characters that XML cannot hold."""
    SubElement(parent, _tag(name)).text = one_line(text, _LONGEST_TEXT)


def _id_of(entry: Element) -> str | None:
    return entry.findtext(_tag("id"))


def _tag(name: str) -> str:
    return f"{{{_ATOM}}}{name}"
