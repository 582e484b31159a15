"""Corpora, training and testing wholly in the database: no argument here can name a file."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import IO, TYPE_CHECKING, Any

from webclassify.actions.labelling.stored_labels import (
    STORED_PAGES,
    check_label,
    corrected_texts,
    uncorrected_texts,
    with_corrections,
)
from webclassify.actions.labelling.uploads import read_upload
from webclassify.attachments.names import safe_name
from webclassify.errors import UserError
from webclassify.files.remarks import Tell
from webclassify.labelling import Model, Recipe, Verdict, starter_model
from webclassify.labelling.corpus import Text
from webclassify.labelling.pool import Pool
from webclassify.progress import Track
from webclassify.store import labels, models, page_details
from webclassify.store import training as store
from webclassify.store.database import Database
from webclassify.store.named_models import REFERENCE, STARTER
from webclassify.text import Segmenter
from webclassify.text.weights import Weights

if TYPE_CHECKING:  # scikit-learn is slow to import, so only the work that needs it does
    from webclassify.actions.labelling.evaluate import Evaluation

MAX_CROSS_VALIDATED = 2000

Corpus = dict[str, Any]  # id, name, created_at, remarks, and sizes by label


@dataclass(frozen=True)
class Choices:
    """How ``train_and_test`` made a model, beside its recipe."""

    corpus_id: int | None = None
    corrections: bool = True
    new_labels: bool = False
    stored_pages: bool = True
    excerpts: bool = False
    corrected_urls: Sequence[str] = ()  # of the pages that it learnt people's labels from


def add_corpus(database: Database, stream: IO[bytes], name: str, tell: Tell = lambda _: None) -> int:
    """What is left out of the file is kept with the corpus, as its ``remarks``. ``tell`` hears them in any case."""
    from webclassify.labelling.training import MAX_LABELS

    remarks: list[str] = []
    try:
        texts = read_upload(stream, name, remarks.append)
    finally:
        for remark in remarks:
            tell(remark)
    sizes = Counter(text.label for text in texts)
    if not 2 <= len(sizes) <= MAX_LABELS:
        raise UserError(f"A corpus needs at least two labels and at most {MAX_LABELS}, not {len(sizes):,}.")
    for label in sizes:
        check_label(label)
    packed = store.pack_texts(texts)
    with database.write() as connection:
        return store.add_corpus(connection, safe_name(name), sizes, packed, remarks)


def list_corpora(database: Database) -> dict[int, Corpus]:
    """By id, newest first."""
    with database.read() as connection:
        return {corpus["id"]: corpus for corpus in store.describe_corpora(connection)}


def remove_corpus(database: Database, corpus: Corpus) -> None:
    with database.write() as connection:
        store.remove_corpus(connection, corpus["id"])


def corrected_sizes(database: Database) -> dict[str, int]:
    with database.read() as connection:
        return page_details.corrected_sizes(connection)


def count_uncorrected(database: Database) -> int:
    with database.read() as connection:
        return labels.count_uncorrected(connection)


def check_model_name(name: str) -> None:
    if not name:
        raise UserError("Give the model a name.")
    if "@" in name or name == STARTER or not REFERENCE.fullmatch(name):
        raise UserError(
            f"A model cannot be called {name!r}. Use up to 80 letters, digits, - and _, and not {STARTER!r}."
        )


def save_model(database: Database, model: Model, name: str) -> Model:
    """Keep the model as the next version of ``name``, and return it as ``name@version``."""
    check_model_name(name)
    with database.write(models.VERSION_LOCK) as connection:
        return models.save(connection, name, model)


def list_models(database: Database) -> list[dict[str, Any]]:
    with database.read() as connection:
        return models.describe_all(connection)


def remove_model(database: Database, reference: str) -> None:
    named = REFERENCE.fullmatch(reference)
    if not named or not named["version"]:
        raise UserError(f"Name the version to remove, as NAME@VERSION, not {reference!r}.")
    with database.write(models.VERSION_LOCK) as connection:
        if not models.remove(connection, named["name"], int(named["version"])):
            raise UserError(f"There is no model {reference} in {database.location}.")


def kept_model(database: Database, reference: str) -> Model | None:
    """The starter model, or ``NAME@VERSION``. The last two that were read stay in memory."""
    if reference == STARTER:
        return starter_model()
    with database.read() as connection:
        stored = store.stored_versions(connection).get(reference)
    return _loaded(database, *stored) if stored else None


def report_of(database: Database, fingerprint: str) -> dict[str, Any] | None:
    """A report with ``counts`` (truth, answer, texts), ``corpus``, and perhaps ``trained`` and ``gain``."""
    report = _kept_report(database, fingerprint)
    return report if "counts" in report else None


def choices_of(database: Database, fingerprint: str) -> Choices | None:
    """Return None for a model that was trained elsewhere."""
    report = _kept_report(database, fingerprint)
    if "choices" in report:
        return Choices(**report["choices"])
    if trained := report.get("trained"):  # an earlier release kept no more than this
        return Choices(trained["corpus_id"], bool(trained["corrections"]), new_labels=not trained["corpus_id"])
    return None


def weighted_recipe(fields: Mapping[str, float], terms: Mapping[str, float], noise_words: Sequence[str]) -> Recipe:
    """A weighted term that would be cut in pieces joins the dictionary."""
    plain = Segmenter()
    words = tuple(term for term in terms if len(plain.terms(term)) != 1)
    segmenter, weights = Segmenter(words=words, noise_words=tuple(dict.fromkeys(noise_words))), {}
    for term, weight in terms.items():
        if len(cut := segmenter.terms(term)) != 1:
            raise UserError(f"{term!r} cannot be weighted: it is not one word, or it is a noise word.")
        weights[cut[0]] = weight
    return Recipe(segmenter=segmenter, weights=Weights(fields=dict(fields), terms=weights))


def train_and_test(
    database: Database,
    name: str,
    corpus: Corpus | None,
    recipe: Recipe,
    corrections: bool,
    track: Track,
    *,
    new_labels: bool = False,
    stored_pages: bool = False,
    excerpts: bool = False,
) -> str:
    """Keep the model as the next version of ``name``, with a report on texts held out. Return ``name@version``.

    The report is on texts that people labelled, so a model that starts from a glossary alone has none.
    """
    from webclassify.actions.labelling.evaluate import Evaluation, Trial
    from webclassify.labelling.evaluation import held_out_verdicts
    from webclassify.labelling.segmented import Segmented
    from webclassify.labelling.training import fit

    corrected = corrected_texts(database) if corrections else []
    with database.read() as connection:
        uploaded = store.corpus_texts(connection, corpus["id"]) if corpus else []
    texts, learnt, left = with_corrections(uploaded, corrected, recipe.glossary, new_labels=new_labels)
    pool = Pool.of({STORED_PAGES: track(uncorrected_texts(database), "Reading")} if stored_pages else {}, texts)
    segmented = Segmented.of(texts, recipe, track, pool)
    model = fit(segmented, recipe, excerpts=excerpts, track=track)
    results = []
    if len({text.label for text in texts}) > 1:
        trial = Trial.cross_validation(texts, 5) if len(texts) <= MAX_CROSS_VALIDATED else Trial.held_out(texts, 0.2)
        results = held_out_verdicts(segmented, recipe, trial.splits, track)
    urls = [str(text.id) for text in corrected if text.label not in left]
    choices = Choices(corpus["id"] if corpus else None, corrections, new_labels, stored_pages, excerpts, urls)
    report: dict[str, Any] = {"choices": asdict(choices)}
    if results:  # with one text a label, none can be held out
        report |= _report(Evaluation(trial.method, recipe, results, always=False), corpus)
        report["trained"] = {"corrections": learnt, "corrections_left": sum(left.values())}
        report["gain"] = _gain(database, name, results, urls)
    with database.write(models.VERSION_LOCK) as connection:
        store.save_report(connection, model.fingerprint, report)
        return models.save(connection, name, model).name


def score_on_corpus(database: Database, model: Model, corpus: Corpus, track: Track) -> str:
    """Replace the model's report, and return its name."""
    from webclassify.actions.labelling.evaluate import evaluate_model

    with database.read() as connection:
        texts = store.corpus_texts(connection, corpus["id"])
    report = _report(evaluate_model(model, texts, track=track), corpus)
    if choices := choices_of(database, model.fingerprint):
        report["choices"] = asdict(choices)
    with database.write() as connection:
        store.save_report(connection, model.fingerprint, report)
    return model.name


