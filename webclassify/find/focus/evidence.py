"""What a page says about each of its links."""

import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from webclassify.find.focus.relevance import Anchor, Judge
from webclassify.page import Link, Page
from webclassify.page.pager_words import pager_role

PASSAGE_REACH = 60  # characters on each side of a link in running text
MAX_PASSAGES = 300
_DIRECTORY = re.compile(
    r"[\W\d]*(?:全部|所有|文章)?(?:分类|分類|标签|標籤|归档|目录|目錄|栏目|频道|专题|索引|(?:网站|站点)(?:地图|导航)"
    r"|(?:all )?(?:categories|tags|topics|sections|archives?|contents|index|site ?map))[\W\d]*",
    re.IGNORECASE,
)


def links_to_follow(page: Page) -> list[Link]:
    return [link for link in page.links if link.kind in ("page", "frame") and not (link.nofollow or page.nofollow)]


def block_relevances(judge: Judge, page: Page, links: Sequence[Link], anchors: Sequence[Anchor]) -> list[float]:
    """For a link in a list, the mean relevance of the list's anchors and heading; in text, that of the passage."""
    members = defaultdict(list)
    for link, anchor in zip(links, anchors, strict=True):
        if not is_pager(link):
            members[link.block].append(anchor.relevance)
    lists = [index for index in members if page.blocks[index].kind == "links"]
    headings = judge.anchors([page.blocks[index].heading for index in lists])
    of_list = {
        index: max(fmean([*members[index], 0.0]), 0.8 * heading.relevance)
        for index, heading in zip(lists, headings, strict=True)
    }
    return [
        of_list[link.block]
        if link.block in of_list
        else judge.passage(_passage(page.blocks[link.block].text, link.anchor) if number < MAX_PASSAGES else "")
        for number, link in enumerate(links)
    ]


def _passage(text: str, anchor: str) -> str:
    start = text.find(anchor) if anchor else -1
    return text[max(0, start - PASSAGE_REACH) : start + len(anchor) + PASSAGE_REACH] if start >= 0 else ""


def hub_relevance(page: Page, links: Sequence[Link], blocks: Sequence[float]) -> float:
    """The mean over the links in the hub's own lists, which leaves out menus and sidebars."""
    own = [block for link, block in zip(links, blocks, strict=True) if page.blocks[link.block].main]
    return fmean(own or [0.0])


def anchor_form(anchor: str) -> str:
    """Names, headlines, numbers and menu words look different, whatever they say."""
    size = " " in anchor if anchor.isascii() else len(anchor).bit_length()
    return f"{anchor[:1].isupper()} {anchor[:1].isdigit()} {size}"


def is_pager(link: Link) -> bool:
    return pager_role(link.anchor) in ("next", "number", "arrow")


def is_directory(link: Link) -> bool:
    """Whether the anchor names a list of a site's subjects."""
    return len(link.anchor) < 16 and _DIRECTORY.fullmatch(link.anchor) is not None


def worth_of_links(scores: Sequence[float]) -> float:
    """The best harvest to be had from fetching a page and then some of its new links: ``max Σ best k / (k + 1)``."""
    total = best = 0.0
    for count, score in enumerate(sorted(scores, reverse=True), 2):
        total += score
        best = max(best, total / count)
    return best
