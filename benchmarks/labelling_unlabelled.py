"""What unlabelled texts and general text add to labelling, on a corpus with a training and a test half.

    python benchmarks/labelling_unlabelled.py TRAIN TEST [few harm neither names teach scale] [--draws 3]

few      Macro-F1 from 5 and 20 examples a label, alone and with the other training texts as unlabelled ones
harm     The same from 5 examples, when those texts are lopsided, lack half the labels, or fit none
neither  The share of texts on other subjects that a two-label model labels, and of its own that it does not
names    Macro-F1 from labelling_names.txt: model-written, before any text of the corpora was read
teach    Macro-F1 of that model after 100 labels: those that it asks for in rounds of 20, and random ones
scale    CPU time and memory of `train --name` over 10,000 and 100,000 stored pages
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean

import numpy as np
from labelling_speed import grown
from scipy.sparse import vstack

from webclassify.actions.labelling.teaching import PAGES_A_ROUND
from webclassify.labelling import Model, Recipe, Verdict
from webclassify.labelling.corpus import Text, read_corpus
from webclassify.labelling.evaluation import Confusion
from webclassify.labelling.glossary import read_glossary
from webclassify.labelling.pool import Pool
from webclassify.labelling.ranking import worth_labelling
from webclassify.labelling.segmented import Segmented
from webclassify.labelling.training import fit
from webclassify.store.database import Database
from webclassify.store.tables.documents import documents

NAMES = Path(__file__).with_name("labelling_names.txt")
TAUGHT, TAUGHT_POOL = 100, 1200
Figures = Iterator[tuple[str, float]]


class Halves:
    """Both halves, segmented once. A row is an index into ``texts``, where the training half comes first."""

    def __init__(self, training: Path, test: Path) -> None:
        self.training, self.test = read_corpus(training), read_corpus(test)
        self.labels = sorted({text.label for text in self.training})
        self.glossary = {label: words for label, words in read_glossary(NAMES).items() if label in self.labels}
        # Names are segmented only beside a pool, so one text stands in for it.
        corpus = Segmented.of([*self.training, *self.test], Recipe(glossary=self.glossary), pool=Pool(self.test[:1]))
        self.corpus = replace(corpus, unlabelled_counts=corpus.unlabelled_counts[1:])

    def rows(self, labels: list[str]) -> list[int]:
        return [row for row, text in enumerate(self.training) if text.label in labels]

    def examples(self, labels: list[str], each: int, draw: int) -> list[int]:
        groups = (self.rows([label]) for label in labels)
        return sorted(row for rows in groups for row in random.Random(draw).sample(rows, min(each, len(rows))))

    def fit(self, examples: list[int], unlabelled: list[int], *, background: bool = True, names: bool = False) -> Model:
        rows = np.random.RandomState(0).permutation(np.setdiff1d(unlabelled, examples)).astype(int)
        counts = vstack([self.corpus.counts[rows], self.corpus.unlabelled_counts[: None if background else 0]], "csr")
        pool = Pool([replace(self.training[row], label="") for row in rows])
        part = replace(self.corpus.part(np.array(examples, int)), pool=pool, unlabelled_counts=counts)
        if not names:
            part = replace(part, glossary_counts=part.glossary_counts[:0], glossary_labels=())
        return fit(part, Recipe(background=background, glossary=self.glossary if names else {}))

    def verdicts(self, model: Model) -> list[tuple[Text, Verdict]]:
        vectors = self.corpus.vectors(len(self.training) + np.arange(len(self.test)), model)
        return list(zip(self.test, model.predict(vectors), strict=True))

    def macro_f1(self, model: Model) -> float:
        known = [(text, said) for text, said in self.verdicts(model) if text.label in model.labels]
        return Confusion.of(known, always=True).macro().f1


def few(halves: Halves, draw: int) -> Figures:
    for each in (5, 20):
        examples = halves.examples(halves.labels, each, draw)
        yield f"{each}_alone", halves.macro_f1(halves.fit(examples, [], background=False))
        yield f"{each}_background", halves.macro_f1(halves.fit(examples, []))
        yield f"{each}_unlabelled", halves.macro_f1(halves.fit(examples, halves.rows(halves.labels)))


def harm(halves: Halves, draw: int) -> Figures:
    shuffled = random.Random(draw).sample(halves.labels, len(halves.labels))
    labels, others = shuffled[:6], shuffled[6:]
    examples = halves.examples(labels, 5, draw)
    pools = {
        "none": [],
        "lopsided": halves.rows([labels[0], others[0]]) + halves.rows(shuffled)[::10],
        "half_the_labels_absent": halves.rows(labels[:3] + others),
        "other_subjects": halves.rows(others),
    }
    yield "alone", halves.macro_f1(halves.fit(examples, [], background=False))
    for name, pool in pools.items():
        yield name, halves.macro_f1(halves.fit(examples, pool))


def neither(halves: Halves, draw: int) -> Figures:
    labels, everything = random.Random(draw).sample(halves.labels, 2), halves.rows(halves.labels)
    for name, each, pool, background in [
        ("all_alone", len(everything), [], False),
        ("all_background", len(everything), [], True),
        ("20_background", 20, [], True),
        ("20_unlabelled", 20, everything, True),
        ("5_unlabelled", 5, everything, True),
    ]:
        results = halves.verdicts(halves.fit(halves.examples(labels, each, draw), pool, background=background))
        own = [said for text, said in results if text.label in labels]
        other = [said for text, said in results if text.label not in labels]
        cut = np.quantile([said.score for said in own], 0.05)
        yield f"{name}.other_labelled", fmean(said.label is not None for said in other)
        yield f"{name}.own_null", fmean(said.label is None for said in own)
        yield f"{name}.other_labelled_at_5_percent", fmean(said.score > cut for said in other)


def names(halves: Halves, draw: int) -> Figures:
    if not draw:  # nothing is drawn
        yield "macro_f1", halves.macro_f1(halves.fit([], halves.rows(halves.labels), names=True))


def teach(halves: Halves, draw: int) -> Figures:
    pool, asked = random.Random(draw).sample(halves.rows(halves.labels), min(TAUGHT_POOL, len(halves.training))), []
    model = halves.fit([], pool, names=True)
    yield "names", halves.macro_f1(model)
    yield "random", halves.macro_f1(halves.fit(pool[:TAUGHT], pool, names=True))
    while len(asked) < TAUGHT:
        rest = np.setdiff1d(pool, asked)
        asked += rest[worth_labelling(model, halves.corpus.vectors(rest, model), PAGES_A_ROUND)].tolist()
        model = halves.fit(asked, pool, names=True)
    yield "chosen", halves.macro_f1(model)


def scale(halves: Halves, draw: int) -> Figures:
    for size in () if draw else (10_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            corpus, url = Path(folder, "examples.jsonl"), f"sqlite:///{folder}/pages.db"
            examples = [halves.training[row] for row in halves.examples(halves.labels, 5, draw)]
            corpus.write_text("\n".join(json.dumps({"label": text.label, "text": text.body}) for text in examples))
            _store(url, grown(halves.training, size))
            # A child's peak memory starts from its parent's, so a small process stands between.
            script = "import os, sys; print(*os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2][:3])"
            command = [sys.executable, "-m", "webclassify", "train", corpus, "--name", "scale", "--db", url]
            environment = os.environ | {"LOKY_MAX_CPU_COUNT": "1"}
            output = subprocess.check_output([sys.executable, "-c", script, *command], text=True, env=environment)
        summary, usage = output.splitlines()
        user, system, peak = map(float, usage.split())
        yield f"{size}.texts_learnt_from", json.loads(summary)["unlabelled"]["read"]
        yield f"{size}.cpu_seconds", user + system
        yield f"{size}.peak_mib", peak / 1024


def _store(url: str, texts: list[Text]) -> None:
    common = {
        "site": "a.test",
        "title": "",
        "summary": "",
        "keywords": "",
        "media": [],
        "fetched_at": datetime.now(UTC),
    }
    rows = [common | {"key": key, "url": f"http://a.test/{key}", "text": text.body} for key, text in enumerate(texts)]
    with Database.open(url) as database, database.write() as connection:
        connection.execute(documents.insert(), rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (few, harm, neither, names, teach, scale)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--draws", type=int, default=3)
    arguments = parser.parse_args()
    halves = Halves(arguments.train, arguments.test)
    for part in arguments.parts:
        figures = defaultdict(list)
        for draw in range(arguments.draws):
            for name, value in parts[part](halves, draw):
                figures[name].append(value)
        print(json.dumps({part: {name: round(fmean(values), 3) for name, values in figures.items()}}), flush=True)
