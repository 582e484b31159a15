"""All that a model learns from, cut into terms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix, vstack

from webclassify.cores import on_all_cores
from webclassify.errors import UserError
from webclassify.labelling.background import background_counts
from webclassify.labelling.corpus import Text
from webclassify.labelling.model import Model
from webclassify.labelling.pool import Pool
from webclassify.labelling.recipe import Recipe
from webclassify.labelling.space import Array, GrowingVocabulary, character_terms, is_character, weighted_unit_rows
from webclassify.progress import Track, untracked
from webclassify.text import rarity

_MAX_RARITY = 10.0  # beyond this, jieba's table tells only how unlucky a word was
_BATCH = 500


@dataclass(frozen=True, eq=False)
class Segmented:
    """A corpus cut into terms once, for fitting to any part of it."""

    texts: Sequence[Text]
    terms: Sequence[str]
    rarities: Array  # each word's IDF in the language at large; 0 marks a character
    counts: csr_matrix  # texts × terms, damped
    glossary_counts: csr_matrix  # the same for the recipe's glossary, a row a word
    glossary_labels: Sequence[str]
    pool: Pool
    unlabelled_counts: csr_matrix  # the same for the pool's texts, and after them the background's

    @classmethod
    def of(cls, texts: Sequence[Text], recipe: Recipe, track: Track = untracked, pool: Pool | None = None) -> Self:
        """A label that only the glossary has is learnt from its name and words, which takes a ``pool``."""
        pool = pool or Pool()
        if not pool.texts and (named := sorted(recipe.glossary.keys() - {text.label for text in texts})):
            raise UserError(
                f"The glossary has words for {', '.join(named)}, of which the corpus has no texts. "
                "To learn a label from words alone, give unlabelled texts, or crawl some pages into the database."
            )
        words = [
            Text(word, {"body": word}, label)
            for label, listed in recipe.glossary.items()
            for word in dict.fromkeys([label, *listed.split()] if pool.texts else listed.split())
        ]
        everything, vocabulary, batches = [*texts, *words, *pool.texts], GrowingVocabulary(character_terms()), []
        parts = [everything[start : start + _BATCH] for start in range(0, len(everything), _BATCH)]
        for _, batch in zip(track(parts, "Segmenting"), on_all_cores(partial(_segment, recipe), parts), strict=True):
            for word in dict.fromkeys(chain.from_iterable(batch)):
                if any(map(str.isalpha, word)):  # a number names no subject
                    vocabulary.add(word)
            batches.append(vocabulary.count(batch))
        if recipe.background:
            batches.append(background_counts(vocabulary, recipe.segmenter))
        for counts in batches:
            counts.resize(counts.shape[0], len(vocabulary.terms))
        counts, labelled = vstack(batches, format="csr"), len(texts) + len(words)
        is_word = np.array([not is_character(term) for term in vocabulary.terms])
        return cls(
            texts,
            vocabulary.terms,
            is_word * rarity.idfs(vocabulary.terms).clip(max=_MAX_RARITY),
            counts[: len(texts)],
            counts[len(texts) : labelled],
            [word.label for word in words],
            pool,
            counts[labelled:],
        )

    def part(self, rows: Array) -> Self:
        return replace(self, texts=[self.texts[row] for row in rows], counts=self.counts[rows])

    def vectors(self, rows: Array, model: Model) -> csr_matrix:
        """Return the rows' vectors under a model fitted to a part of this corpus, without segmenting again."""
        column = {term: position for position, term in enumerate(self.terms)}
        counts = self.counts[rows][:, [column[term] for term in model.vocabulary.terms]]
        return weighted_unit_rows(counts, model.term_weights)


def _segment(recipe: Recipe, texts: Sequence[Text]) -> list[dict[str, float]]:
    return [recipe.weights.count(recipe.segmenter, text.fields, text.site) for text in texts]
