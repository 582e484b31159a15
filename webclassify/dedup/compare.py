"""Decide whether two texts are the same piece."""

import re
from collections import defaultdict

import numpy as np

from webclassify.dedup.forms import tell_of_different_things
from webclassify.dedup.sketch import Sketch
from webclassify.page.sentences import clauses, letters
from webclassify.text import fold

MIN_JACCARD = 0.7
MIN_JACCARD_WHEN_CONTAINED, MIN_CONTAINMENT = 0.5, 0.9
SHORT_TEXT_SHINGLES = 60

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*|[〇零一二三四五六七八九十百千万两壹贰叁肆伍陆柒捌玖拾佰仟]+")


def is_duplicate(one: Sketch, other: Sketch) -> bool:
    """Whether one text is the other, perhaps with some text cut or added.

    Notices from one form are mostly the same text, so a clause that stands in both with other numbers vetoes a
    match, as does another party or another step of the matter. A very short text ("详见附件") says little but through
    its title, so there a different title does.
    """
    shared = len(np.intersect1d(one.shingles, other.shingles, assume_unique=True))
    smaller = min(len(one.shingles), len(other.shingles))
    jaccard = shared / (len(one.shingles) + len(other.shingles) - shared)
    if jaccard < (MIN_JACCARD_WHEN_CONTAINED if shared / smaller >= MIN_CONTAINMENT else MIN_JACCARD):
        return False
    titles = fold(one.title), fold(other.title)
    if smaller < SHORT_TEXT_SHINGLES and letters(titles[0]) != letters(titles[1]):
        return False
    if _numbers_replaced(*titles) or _numbers_replaced(one.folded, other.folded):
        return False
    return (one.title, one.text) == (other.title, other.text) or not tell_of_different_things(one, other)


def _numbers_replaced(one: str, other: str) -> bool:
    ours, theirs = _numbers_by_wording(one), _numbers_by_wording(other)
    # Each side must have something that the other lacks: a table that only lost a row is a cut.
    return any(ours[wording] - theirs[wording] and theirs[wording] - ours[wording] for wording in ours.keys() & theirs)


def _numbers_by_wording(text: str) -> dict[str, set[tuple[str, ...]]]:
    found = defaultdict(set)
    for clause in clauses(text):
        if numbers := _NUMBER.findall(clause):
            found[letters(_NUMBER.sub("0", clause))].add(tuple(numbers))
    return found
