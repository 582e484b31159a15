"""The steps from bytes to a ``Page``, in order."""

import re
from collections.abc import Sequence
from datetime import datetime

from webclassify.page import byline, rules
from webclassify.page.blocks import cut_blocks, text_of
from webclassify.page.boilerplate import Boilerplate
from webclassify.page.content import main_box, main_lines
from webclassify.page.decoding import decode
from webclassify.page.headline import declared_headline, headline_above, plain_title
from webclassify.page.kind import is_topic, type_features
from webclassify.page.layout import HEADINGS, Line, lay_out
from webclassify.page.links import collect_links, collect_media, is_attachment
from webclassify.page.metadata import read_metadata
from webclassify.page.model import Page, UnreadablePageError
from webclassify.page.noise import mark_noise
from webclassify.page.parts import find_parts
from webclassify.page.summary import summarise
from webclassify.page.tree import parse
from webclassify.page.urls import Resolver, host_of

_CONTROLS = re.compile("[\x01-\x08\x0e-\x1a]")
_NEARBY = 12  # lines under the text in which its attachments and its pager may stand


def read_page(
    body: bytes,
    url: str = "",
    *,
    content_type: str = "",
    fetched_at: datetime | None = None,
    boilerplate: Boilerplate | None = None,
) -> Page:
    """Read an HTML page. Raise ``UnreadablePageError`` if it is none, or is past the limits in ``tree``.

    Without ``url`` only absolute links are kept, and without ``fetched_at`` a date such as 昨天 is unknown.
    """
    markup, encoding = decode(body, content_type)
    if markup.startswith("%PDF-") or len(_CONTROLS.findall(markup, 0, 1000)) > 20:
        raise UnreadablePageError("not HTML")
    tree = parse(markup)
    metadata, layout = read_metadata(tree), lay_out(tree)
    lines = layout.lines
    resolve = Resolver(url, encoding)
    if metadata.base:
        resolve = Resolver(resolve(metadata.base) or url, encoding)

    headline = declared_headline(lines, metadata)
    mark_noise(layout, headline)
    repeated = boilerplate.repeated(host_of(url), metadata.title, lines) if boilerplate else set()
    main = main_box(layout, headline, repeated)
    kept = main_lines(layout, main, headline) if main else []
    if kept and (headline is None or lines[headline].size < 5 or not kept[0] - 12 < headline <= kept[-1]):
        headline = headline_above(lines, kept[0]) if headline is None else headline
        kept = [index for index in kept if index != headline]
    head, foot = byline.lines_around(lines, kept, headline)
    shown_date = byline.dateline(head, fetched_at)
    article = [lines[index] for index in kept]
    nearby = [line for line in lines[kept[0] : kept[-1] + _NEARBY] if not line.box.inherited] if kept else []
    attached = any(is_attachment(reference) for line in nearby for reference in line.references)
    topic = is_topic(type_features(lines, kept, headline=headline, dated=bool(shown_date), attachments=attached))

    page = Page(url, encoding, "topic" if topic else "hub")
    page.title = lines[headline].text if topic and headline is not None else plain_title(metadata)
    page.noindex, page.nofollow = metadata.forbids("noindex"), metadata.forbids("nofollow")
    page.refresh_url = resolve(metadata.refresh) if metadata.refresh else None
    page.not_found = _is_error_page(page.title, article)
    blocks = cut_blocks(layout, set(article) if topic else (), page.title, repeated)
    page.blocks = [block for block, _ in blocks]
    page.links = collect_links((own for _, own in blocks), resolve)
    meta = " ".join(filter(None, map(metadata.values.get, ("keywords", "description"))))
    page.fields = {"title": page.title, "meta": meta, "headings": "", "emphasis": "", "body": ""}
    if not topic:
        for block in page.blocks:
            block.main = block.kind == "links" and not block.noise
        page.fields["headings"] = "\n".join(block.heading for block in page.blocks if block.main and block.heading)
        page.fields["body"] = "\n".join(link.anchor for link in page.links if page.blocks[link.block].main)
        return page

    page.text = text_of(article)
    page.summary = summarise(page.title, page.text)
    page.published_at = byline.published_at(shown_date, foot, metadata, url)
    page.source, page.author = byline.source_and_author(head + foot, metadata)
    page.media = collect_media(article, nearby, resolve)
    page.fields["headings"] = text_of([line for line in article if line.box.tag in HEADINGS])
    page.fields["emphasis"] = "\n".join(line.emphasis for line in article if line.emphasis)
    page.fields["body"] = page.text
    if kept:
        parts, page.next_part_url, page.first_part_url = find_parts(url, lines[kept[-1] : kept[-1] + _NEARBY], resolve)
        for link in page.links if parts else ():
            if link.url in parts:
                link.kind = "part"
    return page


def _is_error_page(title: str, article: Sequence[Line]) -> bool:
    if sum(line.size for line in article) > rules.NOT_FOUND_SIZE:
        return False
    return any(rules.NOT_FOUND.search(text) for text in (title, *(line.text for line in article[:2])))
