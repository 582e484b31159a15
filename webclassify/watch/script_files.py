"""Fetching the script files that the reading of a list page asks for."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace

from webclassify.crawling.fetching import Fetcher
from webclassify.crawling.outcomes import Kind, Released, VisitError
from webclassify.crawling.visit import Visit
from webclassify.page.decoding import decode
from webclassify.page.urls import host_of
from webclassify.watch.notices.lists import ListPage
from webclassify.watch.notices.model import Reply
from webclassify.watch.notices.scripts.tab import MAX_FILES, FilesNeededError

MAX_FILE_BYTES = 2**21

_REMEMBERED = 100  # files


class ScriptFiles:
    """Those of one run. A page gets at most half of the run's ``budget`` for them, or it might never be read."""

    def __init__(self, budget: int | None = None) -> None:
        self._most = min(budget // 2, MAX_FILES) if budget else MAX_FILES
        self._known: OrderedDict[str, str | None] = OrderedDict()

    async def read(self, reply: Reply, read: Callable[[Reply], ListPage], fetcher: Fetcher, visit: Visit) -> ListPage:
        """Call ``read`` until it has the files that it needs: off the event loop, as it may wait for scripts."""
        files: dict[str, str | None] = {}
        fetched, trouble = 0, None
        while True:
            try:
                page = await asyncio.to_thread(read, replace(reply, files=files))
                break
            except FilesNeededError as needed:
                urls = needed.urls
            for url in urls:
                if url not in self._known and (fetched := fetched + 1) <= self._most:
                    try:
                        self._remember(url, await _fetch(url, reply.url, fetcher, visit))
                    except Released:
                        raise
                    except VisitError as error:
                        if error.kind is not Kind.TRY_LATER:
                            self._remember(url, None)
                        elif host_of(url) == host_of(reply.url):
                            trouble = f"its script {url}: {error}"
                files[url] = self._known.get(url)
        # That script may be the one that draws the pager, or the list.
        return replace(page, fault="down", problem=trouble) if trouble and not page.next else page

    def _remember(self, url: str, code: str | None) -> None:
        self._known[url] = code
        if len(self._known) > _REMEMBERED:
            self._known.popitem(last=False)


async def _fetch(url: str, page_url: str, fetcher: Fetcher, visit: Visit) -> str:
    meta = {"render": False, "is_file": True, "download_maxsize": MAX_FILE_BYTES}
    response = await fetcher.get(visit, url, headers={"Accept": "*/*", "Referer": page_url}, meta=meta)
    return decode(response.body, is_markup=False)[0]
