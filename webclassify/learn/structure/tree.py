"""From a site's link graph to its tree."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from webclassify.page.urls import host_of


@dataclass(frozen=True)
class Tree:
    """Pages are indexes. A seed has no parent, nor has a page that no link reaches."""

    parents: list[int | None]
    upward_links: int  # removed as they point to a higher directory level
    repeated_links: int  # removed as they point to a page already seen


def build_tree(urls: Sequence[str], links_of: Callable[[int], Iterable[int]], seeds: Sequence[int]) -> Tree:
    """Walk breadth-first from the seeds, leaving out links that point upward or to a page already seen.

    A page that only upward links reach keeps the first of them, so that the tree holds every page.
    """
    levels = [(host_of(url), directory_level(url)) for url in urls]
    parents: dict[int, int | None] = dict.fromkeys(seeds)
    queue = deque(parents)
    last_resort: dict[int, int] = {}  # for each page, the first upward link to it
    upward = repeated = 0
    unreached = iter(sorted(range(len(urls)), key=lambda page: levels[page][1]))
    while len(parents) < len(urls) or queue:
        if not queue:
            rescued = {page: source for page, source in last_resort.items() if page not in parents}
            last_resort.clear()
            upward -= len(rescued)
            queue.extend(rescued or [next(page for page in unreached if page not in parents)])
            parents.update({page: rescued.get(page) for page in queue})
        source = queue.popleft()
        host, level = levels[source]
        for target in links_of(source):
            if levels[target][1] < level and levels[target][0] == host:
                upward += 1
                last_resort.setdefault(target, source)
            elif target in parents:
                repeated += 1
            else:
                parents[target] = source
                queue.append(target)
    return Tree([parents[page] for page in range(len(urls))], upward, repeated)


def directory_level(url: str) -> int:
    """0 for ``/`` and ``/about.html``; 1 for ``/news/``, ``/news`` and ``/news/1.html``."""
    *folders, last = url.partition("?")[0].split("/")[3:] or [""]
    return len(folders) + bool(last and "." not in last)


def children_of(parents: Sequence[int | None]) -> dict[int | None, list[int]]:
    """The roots are the children of None. Leaves have no entry."""
    children: dict[int | None, list[int]] = {}
    for page, parent in enumerate(parents):
        children.setdefault(parent, []).append(page)
    return children


def descend(parents: Sequence[int | None]) -> Iterator[tuple[int, int]]:
    """Each page with its depth, followed by those beneath it. A chain of "next" links is too deep for recursion."""
    children = children_of(parents)
    stack = [(root, 0) for root in reversed(children.get(None, []))]
    while stack:
        page, depth = stack.pop()
        yield page, depth
        stack += [(child, depth + 1) for child in reversed(children.get(page, []))]


def count_beneath(parents: Sequence[int | None]) -> list[int]:
    beneath = [0] * len(parents)
    for page, _ in reversed(list(descend(parents))):
        if (parent := parents[page]) is not None:
            beneath[parent] += beneath[page] + 1
    return beneath
