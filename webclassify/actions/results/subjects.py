"""A subject is named once, and serves the crawl, the search and the brief."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from webclassify.actions.results.fact_filters import parse_fact_filters
from webclassify.entities import Subject
from webclassify.errors import UserError
from webclassify.find.arguments import read_samples
from webclassify.find.focus.topic import heaviest, term_vector
from webclassify.labelling import starter_model
from webclassify.names import NameTakenError, alternatives, checked_name
from webclassify.store import models, page_details, selection
from webclassify.store import subjects as store
from webclassify.store.database import Database
from webclassify.store.digests import select_digests
from webclassify.store.jobs import LOCK, select_jobs
from webclassify.store.runs import running_crawls
from webclassify.store.search_index import Searcher
from webclassify.store.selection import Filters, OnSubject
from webclassify.store.tables.base import now
from webclassify.store.tasks import save_task, select_tasks
from webclassify.text.folding import fold
from webclassify.text.query import Word, parse_query, widened, words_of
from webclassify.text.symbols import Positions, search_words

MAX_WORDS, MAX_CHARACTERS, MAX_EXAMPLES = 200, 4000, 50
LAST_MONTH = timedelta(days=30)
_EXAMPLE_SIZE = 5000
_CANDIDATES, _TERMS = 120, 30
_FEW_PAGES = 30  # too few to tell which words are common
_PAGES_READ = 300


class InUseError(UserError):
    """The subject cannot be renamed just now."""


class Suggestion(NamedTuple):
    """``pages`` on the subject have the word. It would add ``adds`` others, such as the one titled ``example``."""

    word: str
    pages: int
    adds: int
    example: str


def list_subjects(database: Database) -> list[Subject]:
    with database.read() as connection:
        return store.select_subjects(connection)


def get_subject(database: Database, name: str) -> Subject:
    with database.read() as connection:
        return store.find_subject(connection, name)


def save_subject(database: Database, subject: Subject) -> Subject:
    """A new one, or an edit of the one with its id. Its words are saved as they were understood."""
    subject = _checked(database, subject)
    with database.write(LOCK) as connection:
        if any(other.id != subject.id for other in store.select_subjects(connection, name=subject.name)):
            raise NameTakenError("subject", subject.name)
        for before in store.select_subjects(connection, id=subject.id):
            if before.name != subject.name:
                _follow_rename(connection, before.name, subject.name)
        return store.save_subject(connection, subject)


def _follow_rename(connection: sa.Connection, old: str, new: str) -> None:
    """Tasks and crawls know a subject by its name."""
    crawls = store.crawls_on(connection, old)
    is_joined = not running_crawls(connection).isdisjoint(name for name, _ in crawls.values())  # as from a terminal
    if is_joined or any(job.crawl_id in crawls for job in select_jobs(connection, active=True)):
        raise InUseError(f"A crawl of the subject {old!r} is running. Rename it when that has ended.")
    store.rename_in_crawls(connection, old, new)
    for task in select_tasks(connection):
        if task.arguments.get("subject") == old:
            save_task(connection, replace(task, arguments=task.arguments | {"subject": new}))


def with_word(subject: Subject, word: str) -> Subject:
    """The word is another way to meet the first of its wanted words."""
    query = parse_query(subject.words, commas_are_or=True)
    if not (added := parse_query(word, commas_are_or=True)).parts:
        return subject
    return replace(subject, words=str(widened(query, added.parts[0] if len(added.parts) == 1 else added)))


def delete_subject(database: Database, name: str) -> None:
    with database.write(LOCK) as connection:
        subject = store.find_subject(connection, name)
        users = [digest.name for digest in select_digests(connection, subject_id=subject.id)]
        users += [task.name for task in select_tasks(connection) if task.arguments.get("subject") == subject.name]
        if users:
            raise UserError(
                f"The subject {subject.name!r} is in use by {', '.join(users)}. Change or remove those first."
            )
        store.delete_subject(connection, subject.id)


def read_examples(database: Database, given: Iterable[str]) -> dict[str, str]:
    """Each is the URL of a stored page, a file or a folder of them, or a text. Return their texts by their names."""
    examples: dict[str, str] = {}
    for one in filter(None, map(str.strip, given)):
        if one.lower().startswith(("http://", "https://")):
            examples |= stored_examples(database, [one])
        else:
            examples |= {" ".join(text[:40].split()): text[:_EXAMPLE_SIZE] for text in read_samples(one)}
    return examples


def stored_examples(database: Database, urls: Iterable[str]) -> dict[str, str]:
    return {url: _stored_text(database, url)[:_EXAMPLE_SIZE] for url in urls}


def on_subject(database: Database, name: str, filters: Filters | None = None) -> Filters:
    """The filters, narrowed to the subject's pages."""
    with database.read() as connection:
        subject = store.find_subject(connection, name)
        found = OnSubject(subject.name, words_of(subject.query), pages_on(connection, subject))
    return replace(filters or Filters(), subject=found)


