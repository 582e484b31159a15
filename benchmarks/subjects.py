"""How well three example texts name a subject, by the share of their terms that a text must have.

    python -m benchmarks.subjects CORPUS...

Each label of a corpus is a subject, three times over with other examples.
"""

import random
import sys
from functools import cache
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import numpy as np

from webclassify.actions.results.subjects import telling_terms
from webclassify.labelling.corpus import read_corpus
from webclassify.text.folding import fold
from webclassify.text.query import Like

SHARES = (0.1, 0.15, 0.2, 0.25, 0.3, 0.4)


def main() -> None:
    for path in sys.argv[1:]:
        draw = random.Random(1)
        examples = draw.sample(corpus := list(read_corpus(Path(path))), min(800, len(corpus)))
        texts, labels = ["\n".join(one.fields.values()) for one in examples], np.array([one.label for one in examples])
        folded, scores = tuple(map(fold, texts)), {share: [] for share in SHARES}

        @cache
        def has(word: str, folded: tuple[str, ...] = folded) -> np.ndarray:
            return np.array([word in text for text in folded])

        index = SimpleNamespace(size=len(texts), matching=lambda query: np.flatnonzero(query.holds(has)))
        for label in sorted(set(labels)) * 3:
            given = draw.sample(np.flatnonzero(labels == label).tolist(), 3)
            terms, others = telling_terms([texts[n] for n in given], index), ~np.isin(range(len(texts)), given)
            for share in SHARES:
                found, wanted = Like(terms, share).holds(has) & others, (labels == label) & others
                scores[share].append(((found & wanted).sum(), found.sum(), wanted.sum()))
        for share, counts in scores.items():
            right, found, wanted = map(fmean, zip(*counts, strict=True))
            print(f"{Path(path).name} {share}: precision {right / found:.2f}, recall {right / wanted:.2f}")


if __name__ == "__main__":
    main()
