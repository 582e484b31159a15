"""R-HITS: hubs and authorities of the crawled graph, with edges weighted by relevance."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from webclassify.labelling.space import Array

MAX_EDGES = 50_000
MAX_EDGES_OF_PAGE = 500
ROUNDS = 4
MIDDLING_AUTHORITY = 0.25


class _Page(NamedTuple):
    host: str
    relevance: float
    targets: Array
    link_relevances: Array


class LinkGraph:
    """The links of the pages read last, ``MAX_EDGES`` at most.

        w(p, q) = r(p) × (0.5 + r(link)) × (1 − n(p, q))² / √(links of p)
        authority(q) = Σ w(p, q) × hub(p)
        hub(p) = Σ w(p, q) × √authority(q), scaled so that the best hub has 1

    ``r`` is relevance to the topic, and ``n`` the share of the other pages of p's host that link to q too: near 1 for
    navigation. The root keeps one tight cluster from taking all the weight, as it does in plain HITS.
    """

    def __init__(self) -> None:
        self._pages: deque[_Page] = deque()
        self.edges = 0

    def add(self, host: str, relevance: float, targets: Sequence[int], links: Sequence[float]) -> None:
        """Add a page, with the keys that it links to and each link's relevance."""
        if not targets:
            return
        kept = slice(MAX_EDGES_OF_PAGE)
        self._pages.append(_Page(host, relevance, np.array(targets[kept], np.int64), np.array(links[kept])))
        self.edges += len(self._pages[-1].targets)
        while self.edges > MAX_EDGES:
            self.edges -= len(self._pages.popleft().targets)

    def authorities(self, keys: Array) -> Array:
        """Each key's authority as ``a / (a + 0.25)``; 0 for one that no remembered page links to."""
        if not self._pages:
            return np.zeros(len(keys))
        sizes = np.array([len(page.targets) for page in self._pages])
        sources = np.arange(len(sizes)).repeat(sizes)
        nodes, targets = np.unique(np.concatenate([page.targets for page in self._pages]), return_inverse=True)
        weights = (np.array([page.relevance for page in self._pages]) / np.sqrt(sizes))[sources]
        weights *= 0.5 + np.concatenate([page.link_relevances for page in self._pages])
        weights *= (1 - self._navigation(sources, targets)) ** 2
        hubs = np.ones(len(sizes))
        for _ in range(ROUNDS):
            authorities = np.bincount(targets, weights * hubs[sources])
            hubs = np.bincount(sources, weights * np.sqrt(authorities)[targets]).astype(float)
            hubs /= hubs.max() or 1
        places = nodes.searchsorted(keys).clip(max=len(nodes) - 1)
        return np.where(nodes[places] == keys, (authorities / (authorities + MIDDLING_AUTHORITY))[places], 0.0)

    def _navigation(self, sources: Array, targets: Array) -> Array:
        numbers: dict[str, int] = {}
        hosts = np.array([numbers.setdefault(page.host, len(numbers)) for page in self._pages])
        _, pair, times = np.unique(targets * len(numbers) + hosts[sources], return_inverse=True, return_counts=True)
        shares: Array = (times[pair] - 1) / np.bincount(hosts)[hosts[sources]]
        return shares
