"""What reading a page gives."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar

from webclassify.errors import UserError
from webclassify.page.language import language_of
from webclassify.page.summary import summarise

ROBOT_NAME = "webclassify"
PICTURED_SIZE = 50  # an article with fewer characters than this is its pictures
_ROBOT_RULE = re.compile(r"(?:max-[a-z-]+|unavailable_after)\s*:[^,]*|([a-z][\w-]*)\s*(:?)")

Item = TypeVar("Item")
PageType = Literal["topic", "hub"]
LinkKind = Literal["page", "frame", "file", "part", "control"]
MediaKind = Literal["image", "audio", "video", "attachment"]


class UnreadablePageError(UserError):
    """The bytes are not a page, or are past a stated limit. The message is the short cause."""


class NotHtmlError(UnreadablePageError):
    """The bytes are a file of another kind."""


@dataclass(slots=True)
class Block:
    """A run of text or of links. ``noise`` names why it is no part of what the page says."""

    kind: Literal["text", "links"]
    heading: str
    text: str
    noise: str | None = None
    main: bool = False  # the page is judged by it: a topic page's main text, or one of a hub's own lists


@dataclass(slots=True)
class Link:
    url: str
    anchor: str
    block: int  # index into Page.blocks
    nofollow: bool = False
    kind: LinkKind = "page"
    path: int = 0  # a hash of the markup around it, which the links of one list share
    excerpt: str = ""  # what a list quotes of its page


class Lazy(Sequence[Item]):
    """Worked out on first use. Links and blocks are a fifth of reading a page, and many callers need only its text."""

    def __init__(self, collect: Callable[[], list[Item]]) -> None:
        self._items: list[Item] | Callable[[], list[Item]] = collect

    def _all(self) -> list[Item]:
        if callable(self._items):
            self._items = self._items()
        return self._items

    def __getitem__(self, index: Any) -> Any:
        return self._all()[index]

    def __iter__(self) -> Iterator[Item]:
        return iter(self._all())

    def __len__(self) -> int:
        return len(self._all())

    def __eq__(self, other: object) -> bool:
        return self._all() == other

    def __repr__(self) -> str:
        return repr(self._all())

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self._all(),)


@dataclass(slots=True)
class Media:
    url: str
    kind: MediaKind
    name: str = ""


class Marked(NamedTuple):
    """A line of the text, and the same in Markdown. A picture has no ``text``."""

    text: str
    markdown: str
    kind: Literal["paragraph", "item", "row", "code"]
    depth: int = 0  # of an item


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


@dataclass(slots=True)
class Page:
    """A page as read. A hub has no ``text``, ``summary``, ``published_at`` or ``media``."""

    url: str = ""
    encoding: str = "utf-8"
    page_type: PageType = "topic"
    title: str = ""
    text: str = ""
    published_at: str | None = None
    source: str | None = None
    author: str | None = None
    blocks: Sequence[Block] = ()
    links: Sequence[Link] = ()
    media: Sequence[Media] = ()
    unlinked_files: Sequence[str] = ()  # the names of attachments whose address only a script knows
    fields: dict[str, str] = field(default_factory=dict)  # title, meta, headings, emphasis, body
    noindex: bool = False
    nofollow: bool = False
    not_found: bool = False  # an error page sent with status 200
    is_feed: bool = False  # a sitemap, or an RSS or Atom feed
    feed_urls: Sequence[str] = ()  # of those that it declares
    refresh_url: str | None = None
    next_part_url: str | None = None
    first_part_url: str | None = None  # only on a later page of a split article
    evidence: dict[str, float] = field(default_factory=dict)  # for the page type: "topic" when the sum is positive
    marked: Sequence[Marked] = ()  # only if it was read so

    @property
    def summary(self) -> str:
        return summarise(self.title, self.text)

    @property
    def language(self) -> str | None:
        return language_of(self.title, self.text or self.fields.get("body", ""))

    def obey(self, rules: Iterable[str]) -> None:
        """Take in the values of robots meta tags or X-Robots-Tag headers. "otherbot: noindex" is not for us."""
        for rule in rules:
            is_ours = True
            for word, colon in _ROBOT_RULE.findall(rule.lower()):
                if colon:
                    is_ours = word in (ROBOT_NAME, "robots")
                elif is_ours:
                    self.noindex |= word in ("noindex", "none")
                    self.nofollow |= word in ("nofollow", "none")
