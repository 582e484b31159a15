"""The steps from bytes to a ``Page``, in order."""

import re
from collections.abc import Sequence
from datetime import datetime

from webclassify.page import byline, rules
from webclassify.page.article import Article, find_article
from webclassify.page.blocks import cut_blocks, text_of
from webclassify.page.boilerplate import Boilerplate
from webclassify.page.decoding import decode
from webclassify.page.headline import plain_title
from webclassify.page.layout import HEADINGS, Line, lay_out
from webclassify.page.links import collect_links
from webclassify.page.media import collect_media
from webclassify.page.metadata import Metadata, read_metadata
from webclassify.page.model import Page, UnreadablePageError
from webclassify.page.parts import find_parts
from webclassify.page.summary import summarise
from webclassify.page.tree import parse
from webclassify.page.urls import Resolver, host_of

_CONTROLS = re.compile("[\x01-\x08\x0e-\x1a]")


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
    resolve = Resolver(url, encoding)
    if metadata.base:
        resolve = Resolver(resolve(metadata.base) or url, encoding)

    repeated = boilerplate.repeated(host_of(url), metadata.title, layout.lines) if boilerplate else set()
    article = find_article(layout, metadata, repeated, fetched_at)
    topic = article.is_topic

    page = Page(url, encoding, "topic" if topic else "hub", evidence=article.evidence)
    page.title = " ".join(article.headline.text.split()) if topic and article.headline else plain_title(metadata)
    page.noindex, page.nofollow = metadata.forbids("noindex"), metadata.forbids("nofollow")
    page.refresh_url = resolve(metadata.refresh) if metadata.refresh else None
    page.not_found = _is_error_page(page.title, article.lines)
    blocks = cut_blocks(layout, set(article.lines) if topic else (), page.title, repeated)
    page.blocks = [block for block, _ in blocks]
    page.links = collect_links((own for _, own in blocks), resolve)
    meta = " ".join(filter(None, map(metadata.values.get, ("keywords", "description"))))
    page.fields = {"title": page.title, "meta": meta, "headings": "", "emphasis": "", "body": ""}
    if topic:
        _fill_topic(page, article, metadata, resolve)
    else:
        _fill_hub(page)
    return page


def _fill_hub(page: Page) -> None:
    for block in page.blocks:
        block.main = block.kind == "links" and block.noise in (None, "teaser")
    page.fields["headings"] = "\n".join(block.heading for block in page.blocks if block.main and block.heading)
    page.fields["body"] = "\n".join(link.anchor for link in page.links if page.blocks[link.block].main)


def _fill_topic(page: Page, article: Article, metadata: Metadata, resolve: Resolver) -> None:
    page.text = text_of(article.lines)
    page.summary = summarise(page.title, page.text)
    page.published_at = byline.published_at(article.dateline, article.foot, metadata, page.url)
    page.source, page.author = byline.source_and_author(article.head + article.foot, metadata)
    page.media = collect_media(article.lines, article.attached, resolve)
    page.fields["headings"] = text_of([line for line in article.lines if line.box.tag in HEADINGS])
    page.fields["emphasis"] = "\n".join(line.emphasis for line in article.lines if line.emphasis)
    page.fields["body"] = page.text
    pager = article.lines[-2:] + article.below
    parts, page.next_part_url, page.first_part_url = find_parts(page.url, pager, resolve)
    for link in page.links if parts else ():
        if link.url in parts:
            link.kind = "part"


def _is_error_page(title: str, article: Sequence[Line]) -> bool:
    if sum(line.size for line in article) > rules.NOT_FOUND_SIZE:
        return False
    return any(rules.NOT_FOUND.search(text) for text in (title, *(line.text for line in article[:2])))
