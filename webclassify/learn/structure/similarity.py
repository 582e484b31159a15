"""How alike pages are in their markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from webclassify.learn.structure.outline import Outline

Indexes = NDArray[np.intp]

_LONE_MARK = 0.5  # the weight of markup that only one page has, which is seldom a template's
_LINK_TEXT = 0.3  # the weight of anchors: they describe other pages, and fill the side bars of all kinds
_TRACE = 1e-6  # lets pages with no text at all be compared


@dataclass(frozen=True)
class Survey:
    """The outlines of a collection, end to end, with what can only be known by seeing them all."""

    paths: NDArray[np.void]
    path_starts: Indexes  # where each page's begin, and the last one's end
    names: NDArray[np.void]
    name_starts: Indexes
    marks: Indexes  # a number for each path's place, and then for each name
    own_length: NDArray[np.float64]  # of each path: its length / the number of paths that hold the same text
    own_text: NDArray[np.float64]  # the same with log(1 + length), so that a title counts beside a body

    @classmethod
    def of(cls, outlines: Sequence[Outline]) -> Self:
        paths, path_starts = _joined([outline.paths for outline in outlines])
        names, name_starts = _joined([outline.names for outline in outlines])
        marks = np.unique(np.concatenate([paths["place"], names["name"]]), return_inverse=True)[1]
        written = np.flatnonzero(paths["length"])
        _, text, copies = np.unique(paths["text"][written], return_inverse=True, return_counts=True)
        length, linked = paths["length"][written], paths["linked"][written]
        own_length, own_text = np.zeros(len(paths)), np.full(len(paths), _TRACE)
        own_length[written] = length / copies[text]
        own_text[written] += np.log1p(length) / copies[text] * np.where(linked, _LINK_TEXT, 1)
        return cls(paths, path_starts, names, name_starts, marks, own_length, own_text)

    def by_place(self, values: NDArray[np.float64]) -> csr_array:
        """Sum a value of each path into a row for each page. A row has an entry for every place of its page."""
        return self._summed(values, self.marks[: len(self.paths)], self.path_starts)

    def by_name(self) -> csr_array:
        return self._summed(np.ones(len(self.names)), self.marks[len(self.paths) :], self.name_starts)

    def _summed(self, values: NDArray[np.float64], columns: Indexes, starts: Indexes) -> csr_array:
        cells = values.astype(np.float32), columns.astype(np.int32), starts.astype(np.int32)
        matrix = csr_array(cells, (len(starts) - 1, self.marks.max() + 1))
        matrix.sum_duplicates()
        return matrix


@dataclass(frozen=True)
class Vectors:
    """Two rows for each page, or group of pages.

        similarity = min(cos(frame, frame'), cos(content, content'))

    ``frame`` says which places and names a page has. It tells sites apart, but a site's menus outweigh the rest.
    ``content`` holds the root of each place's share of the page's own text, and tells a list from an article.
    """

    frame: csr_array
    content: csr_array

    @classmethod
    def of(cls, survey: Survey) -> Self:
        own = survey.by_place(survey.own_text)
        frame = own + survey.by_name()
        weights = np.where(np.bincount(frame.indices) > 1, 1, _LONE_MARK).astype(np.float32)
        frame.data = weights[frame.indices]
        own.data = np.sqrt(own.data * weights[own.indices])
        return cls(_unit_rows(frame), _unit_rows(own))

    def __len__(self) -> int:
        return int(self.frame.shape[0])

    def take(self, rows: Indexes) -> "Vectors":
        return Vectors(self.frame[rows], self.content[rows])

    def means(self, groups: Indexes) -> "Vectors":
        """A row for each group, numbered from 0. The product of two is the mean cosine between their members."""
        shares = (1 / np.bincount(groups)[groups]).astype(np.float32)
        membership = csr_array((shares, (groups, np.arange(len(groups)))))
        return Vectors(membership @ self.frame, membership @ self.content)

    def similarity_by_row(self, other: "Vectors") -> NDArray[np.float32]:
        return _lesser((self.frame * other.frame).sum(axis=1), (self.content * other.content).sum(axis=1))

    def similarity_to_all(self, other: "Vectors") -> NDArray[np.float32]:
        return _lesser((self.frame @ other.frame.T).toarray(), (self.content @ other.content.T).toarray())


def _lesser(frame: NDArray[np.float32], content: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.minimum(frame, content, out=frame)


def _joined(parts: Sequence[NDArray[np.void]]) -> tuple[NDArray[np.void], Indexes]:
    # As bytes, because NumPy would compare the record types of all the parts.
    whole = np.frombuffer(b"".join(part.tobytes() for part in parts), parts[0].dtype)
    return whole, np.cumsum([0, *map(len, parts)])


def _unit_rows(matrix: csr_array) -> csr_array:
    norms = np.sqrt(np.add.reduceat(matrix.data**2, matrix.indptr[:-1]))  # no row is empty: each page has <html>
    matrix.data /= np.repeat(norms, np.diff(matrix.indptr))
    return matrix
