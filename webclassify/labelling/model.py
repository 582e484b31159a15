"""A trained model: segment, vectorise, predict."""

import hashlib
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from importlib import resources
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import unquote

import numpy as np
from scipy.sparse import csr_matrix

from webclassify.errors import UserError
from webclassify.files import read_bytes
from webclassify.labelling import archive
from webclassify.labelling.neighbours import Neighbours
from webclassify.labelling.recipe import Recipe
from webclassify.labelling.space import Array, Counts, Vocabulary, is_character, weighted_unit_rows
from webclassify.text import Segmenter
from webclassify.text.weights import Weights

_AFFINITY_SHARPNESS = 5.0  # gives the least log loss on anchors and on whole texts alike
_TYPICAL_TERMS = 300
_QUOTED_LETTERS = 6
_NOT_LETTERS = re.compile(r"[\W_]+")


class Verdict(NamedTuple):
    label: str | None  # None: unknown
    score: float  # in [0, 1]; higher is surer
    best_label: str  # the label regardless of the threshold


@dataclass(frozen=True, kw_only=True)
class Unlabelled:
    """What a model learnt from beside the texts that people labelled."""

    sources: Mapping[str, int] = field(default_factory=dict)  # how many different texts each had
    read: int = 0  # the size of the sample of them
    labelled: Mapping[str, int] = field(default_factory=dict)  # of those, how many the model took for each label
    neither: int = 0  # and how many as examples of no label
    background: int = 0  # general texts learnt
    harmful: bool = False  # its own labels made it worse on people's, so it learnt none of them


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model:
    """What training learnt. The classifier picks the label, and a linear SVM says how sure that is."""

    name: str
    labels: tuple[str, ...]
    sizes: tuple[int, ...]  # texts that people labelled, for each label
    recipe: Recipe
    digest: str  # of the training texts and the recipe
    vocabulary: Vocabulary
    term_weights: Array
    coefficients: Array  # the SVM's, terms × labels
    intercepts: Array
    neither_coefficients: Array  # the same for groups of texts that fit no label, terms × groups
    neither_intercepts: Array
    unlabelled: Unlabelled
    centroids: csr_matrix  # labels × terms, unit rows
    neighbours: Neighbours | None  # None for vsm
    captions: Sequence[tuple[str, str]]  # each neighbour's id, and its opening words if excerpts were asked for
    threshold: float  # a lower score is answered with null
    copy_of: str = ""  # the fingerprint of a model that differs from this one only by its excerpts

    @property
    def segmenter(self) -> Segmenter:
        return self.recipe.segmenter

    @cached_property
    def fingerprint(self) -> str:
        """A short hash of what decides the labels. It does not depend on the name."""
        content = hashlib.sha256(repr((self.digest, self.recipe, self.labels, self.threshold)).encode())
        content.update(self.coefficients.astype(np.float16).tobytes())
        return self.copy_of or content.hexdigest()[:12]

    def segment(self, fields: Mapping[str, str], site: str = "") -> dict[str, float]:
        """Return field-weighted term counts, terms outside the vocabulary too. ``site`` is a host."""
        return self.recipe.weights.count(self.segmenter, fields, site)

    def vectorise(self, documents: Sequence[Counts]) -> csr_matrix:
        """Return a TF-IDF row of length 1 for each document, or an empty row if it has no known term."""
        return weighted_unit_rows(self.vocabulary.count(documents), self.term_weights)

    def margins(self, vectors: csr_matrix) -> Array:
        margins: Array = vectors @ self.coefficients + self.intercepts
        return margins

    def neither_margins(self, vectors: csr_matrix) -> Array:
        margins: Array = vectors @ self.neither_coefficients + self.neither_intercepts
        return margins

    def label(self, texts: Iterable[Mapping[str, str]]) -> list[Verdict]:
        """All three steps, for texts given by field."""
        counts = [self.segment(fields) for fields in texts]
        return self.predict(self.vectorise(counts)) if counts else []

    def predict(self, vectors: csr_matrix, *, always: bool = False) -> list[Verdict]:
        """Label each row. A tie goes to the label that sorts first. An empty row scores 0, and is unknown."""
        margins = self.margins(vectors)
        if self.neighbours is None:
            votes = vectors @ self._centroid_columns
        else:
            votes = self.neighbours.votes(vectors, margins, self.recipe.k)
        scores = confidence(margins, self.neither_margins(vectors)) * (np.diff(vectors.indptr) > 0)
        verdicts = []
        for best, score in zip(votes.argmax(axis=1).tolist(), scores.tolist(), strict=True):
            known = always or score > self.threshold
            verdicts.append(Verdict(self.labels[best] if known else None, score, self.labels[best]))
        return verdicts

    def affinities(self, vectors: csr_matrix) -> Array:
        """Return cheap probabilities, rows × labels: a softmax of the SVM's margins without its intercepts."""
        odds = np.exp(_AFFINITY_SHARPNESS * (vectors @ self.coefficients).astype(np.float64))
        shares: Array = odds / odds.sum(axis=1, keepdims=True)
        return shares

    def centroid(self, label: str) -> dict[str, float]:
        """Return the label's typical words as a unit vector, heaviest first."""
        if label not in self.labels:
            raise UserError(f"The model {self.name!r} has no label {label!r}. It has {', '.join(self.labels)}.")
        row = self.centroids[self.labels.index(label)]
        ranked = ((self.vocabulary.terms[row.indices[i]], float(row.data[i])) for i in np.argsort(-row.data))
        words = dict(islice((pair for pair in ranked if not is_character(pair[0])), _TYPICAL_TERMS))
        length = math.hypot(*words.values())
        return {word: value / length for word, value in words.items()}

    def with_weights(self, path: Path) -> Self:
        """Return the same model under the user's file of field and term weights."""
        return replace(self, recipe=replace(self.recipe, weights=Weights.load(path, self.segmenter)), copy_of="")

    def without_excerpts(self) -> Self:
        """Return a model that labels alike, and in which no passage of a training text can be read.

        The terms are sorted too: in the order in which training met them, they spell out the first texts.
        """
        terms = self.vocabulary.terms
        order = np.array(sorted(range(len(terms)), key=terms.__getitem__), np.intp)
        return replace(
            self,
            vocabulary=Vocabulary(sorted(terms)),
            term_weights=self.term_weights[order],
            coefficients=self.coefficients[order],
            neither_coefficients=self.neither_coefficients[order],
            centroids=self.centroids[:, order].sorted_indices(),
            neighbours=self.neighbours and replace(self.neighbours, postings=self.neighbours.postings[order]),
            captions=[
                (f"#{number}" if _quotes(identifier, opening) else identifier, "")
                for number, (identifier, opening) in enumerate(self.captions, 1)
            ],
        )

    @cached_property
    def _centroid_columns(self) -> Array:
        return np.ascontiguousarray(self.centroids.T.toarray())

    def to_bytes(self) -> bytes:
        header = {
            "name": self.name,
            "labels": self.labels,
            "sizes": self.sizes,
            "recipe": asdict(self.recipe),
            "digest": self.digest,
            "threshold": self.threshold,
            "copy_of": self.copy_of,
            "unlabelled": asdict(self.unlabelled),
            "captions": self.captions,
            "terms": self.vocabulary.terms,
        }
        arrays = {"weights": self.term_weights, "coefficients": self.coefficients, "intercepts": self.intercepts}
        arrays |= {"neither.coefficients": self.neither_coefficients, "neither.intercepts": self.neither_intercepts}
        arrays |= _sparse_parts("centroids", self.centroids)
        if self.neighbours is not None:
            arrays |= {"profiles": self.neighbours.profiles, "classes": self.neighbours.classes}
            arrays |= _sparse_parts("postings", self.neighbours.postings)
        return archive.pack(header, arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.from_bytes(read_bytes(path))
        except archive.ModelFileError as error:
            raise archive.ModelFileError(f"{path}: {error}") from error

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            return cls._unpack(data)
        except archive.DAMAGE as error:
            raise archive.ModelFileError(
                f"This is not a webclassify model, or it is damaged ({error}). Make one with `webclassify train`."
            ) from error

    @classmethod
    def _unpack(cls, data: bytes) -> Self:
        header, arrays = archive.unpack(data)
        terms, labels, texts = len(header["terms"]), len(header["labels"]), len(header["captions"])
        if header["format"] == 1:  # it learnt from labelled texts alone
            header |= {"unlabelled": {}, "recipe": header["recipe"] | {"background": False}}
            arrays |= {"neither.coefficients": np.zeros((terms, 0), "f4"), "neither.intercepts": np.zeros(0, "f4")}
        unlabelled, groups = Unlabelled(**header["unlabelled"]), arrays["neither.intercepts"].size
        written = header["recipe"]
        cutting = written["segmenter"]
        segmenter = Segmenter(cutting["name"], tuple(cutting["words"]), tuple(cutting["noise_words"]))
        recipe = Recipe(**{**written, "segmenter": segmenter, "weights": Weights(**written["weights"])})
        neighbours = None
        if recipe.classifier == "knn":
            classes = np.arange(labels, dtype=np.int32)[arrays["classes"].reshape(texts)]  # refuses unknown labels
            postings = _sparse(arrays, "postings", (terms, texts))
            guessed = sum(dict(unlabelled.labelled).values())
            neighbours = Neighbours(postings, arrays["profiles"].reshape(texts, labels), classes, guessed)
        return cls(
            name=header["name"],
            labels=tuple(header["labels"]),
            sizes=tuple(header["sizes"]),
            recipe=recipe,
            digest=header["digest"],
            vocabulary=Vocabulary(header["terms"]),
            term_weights=arrays["weights"].reshape(terms),
            coefficients=arrays["coefficients"].reshape(terms, labels),
            intercepts=arrays["intercepts"].reshape(labels),
            neither_coefficients=arrays["neither.coefficients"].reshape(terms, groups),
            neither_intercepts=arrays["neither.intercepts"].reshape(groups),
            unlabelled=unlabelled,
            centroids=_sparse(arrays, "centroids", (labels, terms)),
            neighbours=neighbours,
            captions=[(identifier, opening) for identifier, opening in header["captions"]],
            threshold=float(header["threshold"]),
            copy_of=str(header.get("copy_of", "")),
        )


def confidence(margins: Array, neither: Array) -> Array:
    """Return ``1 / (1 + exp(-4 × (top margin + 0.3 × (second margin + 1) − 0.5 × (top of neither + 1))))``.

    The runner-up adds to the score, because a text torn between two known labels is not of an unknown one.
    ``neither`` has the margins of the groups of texts that fit no label, of which there may be none.
    """
    ranked = np.sort(margins.astype(np.float64), axis=1)
    evidence = ranked[:, -1] + 0.3 * (ranked[:, -2] + 1) - 0.5 * (neither.max(axis=1, initial=-1) + 1)
    scores: Array = 1 / (1 + np.exp(-4 * evidence))
    return scores


def _quotes(identifier: str, opening: str) -> bool:
    """Whether the id has the text's first words, as the name of a saved page often does."""
    start = _NOT_LETTERS.sub("", opening)[:_QUOTED_LETTERS]
    return len(start) > 1 and start in _NOT_LETTERS.sub("", unquote(identifier))


def _sparse_parts(name: str, matrix: csr_matrix) -> dict[str, Array]:
    return {f"{name}.{part}": getattr(matrix, part) for part in ("data", "indices", "indptr")}


def _sparse(arrays: Mapping[str, Array], name: str, shape: tuple[int, int]) -> csr_matrix:
    matrix = csr_matrix(tuple(arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr")), shape=shape)
    matrix.check_format()  # SciPy's products trust the indices
    return matrix


@cache
def starter_model() -> Model:
    """The model that ships in the package, trained on ``training_corpus``."""
    return Model.from_bytes(resources.files("webclassify.labelling").joinpath("starter.model").read_bytes())
