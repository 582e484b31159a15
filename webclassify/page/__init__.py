"""Bytes to a ``Page``: blocks, links, page type, main text, headline, date and media."""

from webclassify.page.boilerplate import Boilerplate
from webclassify.page.model import Block, Link, Media, Page, UnreadablePageError
from webclassify.page.reader import read_page
from webclassify.page.split_articles import join_parts

__all__ = ["Block", "Boilerplate", "Link", "Media", "Page", "UnreadablePageError", "join_parts", "read_page"]