def last_month(database: Database, name: str) -> Filters:
    """What the subject would have matched, each story once."""
    since = (now() - LAST_MONTH).astimezone().date().isoformat()
    return on_subject(database, name, Filters(since=since, originals=True))


def pages_on(connection: sa.Connection, subject: Subject, searcher: Searcher | None = None) -> Positions:
    return store.pages_on(connection, subject, parse_fact_filters(**subject.facts), searcher or Searcher(connection))


def suggest_words(database: Database, name: str, limit: int = 10) -> list[Suggestion]:
    """Keywords of its pages, by ``p × ln(p / q)``: a share p of those pages has the word, and q of the others."""
    with database.read() as connection:
        subject, searcher = store.find_subject(connection, name), Searcher(connection)
        if not len(own := pages_on(connection, subject, searcher)):
            return []
        read = [page for pages in selection.read_pages(connection, np.sort(own)[-_PAGES_READ:]) for page in pages]
        known = [fold(word) for wanted in (True, False) for word in words_of(subject.query, wanted=wanted)]
        keywords = Counter(word for page in read if not page["duplicate_of"] for word in page["keywords"].split())
        ranked = []
        for word, _ in keywords.most_common(_CANDIDATES):
            holders = searcher.matching(Word(word))
            if (shared := int(np.isin(holders, own).sum())) > 1 and not any(
                old in word or word in old for old in known
            ):
                p, q = (shared - 1) / len(own), (len(holders) - shared + 1) / (searcher.size - len(own) + 1)
                ranked += [(p * math.log(p / q) * shared / len(holders), word, shared)] if p > 2 * q else []
        found = []
        for _, word, shared in sorted(ranked, reverse=True)[: 3 * limit]:
            if len(added := np.setdiff1d(pages_on(connection, with_word(subject, word), searcher), own)):
                [[example]] = selection.read_pages(connection, added[-1:])
                found.append(Suggestion(word, shared, len(added), example["title"]))
        return found[:limit]


def _stored_text(database: Database, url: str) -> str:
    with database.read() as connection:
        if not (found := page_details.find_page(connection, url)):
            raise UserError(f"No stored page has the URL {url}. Collect it first, or give its text.")
        [[page]] = selection.read_pages(connection, np.array([found.id]))
    return f"{page['title']}\n{page['text']}"


def _checked(database: Database, subject: Subject) -> Subject:
    if len(subject.words) > MAX_CHARACTERS or len(search_words(subject.words)) > 2 * MAX_WORDS:
        raise UserError(f"A subject takes at most {MAX_WORDS} words and {MAX_CHARACTERS:,} characters.")
    if len(subject.examples) > MAX_EXAMPLES:
        raise UserError(f"A subject takes at most {MAX_EXAMPLES} examples.")
    facts = {name: text.strip() for name, text in subject.facts.items() if text.strip()}
    parse_fact_filters(**facts)
    require_labels(database, subject.labels)
    with database.read() as connection:
        terms = telling_terms(list(subject.examples.values()), Searcher(connection)) if subject.examples else {}
    words = str(parse_query(subject.words, commas_are_or=True))
    if not (words or subject.labels or terms or facts):
        raise UserError("Give the subject words, labels, examples or conditions on facts.")
    return replace(subject, name=checked_name(subject.name, "subject"), words=words, terms=terms, facts=facts)


def require_labels(database: Database, labels: Sequence[str]) -> None:
    """A mistyped label would match nothing, in silence."""
    if not labels:
        return
    with database.read() as connection:
        stored = (label for model in models.describe_all(connection) for label in model["labels"])
        known = sorted({*page_details.used_labels(connection), *stored, *starter_model().labels})
        if unknown := [label for label in labels if label not in known]:
            raise UserError(f"No model or stored page has the label {unknown[0]!r}. {alternatives(unknown[0], known)}")


def telling_terms(examples: Sequence[str], searcher: Searcher) -> dict[str, float]:
    """What the examples share, and other stored pages lack: every tender speaks of 投标人."""
    weights, model = Counter[str](), starter_model()
    for example in examples:
        title, _, body = example.partition("\n")
        weights.update(term_vector(model.segment({"title": title, "body": body} if body else {"body": title})))
    terms = heaviest({term: weights[term] for term in weights if len(term) > 1 and term.isalpha()}, _CANDIDATES)
    if searcher.size >= _FEW_PAGES:
        holders = {term: len(searcher.matching(Word(term))) for term in terms}
        # A word that hardly any page has, such as a name, cannot help to find one.
        terms = {
            term: weight * math.log((searcher.size + 1) / (holders[term] + 1)) * holders[term] / (holders[term] + 3)
            for term, weight in terms.items()
        }
    return {term: round(weight, 4) for term, weight in heaviest(terms, _TERMS).items() if weight > 0}
