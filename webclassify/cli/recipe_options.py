"""The options that train, evaluate and classify share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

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
Words = Annotated[Path | None, typer.Option(help="A user dictionary: words to keep whole, one a line.")]
NoiseWords = Annotated[Path | None, typer.Option(help="Words to ignore, one a line.")]
Glossary = Annotated[Path | None, typer.Option(help="Typical words: lines of a label, a tab and its words.")]
WeightsFile = Annotated[Path | None, typer.Option(help="Field and term weights: see `webclassify models weights`.")]
Selection = Annotated[str | None, typer.Option(help="How terms are chosen: df (the default), chi2, ig or mi.")]
MaxTerms = Annotated[int | None, typer.Option(help="How many terms are kept at most. Default: 200,000.")]
NullShare = Annotated[
    float | None, typer.Option(help="The share of texts of known labels that may be answered null. Default: 0.04.")
]


def build_recipe(
    segmenter: str | None,
    words: Path | None,
    noise_words: Path | None,
    weights: Path | None,
    glossary: Path | None,
    **choices: Any,
) -> "Recipe":
    """An option that was not given is ``None``, and keeps the recipe's default."""
    from webclassify.labelling import Recipe
    from webclassify.labelling.corpus import read_glossary
    from webclassify.text.segmenters import Segmenter, read_words
    from webclassify.text.weights import Weights

    lists = [read_words(path) if path else () for path in (words, noise_words)]
    cutter = Segmenter(segmenter or Segmenter.name, *lists)
    given = {name: value for name, value in choices.items() if value is not None}
    return Recipe(
        segmenter=cutter,
        weights=Weights.load(weights, cutter) if weights else Weights(),
        glossary=read_glossary(glossary) if glossary else {},
        **given,
    )
