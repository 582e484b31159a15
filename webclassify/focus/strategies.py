"""The order in which links are followed. Each strategy gives a page's links their priorities."""

from collections.abc import Callable, Sequence

from webclassify.focus.relevance import Judge
from webclassify.page import Link

ANCHOR_SHARE = 0.6

Strategy = Callable[[Judge, Sequence[Link], float, int], list[float]]


def best_first(judge: Judge, links: Sequence[Link], page_relevance: float, depth: int) -> list[float]:
    """``0.6 * anchor + 0.4 * page``: the anchor says more about the target, and the page speaks for "更多".

    A frame is a part of its page, and has the page's relevance.
    """
    anchors = judge.anchors([link.anchor for link in links])
    return [
        page_relevance if link.kind == "frame" else ANCHOR_SHARE * anchor + (1 - ANCHOR_SHARE) * page_relevance
        for link, anchor in zip(links, anchors, strict=True)
    ]


def breadth_first(judge: Judge, links: Sequence[Link], page_relevance: float, depth: int) -> list[float]:
    return [-float(depth)] * len(links)


def depth_first(judge: Judge, links: Sequence[Link], page_relevance: float, depth: int) -> list[float]:
    return [float(depth)] * len(links)


STRATEGIES: dict[str, Strategy] = {"best-first": best_first, "bfs": breadth_first, "dfs": depth_first}
