"""The choices that go into training."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from webclassify.errors import UserError
from webclassify.text import Segmenter
from webclassify.text.weights import Weights

CLASSIFIERS = ("knn", "vsm")
SELECTIONS = ("df", "chi2", "ig", "mi")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How to train.

    ``null_share`` is the share of texts of known labels that may be answered "unknown". ``glossary`` gives labels
    their typical words, separated by spaces, which the SVM learns as if each were a text. With ``background``
    it also learns from general text what the labels are not.
    """

    classifier: str = "knn"
    k: int = 15
    segmenter: Segmenter = field(default_factory=Segmenter)
    weights: Weights = field(default_factory=Weights)
    glossary: Mapping[str, str] = field(default_factory=dict)
    selection: str = "df"
    max_terms: int = 200_000
    null_share: float = 0.04
    background: bool = field(default=True, repr=False)  # the repr is in the fingerprints that stored pages cite

    def __post_init__(self) -> None:
        if self.classifier not in CLASSIFIERS:
            raise UserError(f"There is no classifier {self.classifier!r}. Choose from {', '.join(CLASSIFIERS)}.")
        if self.selection not in SELECTIONS:
            raise UserError(f"There is no term selection {self.selection!r}. Choose from {', '.join(SELECTIONS)}.")
        if self.k < 1 or self.max_terms < 1:
            raise UserError(f"k and the number of terms must be at least 1, not {min(self.k, self.max_terms)}.")
        if not 0 <= self.null_share < 1:
            raise UserError(f"The null share must be at least 0 and below 1, not {self.null_share}.")
