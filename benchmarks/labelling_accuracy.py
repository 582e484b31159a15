"""How well labelling does on a corpus with a training and a test half.

python benchmarks/labelling_accuracy.py TRAIN TEST [--starter-labels 体育,财经]
"""

import argparse
import json
import random
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.metrics import roc_auc_score

from webclassify.labelling import Recipe, starter_model
from webclassify.labelling.corpus import read_corpus
from webclassify.labelling.evaluation import Confusion, held_out_verdicts, model_verdicts
from webclassify.labelling.segmented import Segmented

FEW = 20
UNSEEN = 2


def measure(train: Path, test: Path, starter_labels: list[str]) -> dict[str, object]:
    training_texts, test_texts = read_corpus(train), read_corpus(test)
    corpus = Segmented.of([*training_texts, *test_texts], Recipe())
    test_rows = np.arange(len(training_texts), len(corpus.texts))
    rows_of = {text.label: [] for text in training_texts}
    for row, text in enumerate(training_texts):
        rows_of[text.label].append(row)
    unseen = random.Random(0).sample(sorted(rows_of), UNSEEN)

    def trained_on(groups: list[list[int]], classifier: str = "knn") -> list:
        rows = np.array(sorted(row for group in groups for row in group))
        return held_out_verdicts(corpus, Recipe(classifier=classifier), [(rows, test_rows)])

    def both_ways(results: list, average: str, measure: str) -> dict[str, float]:
        return {
            way: round(getattr(getattr(Confusion.of(results, always=way == "always"), average)(), measure), 4)
            for way in ("always", "with_nulls")
        }

    few = [random.Random(0).sample(rows, min(FEW, len(rows))) for rows in rows_of.values()]
    partial = trained_on([rows for label, rows in rows_of.items() if label not in unseen])
    known = [text.label not in unseen for text, _ in partial]
    starter = model_verdicts(starter_model(), [text for text in test_texts if text.label in starter_model().labels])
    chosen = [(text, said) for text, said in starter if text.label in starter_labels] or starter
    return {
        "macro_f1": both_ways(trained_on([*rows_of.values()]), "macro", "f1"),
        "macro_f1_vsm": both_ways(trained_on([*rows_of.values()], "vsm"), "macro", "f1"),
        "macro_f1_few": both_ways(trained_on(few), "macro", "f1"),
        "unseen_auroc": round(roc_auc_score(known, [verdict.score for _, verdict in partial]), 4),
        "unseen_null": round(fmean(said.label is None for text, said in partial if text.label in unseen), 4),
        "known_null": round(fmean(said.label is None for text, said in partial if text.label not in unseen), 4),
        "starter_accuracy": both_ways(starter, "micro", "recall"),
        "starter_accuracy_chosen": both_ways(chosen, "micro", "recall"),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--starter-labels", type=lambda labels: labels.split(","), default=[])
    print(json.dumps(measure(**vars(parser.parse_args()))))
