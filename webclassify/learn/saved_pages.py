"""The steps of learning a site, on saved files."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

import numpy as np

from webclassify.errors import UserError
from webclassify.files import read_bytes, write_bytes
from webclassify.files.paths import refuse_web_address
from webclassify.learn.structure.clustering import cluster
from webclassify.learn.structure.outline import outline_of
from webclassify.learn.structure.site_map import LinkedPage, SiteMap
from webclassify.learn.structure.xhtml import to_xhtml
from webclassify.page import Page, UnreadablePageError, read_page
from webclassify.page.urls import Resolver, url_key
from webclassify.progress import Track, untracked

T = TypeVar("T")
Skipped = Callable[[UserError], None]  # told of each file that cannot be read; the others are still done

MAX_PAGES = 100_000
NO_ADDRESS = "http://saved.invalid/"
_SUFFIXES = (".html", ".htm", ".shtml", ".xhtml", ".jhtml", ".php", ".asp", ".aspx", ".jsp")
_INDEX = re.compile(r"(?<=/)(?:index|default)\.\w+$", re.IGNORECASE)
_DOMAIN = re.compile(r"(?:[a-z0-9-]+\.)+[a-z]{2,}")


def find_pages(paths: Sequence[Path]) -> list[Path]:
    """The files as given, with each folder replaced by the web pages in it."""
    found = []
    for path in paths:
        refuse_web_address(path)
        inside = [file for file in sorted(path.rglob("*")) if _is_page(file)] if path.is_dir() else [path]
        if not inside:
            raise UserError(f"{path} holds no web pages: no file's name ends in {', '.join(_SUFFIXES)}.")
        found += inside
    if len(found) > MAX_PAGES:
        raise UserError(f"There are {len(found):,} pages, and the limit is {MAX_PAGES:,}. Give one part at a time.")
    return found


def cluster_files(paths: Sequence[Path], skipped: Skipped, track: Track = untracked) -> list[tuple[Path, int]]:
    """Each page with its cluster, numbered from 1 by falling size. Only the markup counts."""
    read = list(_read_each(find_pages(paths), lambda _, body: outline_of(body), skipped, track))
    return list(zip((path for path, _ in read), cluster([outline for _, outline in read]), strict=True))


def xhtml_of_file(path: Path) -> bytes:
    return read_saved(path, lambda _, body: to_xhtml(body))


def write_xhtml(source: Path, folder: Path, skipped: Skipped, track: Track = untracked) -> int:
    """Write a page, or a folder's pages, under their own names with ``.xhtml`` added. Return how many."""
    written = 0
    for path, xhtml in _read_each(find_pages([source]), lambda _, body: to_xhtml(body), skipped, track):
        write_bytes(folder / f"{path.relative_to(source) if source.is_dir() else path.name}.xhtml", xhtml)
        written += 1
    return written


def read_folder(
    folder: Path, url: str, skipped: Skipped, track: Track = untracked
) -> Iterator[tuple[LinkedPage, bytes]]:
    """A saved site's pages. ``url`` is the folder's address; by default its name, if that is a domain."""
    refuse_web_address(folder)
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Give the one that holds the site's saved pages.")
    name = folder.resolve().name.lower()
    base = Resolver("")(url or (f"https://{name}/" if _DOMAIN.fullmatch(name) else NO_ADDRESS))
    if not base:
        raise UserError(f"{url!r} is not a web address. It should look like https://www.example.com/.")
    base = base.rstrip("/") + "/"

    def read(path: Path, body: bytes) -> tuple[LinkedPage, bytes]:
        address = base + quote(path.relative_to(folder).as_posix(), "/?=&%", errors="surrogateescape")
        short = _INDEX.sub("", address)
        spellings = {address, short, short.rstrip("/"), re.sub(r"\.html$", "", address)}
        aliases = [url_key(f"{scheme}:{each.partition(':')[2]}") for each in spellings for scheme in ("http", "https")]
        return linked_page(read_page(body, short), aliases, is_seed=short == base), body

    return (page for _, page in _read_each(find_pages([folder]), read, skipped, track))


def map_folder(folder: Path, url: str, skipped: Skipped, track: Track = untracked) -> SiteMap:
    return SiteMap.of([page for page, _ in read_folder(folder, url, skipped, track)])


def linked_page(page: Page, aliases: Sequence[int], *, is_seed: bool) -> LinkedPage:
    """A page as a node of its site's link graph."""
    targets = [page.refresh_url, *(link.url for link in page.links if link.kind != "file")]
    links = np.array([url_key(url) for url in targets if url], np.int64)
    return LinkedPage(page.url, page.title, is_seed, np.array(aliases, np.int64), links)


def _is_page(path: Path) -> bool:
    """wget keeps a query in the name, and macOS leaves a ``._`` twin beside each file."""
    name = path.name.lower()
    is_named_so = name.endswith(_SUFFIXES) or name.partition("?")[0].endswith(_SUFFIXES)
    return is_named_so and not name.startswith("._") and path.is_file()


def _read_each(
    paths: Sequence[Path], read: Callable[[Path, bytes], T], skipped: Skipped, track: Track
) -> Iterator[tuple[Path, T]]:
    for path in track(paths, "Reading pages"):
        try:
            yield path, read_saved(path, read)
        except UserError as error:
            skipped(error)


def read_saved(path: Path, read: Callable[[Path, bytes], T]) -> T:
    try:
        return read(path, read_bytes(path))
    except UnreadablePageError as error:
        raise UserError(f"Cannot read {path}: {error}.") from error
