"""A large file goes to disk as it comes. Its reply's body is then only its beginning."""

import io
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from scrapy import Request
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Response

from webclassify.crawling.outcomes import Released
from webclassify.errors import UserError
from webclassify.page.reader import is_page

IN_MEMORY = 2**20


class Spool:
    """Its drafts have no name, so a killed crawl leaves none. They are in ``folder``, as /tmp may be memory."""

    def __init__(self, folder: Path, abort: Callable[[UserError], None]) -> None:
        self._folder, self._abort = folder, abort

    async def divert(self, chunks: AsyncIterator[bytes], request: Request, content_type: str) -> AsyncIterator[bytes]:
        """Pass on the chunks that the reply is to hold. What a row links to may be a page, which stays whole."""
        head = bytearray()
        while len(head) <= IN_MEMORY and (chunk := await anext(chunks, None)) is not None:
            head += chunk
            yield chunk
        if len(head) <= IN_MEMORY or (not request.meta.get("is_file") and is_page(bytes(head), content_type)):
            async for chunk in chunks:
                yield chunk
            return
        with ExitStack() as unless_whole:
            with self._writing():
                self._folder.mkdir(parents=True, exist_ok=True)
                draft = unless_whole.enter_context(tempfile.TemporaryFile(dir=self._folder))
                draft.write(head)
            async for chunk in chunks:
                with self._writing():
                    draft.write(chunk)
                    draft.flush()
                if draft.tell() > request.meta["download_maxsize"]:
                    raise DownloadCancelledError
            request.meta["spooled"] = draft
            unless_whole.pop_all()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:  # a full disk, which no later file would escape
            self._abort(UserError(f"Cannot write {self._folder}: {error.strerror or error}."))
            raise Released from error


def content_of(response: Response) -> IO[bytes]:
    """All of a reply's bytes, to be read once and closed."""
    return response.meta.pop("spooled", None) or io.BytesIO(response.body)