def _gain(
    database: Database, name: str, results: Sequence[tuple[Text, Verdict]], urls: Sequence[str]
) -> dict[str, Any] | None:
    """How many of the pages corrected since the last version that one and the new one get right, both untaught.

    Their overall scores cannot be compared: they are on different texts, and corrected pages are the hard ones.
    """
    from webclassify.labelling.evaluation import model_verdicts

    with database.read() as connection:
        earlier = models.load(connection, name, None)
    if not (earlier and "choices" in (report := _kept_report(database, earlier.fingerprint))):
        return None
    new = set(urls).difference(report["choices"]["corrected_urls"])
    if not (after := [(text, said) for text, said in results if text.id in new]):
        return None
    scored = {"before": model_verdicts(earlier, [text for text, _ in after]), "after": after}
    right = {when: sum(text.label == said.best_label for text, said in pairs) for when, pairs in scored.items()}
    return {"earlier": earlier.name, "pages": len(after), "untested": len(new) - len(after), **right}


def _kept_report(database: Database, fingerprint: str) -> dict[str, Any]:
    with database.read() as connection:
        return store.load_report(connection, fingerprint) or {}


def _report(evaluation: "Evaluation", corpus: Corpus | None) -> dict[str, Any]:
    counts = [[*pair, texts] for pair, texts in evaluation.confusion.counts.items()]
    return evaluation.report() | {"counts": counts, "corpus": corpus and corpus["name"]}


@lru_cache(maxsize=2)
def _loaded(database: Database, name: str, version: int) -> Model | None:
    with database.read() as connection:
        return models.load(connection, name, version)
