"""The steps from bytes to a ``Page``, in order."""

from codecs import BOM_UTF8
from collections.abc import Iterable
from datetime import datetime

from selectolax.lexbor import LexborHTMLParser

from webclassify.page import byline, rules, script_data
from webclassify.page.addresses import redirect_in
from webclassify.page.article import Article, find_article
from webclassify.page.blocks import cut_blocks, text_of
from webclassify.page.boilerplate import Boilerplate
from webclassify.page.controls import is_control
from webclassify.page.decoding import decode
from webclassify.page.filetypes import html_kind
from webclassify.page.layout import HEADINGS, Layout, Line, lay_out
from webclassify.page.links import collect_links, declared_feeds
from webclassify.page.markdown import mark_lines
from webclassify.page.media import collect_media, unlinked_files
from webclassify.page.metadata import HEADLINE, Metadata, read_metadata
from webclassify.page.model import Block, Lazy, NotHtmlError, Page
from webclassify.page.published import find_published
from webclassify.page.split_articles import find_parts
from webclassify.page.tree import Landmarks, landmarks_of, parse
from webclassify.page.urls import Resolver, host_of

_CONTROLS = bytes([*range(0x01, 0x09), *range(0x0E, 0x1B)])
_STUB_LINES = 5
_SHELL_SIZE = 100  # a page that says less may keep its article in a script


def read_page(
    body: bytes | str,
    url: str = "",
    *,
    content_type: str = "",
    fetched_at: datetime | None = None,
    boilerplate: Boilerplate | None = None,
    marked: bool = False,
    resolved: bool = True,
) -> Page:
    """Read an HTML page. Raise ``UnreadablePageError`` if it is none, or is past the limits in ``tree``.

    Without ``url`` only absolute links are kept, and without ``fetched_at`` a date such as 昨天 is unknown.
    ``marked`` also gives the lines in Markdown. Unless it is ``resolved``, a hub's body has the text of each listed
    link, even of one that leads nowhere. That is quicker for a caller who needs no links.
    """
    markup, encoding = (body, "utf-8") if isinstance(body, str) else decode(body)
    if not _is_html(markup, content_type):
        raise NotHtmlError("not HTML")
    is_intact = encoding == "utf-8" and "\ufffd" not in markup
    tree = parse(markup, as_utf8=body.removeprefix(BOM_UTF8) if isinstance(body, bytes) and is_intact else None)
    landmarks = landmarks_of(tree)
    metadata, layout = read_metadata(landmarks), lay_out(tree, landmarks)
    resolve = Resolver(url, encoding)
    if metadata.base:
        resolve = Resolver(resolve(metadata.base) or url, encoding)

    repeated = boilerplate.repeated(host_of(url), metadata.title, layout.lines) if boilerplate else set()
    article = find_article(layout, metadata, repeated, url)
    if tree.body and (found := _article_in_data(landmarks, layout, metadata, article)):
        layout, article = found
    topic = article.is_topic

    page = Page(url, encoding, "topic" if topic else "hub", evidence=article.evidence)
    page.title = " ".join(article.headline.text.split()) if topic and article.headline else metadata.plain_title
    page.obey(metadata.robots)
    page.refresh_url = resolve(metadata.refresh) if metadata.refresh else None
    if not page.refresh_url and not topic:
        page.refresh_url = _scripted_redirect(tree, layout, resolve)
    page.feed_urls = declared_feeds(landmarks, resolve)
    page.not_found = _is_error_page(page.title, article)
    title = page.title
    blocks = Lazy(lambda: cut_blocks(layout, set(article.lines) if topic else (), title, repeated))
    page.blocks = Lazy(lambda: [block for block, _ in blocks])
    page.links = Lazy(lambda: collect_links((own for _, own in blocks), resolve))
    meta = " ".join(filter(None, map(metadata.values.get, ("keywords", "description"))))
    page.fields = {"title": page.title, "meta": meta, "headings": "", "emphasis": "", "body": ""}
    if topic:
        order = boilerplate.date_order(host_of(url), " ".join(article.head)) if boilerplate else None
        page.published_at = article.dateline or find_published(
            article, layout, metadata, landmarks, url, fetched_at, order
        )
        _fill_topic(page, article, metadata, resolve)
        page.marked = list(mark_lines(article.lines, resolve, tree)) if marked else ()
    else:
        _fill_hub(page)
        page.fields["body"] = _listed_anchors(page) if resolved else _listed_texts(blocks)
    return page


