"""Articles that are split over several pages."""

import re
from collections.abc import Sequence
from dataclasses import replace

from webclassify.page.layout import Line
from webclassify.page.model import Block, Link, Page
from webclassify.page.pager_words import page_number, pager_role
from webclassify.page.urls import Resolver, normalise_url

_PAGE_PARAMETER = re.compile(r"(?<=[?&])(?:page|pageno|pageindex|pagenum|pn)=(\d{1,3})(?:&|$)", re.IGNORECASE)
_PAGE_SUFFIX = re.compile(r"(?<=\w)[_-](\d{1,2})(?=\.[a-z]+$|/?$)|(?<=\.html)/(\d{1,2})$")
_TITLE_SUFFIX = re.compile(r"\s*[(（]\d{1,2}[)）]$")


def find_parts(url: str, lines: Sequence[Line], resolve: Resolver) -> tuple[set[str], str | None, str | None]:
    """Return the URLs of the article's other pages, of the next, and of the first if this is a later one.

    A part is linked from a pager in ``lines``, and its URL differs from this one by a page number alone.
    """
    pager = {
        target: reference.text
        for line in lines
        for reference in line.references
        if pager_role(reference.text) and (target := resolve(reference.attributes.get("href") or ""))
    }
    if not pager:
        return set(), None, None
    stem, own = _numbered(url)
    parts = {number: target for target in pager for its, number in [_numbered(target)] if its == stem and number != own}
    if (
        own == 0
        and 1 in parts
        and (pager_role(label := pager[parts[1]]) in ("first", "previous") or page_number(label) == 1)
    ):
        own = 1  # another address of this very page
    later = [parts[number] for number in sorted(parts) if number > own]
    earlier = [number for number in sorted(parts) if number < own]
    first = None if not earlier else parts[earlier[0]] if earlier[0] <= 1 else stem
    return set(parts.values()), later[0] if later else None, first


def _numbered(url: str) -> tuple[str, int]:
    """The URL without its page number, and that number: 0 if it has none."""
    url = normalise_url(url)
    found = _PAGE_PARAMETER.search(url) or _PAGE_SUFFIX.search(url)
    if not found:
        return url, 0
    return (url[: found.start()] + url[found.end() :]).rstrip("?&"), int(found[found.lastindex or 0])


def join_parts(parts: Sequence[Page]) -> Page:
    """One page from an article's parts, in order: the first's URL, title and date, and all text, links and media."""
    first = parts[0]
    if len(parts) == 1:
        return first
    blocks: list[Block] = []
    links: dict[str, Link] = {}
    for part in parts:
        for link in part.links:
            links.setdefault(link.url, replace(link, block=link.block + len(blocks)))
        blocks += list(part.blocks)
    fields = dict(first.fields)
    for name in ("headings", "emphasis", "body"):
        fields[name] = "\n".join(filter(None, (part.fields.get(name) for part in parts)))
    return replace(
        first,
        title=_TITLE_SUFFIX.sub("", first.title),
        text="\n".join(part.text for part in parts if part.text),
        blocks=blocks,
        links=list(links.values()),
        media=list({media.url: media for part in parts for media in part.media}.values()),
        unlinked_files=[name for part in parts for name in part.unlinked_files],
        fields=fields,
        next_part_url=parts[-1].next_part_url,
    )
