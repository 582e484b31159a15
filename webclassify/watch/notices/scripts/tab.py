"""A page in the script engine, after some actions. Each tab is run from the start, in a process of its own."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple
from urllib.parse import urlencode

from pydantic import BaseModel, ValidationError

from webclassify.isolation import run_isolated
from webclassify.page import UnreadablePageError
from webclassify.page.urls import site_of
from webclassify.templates.document import Element
from webclassify.watch.notices.model import FORM, Reply, Step

MAX_FILES = 20  # of one page
SCRIPT_SECONDS = 2.0  # of CPU time, for one script or handler; the others then go on

_ENGINE = "webclassify.watch.notices.scripts.engine"
_PATIENCE = 60  # seconds on the clock, for a busy machine. The engine limits its own CPU time.
_DEEPEST = 200
# jQuery is at hand, and the others never lead to a list's pages.
_NEEDLESS = re.compile(
    r"/jquery(?:[-_.]?v?\d[\w.]*|[-.]migrate[\w.-]*)?(?:[-.]min)?\.js"
    r"|(?:swiper|slide|datepicker|laydate|echarts|player|bootstrap(?![-.]?pag)|qrcode|counter)[^/]*$",
    re.IGNORECASE,
)
_NOT_A_SCRIPTS_TO_SET = re.compile(
    r"cookie|host|content-(?:length|type)|connection|transfer-encoding|proxy-.*|user-agent"
)
_TOKEN = re.compile(r"[\w-]+", re.ASCII)

Action = Mapping[str, Any]  # as visit.js reads it


class FilesNeededError(Exception):
    """Put these script files into the reply's ``files``, and read it again."""

    def __init__(self, urls: Sequence[str]) -> None:
        self.urls = urls


class Request(BaseModel):
    """What a script or a click would have sent."""

    kind: Literal["page", "form", "data"]
    url: str
    method: str = "GET"
    fields: list[tuple[str, str]] = []
    body: str = ""
    headers: dict[str, str] = {}
    is_shown: bool = False  # the script does more with the reply than announce it


class Call(NamedTuple):
    """Of a function that no script at hand defines. A function among its values is ``{"function": True}``."""

    name: str
    values: list[Any]
    # The serial of the element that it is about, or else of its script, or -1. None if that element does not exist.
    place: int | None


class Report(BaseModel):
    markup: str = ""
    requests: list[Request] = []
    calls: list[Call] = []
    wanted: list[str] = []
    targets: dict[int, str] = {}
    first_request: int = 0  # of those that the last action made
    first_call: int = 0
    has_failed: bool = True  # a script, since the last action began


@dataclass(frozen=True)
class Tab:
    page: Reply
    actions: Sequence[Action] = ()
    rewrite: Callable[[str], str] = str  # applied to the page's inline scripts

    @staticmethod
    def of(reply: Reply) -> "Tab":
        """The tab that shows this reply, or else one that has just loaded it."""
        tab: Tab = reply.memo.setdefault("tab", Tab(reply))
        return tab

    def after(self, **action: Any) -> "Tab":
        return replace(self, actions=[*self.actions, action])

    def serials(self, elements: Sequence[Element]) -> list[int]:
        """The numbers by which actions name elements, of the page or of what a tab shows."""
        places = {element: place for place, element in enumerate(self.page.document.root.iter())}
        stated = (element.get("data-node", "") for element in elements)
        return [places.get(e, int(n) if n.isdecimal() else -1) for e, n in zip(elements, stated, strict=True)]

    @cached_property
    def report(self) -> Report:
        """An empty one, if the scripts pass the engine's limits. Raises ``FilesNeededError``."""
        page, root = self.page, self.page.document.root
        sources = page.memo.setdefault("sources", [src.strip() for src in root.xpath("//script/@src")])
        while True:
            given = {"url": page.url, "now": int(1000 * page.now.timestamp()), "actions": self.actions}
            given |= {"files": self._files(sources), "tree": self._tree(root)}
            output, _ = run_isolated(_ENGINE, f"{SCRIPT_SECONDS}\n{json.dumps(given)}".encode(), _PATIENCE)
            try:
                report = Report.model_validate_json(output)
            except ValidationError:
                return Report()
            more = [src for src in report.wanted if src not in sources]
            if page.files is None or len(sources) > 5 * MAX_FILES or not any(map(self._file_at, more)):
                return report
            sources += more

    @cached_property
    def shown(self) -> Reply:
        """The page as it now stands."""
        shown = replace(self.page, data=self.report.markup or self.page.data)
        try:
            shown.document.resolve = self.page.document.resolve
        except UnreadablePageError:
            return self.page
        shown.memo["tab"] = self
        return shown

    @property
    def requests(self) -> list[tuple[int, Request]]:
        """Those of the last action, or else of loading the page, each with its number."""
        return list(enumerate(self.report.requests))[self.report.first_request :]

    def step_for(self, request: Request) -> Step | None:
        """None if part of it is unknown, or if it may change something."""
        page = self.page
        if request.kind == "page":
            return page.step_to(request.url)
        body, kind = request.body, request.headers.get("content-type", FORM)
        if request.kind == "form":
            body = urlencode(request.fields, encoding=page.encoding, errors="xmlcharrefreplace")
            kind = FORM if page.encoding == "utf-8" else FORM.partition(";")[0]
        if re.search("‹›|%E2%80%B9%E2%80%BA", f"{request.url}{request.body}{request.fields}") or not kind.isprintable():
            return None
        if request.kind == "form" and request.method != "POST":
            return page.sent_to(f"{request.url.partition('?')[0]}?{body}")
        if request.method not in ("GET", "POST") or not (request.kind == "form" or request.is_shown):
            return None
        headers = {
            name: value
            for name, value in request.headers.items()
            if _TOKEN.fullmatch(name) and not _NOT_A_SCRIPTS_TO_SET.fullmatch(name) and value.isprintable()
        }
        step = page.sent_to(request.url, body if request.method == "POST" else None)
        return step and replace(step, content_type=kind, is_data=request.kind == "data", own_headers=headers)

    def _file_at(self, src: str) -> str | None:
        """The address of a script file that is worth fetching."""
        url = self.page.document.resolve(src)
        path = re.split("[?;]", url or "")[0]
        is_wanted = re.search(r"(?i)\.js$|/WebResource\.axd$", path) and not _NEEDLESS.search(path)
        return url if url and is_wanted and site_of(url) == site_of(self.page.url) else None

    def _files(self, sources: Sequence[str]) -> dict[str, str | None]:
        if (files := self.page.files) is None:
            return {}
        urls = dict([(src, url) for src in dict.fromkeys(sources) if (url := self._file_at(src))][:MAX_FILES])
        if missing := [url for url in dict.fromkeys(urls.values()) if url not in files]:
            raise FilesNeededError(missing)
        return {src: files[url] for src, url in urls.items()}

    def _tree(self, element: Element, depth: int = 0) -> list[Any]:
        if depth > _DEEPEST:  # its elements are kept side by side, so that each keeps its number
            return [element.tag, {}, *([inner.tag, dict(inner.attrib)] for inner in element.iterdescendants())]
        text = self.rewrite(element.text or "") if element.tag == "script" else element.text
        inside = (part for child in element for part in (self._tree(child, depth + 1), child.tail))
        return [element.tag, dict(element.attrib), *filter(None, (text, *inside))]
