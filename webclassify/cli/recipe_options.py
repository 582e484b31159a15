"""The options that train, evaluate and classify share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

import typer

if TYPE_CHECKING:
    from webclassify.labelling import Recipe

CLASSIFIER_HELP = "knn (the default), or vsm: cosine to each label's centroid."
SEGMENTER_HELP = "jieba (the default), jieba-python, or maximum matching: forward, backward, bidirectional."
K_HELP = "How many neighbours vote. Default: 15."

Corpus = Annotated[Path, typer.Argument(help="A folder a label, or jsonl, csv or xlsx with label, text, title.")]
ModelReference = Annotated[
    str | None, typer.Option("--model", help="A model file, or NAME or NAME@VERSION in the database.")
]
Always = Annotated[bool, typer.Option("--always", help="Give the best label even when unsure, never null.")]
Excerpts = Annotated[
    bool, typer.Option("--excerpts", help="Let the model hold each training text's opening words, for explanations.")
]
WeightsFile = Annotated[Path | None, typer.Option(help="Field and term weights: see `webclassify models weights`.")]


class Training(TypedDict, total=False):
    words: Annotated[Path, typer.Option(help="A user dictionary: words to keep whole, one a line.")]
    noise_words: Annotated[Path, typer.Option(help="Words to ignore, one a line.")]
    glossary: Annotated[Path, typer.Option(help="Typical words: lines of a label, a tab and its words.")]
    weights: WeightsFile
    selection: Annotated[str, typer.Option(help="How terms are chosen: df (the default), chi2, ig or mi.")]
    max_terms: Annotated[int, typer.Option(help="How many terms are kept at most. Default: 200,000.")]
    null_share: Annotated[
        float, typer.Option(help="The share of texts of known labels that may be answered null. Default: 0.04.")
    ]


def build_recipe(**choices: Any) -> "Recipe":
    """An option that is missing or ``None`` keeps the recipe's default."""
    from webclassify.labelling import Recipe
    from webclassify.labelling.corpus import read_glossary
    from webclassify.text.segmenters import Segmenter, read_words
    from webclassify.text.weights import Weights

    given = {name: value for name, value in choices.items() if value is not None}
    lists = [read_words(given.pop(name)) if name in given else () for name in ("words", "noise_words")]
    given["segmenter"] = Segmenter(given.get("segmenter") or Segmenter.name, *lists)
    if "weights" in given:
        given["weights"] = Weights.load(given["weights"], given["segmenter"])
    if "glossary" in given:
        given["glossary"] = read_glossary(given["glossary"])
    return Recipe(**given)