def is_page(beginning: bytes, content_type: str) -> bool:
    """Whether ``read_page`` takes a reply that begins so for HTML."""
    return _is_html(decode(beginning)[0], content_type)


def _is_html(markup: str, content_type: str) -> bool:
    """Servers send images as text/html and pages as application/octet-stream, so the content has the first word."""
    head = markup[:1000].encode(errors="ignore")
    if head.startswith((b"%PDF-", b"{\\rtf")) or len(head) - len(head.translate(None, _CONTROLS)) > 20:
        return False
    return not content_type or "html" in content_type.lower() or bool(html_kind(markup.encode()))


def _article_in_data(
    landmarks: Landmarks, layout: Layout, metadata: Metadata, shown: Article
) -> tuple[Layout, Article] | None:
    """For a page that shows little: the same with the article that a script would draw from its data."""
    said = sum([line.size for line in shown.lines]) if shown.is_topic else 0
    if said >= _SHELL_SIZE:
        return None
    is_shell = sum([line.size for line in layout.lines]) < _SHELL_SIZE
    declared = f"{metadata.title} {metadata.first(HEADLINE)}"
    if not (markup := script_data.article_markup(script_data.scripts_of(landmarks), declared, is_shell=is_shell)):
        return None
    alone = find_article(own := lay_out(parse(markup)), metadata, (), "")
    if not alone.is_topic or sum([line.size for line in alone.lines]) < 2 * said:
        return None
    alone.head, alone.dateline = shown.head or alone.head, shown.dateline if said else alone.dateline
    root = own.boxes.pop()
    for box in layout.boxes:  # the page's own links still lead on
        box.parent = box.parent or root
    return Layout(own.lines + layout.lines, own.boxes + layout.boxes + [root]), alone


def _scripted_redirect(tree: LexborHTMLParser, layout: Layout, resolve: Resolver) -> str | None:
    """Only on a page that shows next to nothing, and has nothing that a reader could press."""
    if len(layout.lines) > _STUB_LINES or sum([line.size for line in layout.lines]) >= _SHELL_SIZE:
        return None
    on_load = tree.body.attributes.get("onload") if tree.body else None
    href = redirect_in("\n".join([*(script.text() for script in tree.tags("script")), on_load or ""]))
    url = resolve(href) if href and not tree.css_first("input, button, select, iframe, frame, [onclick]") else None
    return url if url and not is_control(url) else None


def _fill_hub(page: Page) -> None:
    page.blocks = list(page.blocks)
    lists = [block for block in page.blocks if block.kind == "links"]
    own = [block for block in lists if not block.noise]
    for block in own or [block for block in lists if block.noise != "footer"]:  # a site map is all navigation
        block.main = True
    page.fields["headings"] = "\n".join(block.heading for block in page.blocks if block.main and block.heading)


def _listed_anchors(page: Page) -> str:
    return "\n".join([link.anchor for link in page.links if page.blocks[link.block].main])


def _listed_texts(blocks: Iterable[tuple[Block, list[Line]]]) -> str:
    texts = [link.text for block, lines in blocks if block.main for line in lines for link in line.references]
    return "\n".join(dict.fromkeys([" ".join(text.split()) for text in texts]))


def _fill_topic(page: Page, article: Article, metadata: Metadata, resolve: Resolver) -> None:
    page.text = text_of(article.lines)
    page.source, page.author = byline.source_and_author(article.head + article.foot, metadata)
    page.media = collect_media(article.lines, article.attached, resolve)
    page.unlinked_files = unlinked_files([*article.lines, *article.attached], page.media)
    page.fields["headings"] = text_of([line for line in article.lines if line.box.tag in HEADINGS])
    page.fields["emphasis"] = "\n".join([line.emphasis for line in article.lines if line.emphasis])
    page.fields["body"] = page.text
    pager = article.lines[-2:] + article.below
    parts, page.next_part_url, page.first_part_url = find_parts(page.url, pager, resolve)
    for link in page.links if parts else ():
        if link.url in parts:
            link.kind = "part"


def _is_error_page(title: str, article: Article) -> bool:
    if article.dateline or sum([line.size for line in article.lines]) > rules.NOT_FOUND_SIZE:
        return False
    opening = [line.text for line in (article.headline, *article.lines[:2]) if line]
    return any(map(rules.NOT_FOUND.search, [title, *opening]))
