"""CPU time to label one page at a time, as a crawl does.

    python benchmarks/labelling_speed.py TRAIN TEST [--texts 100000]

With --texts, the corpus is grown to that size with texts mixed from the sentences of one label.
"""

import argparse
import json
import random
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from measuring import peak_mib

from webclassify.labelling.corpus import Text, read_corpus
from webclassify.labelling.training import train

SENTENCES = 10
PAGES = 1000


def grown(texts: list[Text], size: int) -> list[Text]:
    sentences = defaultdict(list)
    for text in texts:
        sentences[text.label].extend(text.body.split("。"))
    chance = random.Random(0)
    labels = [text.label for text in chance.choices(texts, k=max(0, size - len(texts)))]
    mixed = [Text(0, {"body": "。".join(chance.choices(sentences[label], k=SENTENCES))}, label) for label in labels]
    return texts + mixed


def measure(corpus: Path, test: Path, size: int) -> dict[str, float]:
    texts = grown(read_corpus(corpus), size)
    started = time.process_time()
    model = train(texts)
    figures = {"texts": len(texts), "train_seconds": time.process_time() - started}
    pages = read_corpus(test)[:PAGES]
    values = [page.fields for page in pages]
    steps = {"segment": model.segment, "vectorise": lambda counts: model.vectorise([counts]), "predict": model.predict}
    for name, step in steps.items():
        started = time.process_time()
        values = [step(value) for value in values]
        figures[f"{name}_ms"] = 1000 * (time.process_time() - started) / len(pages)
    figures["accuracy"] = fmean(said.best_label == page.label for [said], page in zip(values, pages, strict=True))
    figures["peak_mib"] = peak_mib()
    return {name: round(value, 3) for name, value in figures.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--texts", dest="size", type=int, default=0)
    print(json.dumps(measure(**vars(parser.parse_args()))))
