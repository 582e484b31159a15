"""Read a sitemap, or an RSS or Atom feed, as a list page."""

import re
from heapq import nlargest
from io import BytesIO

from lxml.etree import XMLSyntaxError
from scrapy.robotstxt import ProtegoRobotParser, RobotParser
from scrapy.utils.gz import gunzip
from scrapy.utils.sitemap import Sitemap

from webclassify.page import Link, Page
from webclassify.page.controls import is_control
from webclassify.page.filetypes import is_file
from webclassify.page.links import LONGEST_ANCHOR, MAX_LINKS
from webclassify.page.model import Block, UnreadablePageError
from webclassify.page.urls import Resolver

MAX_FEEDS = 3  # that are taken from one page, robots.txt or sitemap index
MAX_UNPACKED = 50 * 2**20  # as the sitemap protocol has it

_ROOT = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|<\?[^>]*>|<!--.*?-->|<!DOCTYPE[^>]*>)*+<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF)[\s>]",
    re.DOTALL,
)
_HEAD = 4096  # bytes


def read_feed(data: bytes, url: str) -> Page | None:
    """None if the bytes are neither a feed nor a sitemap. Of a long sitemap, the newest entries are taken."""
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gunzip(data, max_size=MAX_UNPACKED)
        except Exception as error:  # Scrapy's for the size is private, and zlib has several
            raise UnreadablePageError("a gzip file that is broken or too large") from error
    if not (root := _ROOT.match(data, 0, _HEAD)):
        return None
    page, resolve = Page(url, page_type="hub", is_feed=True), Resolver(url)
    entries = _of_sitemap(data) if root[1] in (b"urlset", b"sitemapindex") else _of_feed(data)
    titles = {address: title[:LONGEST_ANCHOR] for href, title in entries if href and (address := resolve(href))}
    if root[1] == b"sitemapindex":
        page.feed_urls = list(titles)[:MAX_FEEDS]
        page.links = [Link(address, "", 0) for address in titles]
    else:
        page.links = [Link(*entry, 0) for entry in titles.items() if not (is_file(entry[0]) or is_control(*entry))]
    page.fields = dict.fromkeys(("title", "meta", "headings", "emphasis"), "")
    page.fields["body"] = "\n".join(filter(None, titles.values()))
    page.blocks = [Block("links", "", page.fields["body"], main=True)]
    return page


def sitemaps_named_in(robots: RobotParser, url: str) -> list[str]:
    named = robots.rp.sitemaps if isinstance(robots, ProtegoRobotParser) else ()
    return list(filter(None, map(Resolver(url), named)))[:MAX_FEEDS]


def _of_sitemap(data: bytes) -> list[tuple[str, str]]:
    """Without dates, the last entries count as the newest."""
    try:
        entries = ((entry.get("lastmod", ""), n, entry["loc"]) for n, entry in enumerate(Sitemap(data.lstrip())))
        return [(href, "") for _, _, href in nlargest(MAX_LINKS, entries)]
    except (XMLSyntaxError, StopIteration) as error:
        raise UnreadablePageError("a broken sitemap") from error


def _of_feed(data: bytes) -> list[tuple[str, str]]:
    import feedparser

    # As a stream, or it would take the bytes for a file's name or an address.
    feed = feedparser.parse(BytesIO(data), sanitize_html=False, resolve_relative_uris=False)
    return [(entry.get("link", ""), " ".join(entry.get("title", "").split())) for entry in feed.entries[:MAX_LINKS]]
