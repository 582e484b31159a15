"""Sort pages into families: those that one template made."""

from collections.abc import Sequence

import numpy as np

from webclassify.learn.structure.outline import Outline
from webclassify.learn.structure.similarity import Indexes, Survey, Vectors
from webclassify.learn.structure.splitting import part_alternatives, part_lists, part_wordings

SIBLINGS_ALIKE = 0.55
FAMILY_ALIKE = 0.35
FEW_GROUPS = 150  # comparing so few with each other costs less than another pass over them
MAX_GROUPS = 3000  # compared all with all
_MAX_KINDS_OF_SIBLING = 50
_MAX_CLIMBS = 10
_ROWS_AT_ONCE = 1000


def cluster(
    outlines: Sequence[Outline],
    parents: Sequence[int | None] | None = None,
    hosts: Sequence[str] = (),
    *,
    merge_siblings: bool = True,
) -> list[int]:
    """Each page's family, numbered from 1 by falling size, then by first page.

    ``parents`` gives each page's parent in the site's tree, by index; without it all pages are siblings.
    ``hosts`` gives each page's host, if that is known.
    ``merge_siblings=False`` leaves out the first phase, so that every page is compared with every other.
    """
    if not outlines:
        return []
    survey = Survey.of(outlines)
    vectors = Vectors.of(survey)
    groups = np.arange(len(outlines))
    if merge_siblings:
        above = np.array([-1 if parent is None else parent for parent in parents or [None] * len(outlines)])
        groups = _merge_up_the_tree(vectors, above)
    families = _agglomerate(vectors.means(groups), np.bincount(groups))[groups]
    host_numbers = np.unique(hosts or [""] * len(outlines), return_inverse=True)[1]
    families = part_wordings([outline.phrases for outline in outlines], host_numbers, families)
    return _numbered(part_alternatives(survey, part_lists(survey, families)))


def _merge_up_the_tree(vectors: Vectors, parents: Indexes) -> Indexes:
    """Phase one. Siblings that are alike become a group; while there are many groups, so do cousins."""
    leaders = np.arange(len(vectors))
    ancestors = parents
    for _ in range(_MAX_CLIMBS):
        leading = np.unique(leaders)
        if len(leading) <= FEW_GROUPS:
            break
        leaders = _leaders(vectors, leading, ancestors)[leaders]
        if ancestors.max() < 0:
            break
        ancestors = np.where(ancestors < 0, -1, parents[ancestors])
    return np.unique(leaders, return_inverse=True)[1]


def _leaders(vectors: Vectors, pages: Indexes, ancestors: Indexes) -> Indexes:
    """Under each ancestor the first page takes those that are like it, the first of the rest does so too, and so on."""
    leaders = np.arange(len(vectors))
    for _ in range(_MAX_KINDS_OF_SIBLING):
        _, first, brood = np.unique(ancestors[pages], return_index=True, return_inverse=True)
        heads = pages[first[brood]]
        pages, heads = pages[pages != heads], heads[pages != heads]
        if not len(pages):
            break
        alike = vectors.take(pages).similarity_by_row(vectors.take(heads)) >= SIBLINGS_ALIKE
        leaders[pages[alike]] = heads[alike]
        pages = pages[~alike]
    return leaders


def _agglomerate(groups: Vectors, sizes: Indexes) -> Indexes:
    """Phase two: average linkage. Past ``MAX_GROUPS``, each smaller group joins the group most like it, if any is."""
    from scipy.cluster.hierarchy import fcluster, linkage  # slow, and every crawl imports every spider
    from scipy.spatial.distance import squareform

    families = np.arange(len(groups)) + len(groups) + 1
    largest, rest = np.split(np.argsort(-sizes, kind="stable"), [MAX_GROUPS])
    compared = groups.take(largest)
    if len(largest) > 1:
        distances = squareform(np.maximum(1 - compared.similarity_to_all(compared), 0), checks=False)
        families[largest] = fcluster(linkage(distances, "average"), 1 - FAMILY_ALIKE, "distance")
    for start in range(0, len(rest), _ROWS_AT_ONCE):
        rows = rest[start : start + _ROWS_AT_ONCE]
        similarity = groups.take(rows).similarity_to_all(compared)
        alike = similarity.max(axis=1) >= FAMILY_ALIKE
        families[rows[alike]] = families[largest[similarity.argmax(axis=1)[alike]]]
    return families


def _numbered(families: Indexes) -> list[int]:
    _, first, family, sizes = np.unique(families, return_index=True, return_inverse=True, return_counts=True)
    numbers: list[int] = (np.argsort(np.lexsort((first, -sizes)))[family] + 1).tolist()
    return numbers
