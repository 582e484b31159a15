"""Part clusters whose pages share most of their markup, and yet are of two kinds."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from webclassify.learn.structure.similarity import Indexes, Survey

MIN_PAGES = 12  # on each side: among fewer, an alternative may be chance
_WRAPS = 0.5  # an element wraps a page if this share of the page's own text is inside it
_MOSTLY = 0.8
_MAX_WRAPPERS = 200
WORDED_ALIKE = 0.33
HOSTS_WORDED_ALIKE = 0.8
_TAKEN_AS_SHARED = 2  # phrases: so pages whose template says next to nothing are not parted by their data
_MAX_WORDINGS = 50  # in one cluster


def part_wordings(phrases: Sequence[NDArray[np.uint32]], hosts: Indexes, clusters: Indexes) -> Indexes:
    """Pages leave a cluster if they have other menus and labels than its most typical page.

    Markup alone cannot tell two templates apart if both are bare tables, or both are a publishing system's stock theme.
    The pages of another host stay only if they say nearly the same.
    """
    families = clusters.copy()
    labels, sizes = np.unique(clusters, return_counts=True)
    for label in labels[sizes > 2]:
        pages = np.flatnonzero(clusters == label)
        for _ in range(_MAX_WORDINGS):
            typical, likeness = _likeness_in_wording([phrases[page] for page in pages.tolist()])
            host = np.unique(hosts[pages], return_inverse=True)[1]
            of_host = (np.bincount(host, likeness) / np.bincount(host))[host]
            pages = pages[(likeness < WORDED_ALIKE) | ((host != host[typical]) & (of_host < HOSTS_WORDED_ALIKE))]
            families[pages] = families.max() + 1
            if len(pages) <= 2:
                break
    return families


def _likeness_in_wording(phrases: Sequence[NDArray[np.uint32]]) -> tuple[int, NDArray[np.float64]]:
    """The most typical page, and each one's cosine with it. A phrase weighs the share of pages with it, if two are."""
    _, phrase, holders = np.unique(np.concatenate(phrases), return_inverse=True, return_counts=True)
    weights = np.where(holders > 1, holders / len(phrases), 0)
    has = csr_array((np.ones(len(phrase)), phrase, np.cumsum([0, *map(len, phrases)])), (len(phrases), len(holders)))
    norms = np.sqrt(has @ weights + _TAKEN_AS_SHARED)
    typical = int(np.argmax(has @ (weights * (has.T @ (1 / norms))) / norms))
    shared = has @ (weights * has[[typical]].toarray()[0]) + _TAKEN_AS_SHARED
    return typical, shared / norms / norms[typical]


def part_lists(survey: Survey, clusters: Indexes) -> Indexes:
    """Pages that are mostly links leave a cluster if they lack the places where its other pages keep their prose.

    A list may have no markup that an article lacks, when articles end with a list of related ones.
    """
    prose = survey.by_place(np.where(survey.paths["linked"], 0, survey.own_length))
    is_list = 2 * prose.sum(axis=1) < np.add.reduceat(survey.own_length, survey.path_starts[:-1])
    has = csr_array((np.ones_like(prose.data), prose.indices, prose.indptr), prose.shape)
    families = clusters.copy()
    for label in np.intersect1d(clusters[is_list], clusters[~is_list]):
        lists, others = (np.flatnonzero((clusters == label) & side) for side in (is_list, ~is_list))
        usual_prose = prose[others].sum(axis=0) * (has[others].sum(axis=0) >= _MOSTLY * len(others))
        families[lists[2 * (has[lists] @ usual_prose) < usual_prose.sum()]] = families.max() + 1
    return families


def part_alternatives(survey: Survey, clusters: Indexes) -> Indexes:
    """A wrapper is a name that mostly wraps the pages that have it. Two that never meet part their cluster.

    A template has optional and repeated parts, but no "either, or". Pages that differ only in ``<div class="tag">``
    against ``<div class="archive">`` around their content look alike by any count of markup.
    """
    has, wrapped = _names_by_page(survey)
    families = clusters.copy()
    labels, sizes = np.unique(clusters, return_counts=True)
    for label in labels[sizes >= 2 * MIN_PAGES]:
        pages = np.flatnonzero(clusters == label)
        had = has[pages]
        having, wrapping = had.sum(axis=0), wrapped[pages].sum(axis=0)
        wrappers = np.flatnonzero((having >= MIN_PAGES) & (having < len(pages)) & (wrapping >= _MOSTLY * having))
        commonest = wrappers[np.argsort(-having[wrappers], kind="stable")[:_MAX_WRAPPERS]]
        pending = [(pages, had[:, commonest].toarray())]
        while pending:
            pages, present = pending.pop()
            if (leaving := _rarer_alternative(present)) is not None:
                families[pages[leaving]] = families.max() + 1
                pending += [(pages[side], present[side]) for side in (leaving, ~leaving)]
    return families


def _names_by_page(survey: Survey) -> tuple[csr_array, csr_array]:
    """Which names each page has, and which of them wrap it. A name at another depth is another name."""
    pages = np.repeat(np.arange(len(survey.name_starts) - 1), np.diff(survey.name_starts))
    offsets = survey.path_starts[pages]
    paths = offsets + survey.names["path"]
    before = np.concatenate([[0], np.cumsum(survey.own_text)])
    inside = before[offsets + survey.paths["end"][paths]] - before[paths]
    wraps = inside >= _WRAPS * np.diff(before[survey.path_starts])[pages]
    wrappers = np.unique(survey.names["at_depth"][wraps])
    known = np.isin(survey.names["at_depth"], wrappers)

    def matrix(chosen: NDArray[np.bool_]) -> csr_array:
        cells = pages[chosen], np.searchsorted(wrappers, survey.names["at_depth"][chosen])
        return csr_array((chosen[chosen], cells), shape=(len(survey.name_starts) - 1, len(wrappers)))

    return matrix(known), matrix(wraps)


def _rarer_alternative(present: NDArray[np.bool_]) -> NDArray[np.bool_] | None:
    """Of the two commonest wrappers that share no page, the pages of the rarer."""
    counts = present.astype(np.float32)
    together = counts.T @ counts
    having = together.diagonal()
    support = np.where((together == 0) & (having[:, None] <= having), having[:, None], 0).max(axis=1, initial=0)
    return present[:, support.argmax()] if support.max(initial=0) >= MIN_PAGES else None
