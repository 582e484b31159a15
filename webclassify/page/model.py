"""What reading a page gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from webclassify.errors import UserError

PageType = Literal["topic", "hub"]
LinkKind = Literal["page", "frame", "file", "part"]
MediaKind = Literal["image", "audio", "video", "attachment"]


class UnreadablePageError(UserError):
    """The bytes are not a page, or are past a stated limit. The message is the short cause."""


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


@dataclass(slots=True)
class Media:
    url: str
    kind: MediaKind
    name: str = ""


@dataclass(slots=True)
class Page:
    """A page as read. A hub has no ``text``, ``summary``, ``published_at`` or ``media``."""

    url: str = ""
    encoding: str = "utf-8"
    page_type: PageType = "topic"
    title: str = ""
    text: str = ""
    summary: str = ""
    published_at: str | None = None
    source: str | None = None
    author: str | None = None
    blocks: Sequence[Block] = ()
    links: Sequence[Link] = ()
    media: Sequence[Media] = ()
    fields: dict[str, str] = field(default_factory=dict)  # title, meta, headings, emphasis, body
    noindex: bool = False
    nofollow: bool = False
    not_found: bool = False  # an error page sent with status 200
    refresh_url: str | None = None
    next_part_url: str | None = None
    first_part_url: str | None = None  # only on a later page of a split article
    evidence: dict[str, float] = field(default_factory=dict)  # for the page type: "topic" when the sum is positive
