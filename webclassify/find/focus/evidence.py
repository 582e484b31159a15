"""What a page says about each of its links."""

import re
from collections.abc import Sequence

from webclassify.find.focus.relevance import Judge
from webclassify.page import Link, Page
from webclassify.page.pager_words import page_number, pager_role

PASSAGE_REACH = 60  # characters on each side of a link in running text
MAX_PASSAGES = 300
_DIRECTORY = re.compile(
    r"[\W\d]*(?:全部|所有|文章)?(?:分类|分類|标签|標籤|归档|目录|目錄|栏目|频道|专题|索引|(?:网站|站点)(?:地图|导航)"
    r"|(?:all )?(?:categories|tags|topics|sections|archives?|contents|index|site ?map))[\W\d]*",
    re.IGNORECASE,
)
_OF_ARTICLES = re.compile("归档|目录|目錄|索引|archive|contents|index", re.IGNORECASE)


def links_to_follow(page: Page) -> list[Link]:
    return [link for link in page.links if link.kind in ("page", "frame") and not (link.nofollow or page.nofollow)]


def nearby_text(judge: Judge, page: Page, links: Sequence[Link]) -> list[float]:
    """For each link, the relevance of what its list quotes, or of the running text around it."""
    texts = [
        _passage(block.text, link.anchor) if block.kind == "text" and number < MAX_PASSAGES else link.excerpt
        for number, link in enumerate(links)
        for block in [page.blocks[link.block]]
    ]
    return [judge.passage(text) if text else 0.0 for text in texts]


def _passage(text: str, anchor: str) -> str:
    start = text.find(anchor) if anchor else -1
    return text[max(0, start - PASSAGE_REACH) : start + len(anchor) + PASSAGE_REACH] if start >= 0 else ""


def anchor_form(anchor: str) -> str:
    """Names, headlines, numbers and menu words look different, whatever they say."""
    size = " " in anchor if anchor.isascii() else len(anchor).bit_length()
    return f"{anchor[:1].isupper()} {anchor[:1].isdigit()} {size}"


def is_pager(link: Link) -> bool:
    return pager_role(link.anchor) in ("next", "number", "arrow") and page_number(link.anchor) != 1


def pager_of(links: Sequence[Link]) -> set[str]:
    """The URLs of a list's other pages. A number may as well be a year or a title: a pager has more, or a 2."""
    roles = [(link, role) for link in links if len(link.anchor) < 16 and (role := pager_role(link.anchor))]
    blocks = {link.block for link, role in roles if role != "number" or (page_number(link.anchor) or 0) < 4}
    return {link.url for link, role in roles if link.block in blocks and (role == "previous" or is_pager(link))}


def is_directory(link: Link) -> bool:
    """Whether the anchor names a list of a site's subjects."""
    return len(link.anchor) < 16 and _DIRECTORY.fullmatch(link.anchor) is not None


def lists_lists(anchor: str) -> bool:
    """Whether it names a directory of lists, as an archive or an index is not."""
    return len(anchor) < 16 and _DIRECTORY.fullmatch(anchor) is not None and not _OF_ARTICLES.search(anchor)


def worth_of_links(scores: Sequence[float]) -> float:
    """The best harvest to be had from fetching a page and then some of its new links: ``max Σ best k / (k + 1)``."""
    total = best = 0.0
    for count, score in enumerate(sorted(scores, reverse=True), 2):
        total += score
        best = max(best, total / count)
    return best
