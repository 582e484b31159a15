"""``webclassify subject``: name what you care about."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from webclassify.cli import options
from webclassify.cli.output import print_rows, tell
from webclassify.opening import open_database

if TYPE_CHECKING:
    from webclassify.entities import Subject

app = typer.Typer(
    name="subject", help="Name what you care about, for crawls, searches and briefs.", no_args_is_help=True
)


@app.command()
@options.grouped
def add(name: str, *, typed: options.SubjectParts, facts: options.FactConditions, db: options.Database = None) -> None:
    """Add a subject. A page must meet every part that is given; being like the examples counts as having the words.

    Example: webclassify subject add 医疗器械 --words "医疗设备, 医用耗材 -物业" --budget-over 50万
    """
    from webclassify.actions.results.subjects import save_subject
    from webclassify.entities import Subject

    with open_database(db, create=True) as database:
        _print([save_subject(database, edited(database, Subject(name), typed, facts))])


@app.command()
@options.grouped
def edit(
    name: str,
    accept: Annotated[list[str] | None, typer.Option(help="A further word, such as a suggested one.")] = None,
    rename: Annotated[str | None, typer.Option(help="Its new name. Its tasks, crawls and digests follow.")] = None,
    *,
    typed: options.SubjectParts,
    facts: options.FactConditions,
    db: options.Database = None,
) -> None:
    """Change what is given. An empty value clears: --labels ""

    Example: webclassify subject edit 医疗器械 --accept 监护仪
    """
    from webclassify.actions.results.subjects import get_subject, save_subject, with_word

    with open_database(db) as database:
        subject = edited(database, get_subject(database, name), typed, facts)
        for word in accept or ():
            subject = with_word(subject, word)
        _print([save_subject(database, subject if rename is None else replace(subject, name=rename))])


@app.command("list")
def list_(db: options.Database = None) -> None:
    """List the subjects.

    Example: webclassify subject list
    """
    from webclassify.actions.results.subjects import list_subjects

    with open_database(db) as database:
        _print(list_subjects(database))


@app.command()
def preview(
    name: str,
    limit: Annotated[int, typer.Option(min=0, help="How many pages to show.")] = 20,
    db: options.Database = None,
) -> None:
    """Show what the subject would have matched in the last 30 days.

    Example: webclassify subject preview 医疗器械
    """
    from webclassify.actions.results.search import search, undated_sentences
    from webclassify.actions.results.subjects import last_month

    with open_database(db) as database:
        found = search(database, "", last_month(database, name), limit=limit)
    shown = ["published_at", "title", "url"]
    print_rows(({name: hit.page[name] for name in shown} | {"snippet": hit.snippet.text} for hit in found.hits), shown)
    tell(f"Pages of the last 30 days: {found.total:,}. Shown: {len(found.hits):,}.")
    tell(*undated_sentences(found.undated_left_out))


@app.command()
def suggest(name: str, db: options.Database = None) -> None:
    """Suggest further words from the stored pages, each with how many pages it would add.

    Example: webclassify subject suggest 医疗器械
    """
    from webclassify.actions.results.subjects import suggest_words

    with open_database(db) as database:
        found = suggest_words(database, name)
    print_rows((suggestion._asdict() for suggestion in found), ["word", "pages", "adds", "example"])
    tell(f"Take one with: webclassify subject edit {name} --accept WORD" if found else "No word would add a page.")


@app.command()
def remove(name: str, db: options.Database = None) -> None:
    """Remove a subject that no digest or task uses.

    Example: webclassify subject remove 医疗器械
    """
    from webclassify.actions.results.subjects import delete_subject

    with open_database(db) as database:
        delete_subject(database, name)
    tell(f"Removed the subject {name}.")


def edited(database: Any, subject: "Subject", typed: Mapping[str, Any], facts: Mapping[str, Any]) -> "Subject":
    from webclassify.actions.results.subjects import read_examples
    from webclassify.crawling.arguments import between_commas

    return replace(
        subject,
        words=typed.get("words", subject.words),
        labels=between_commas(typed["labels"]) if "labels" in typed else subject.labels,
        examples=read_examples(database, typed["example"]) if typed.get("example") else subject.examples,
        facts={**subject.facts, **facts},
    )


def _print(subjects: Iterable["Subject"]) -> None:
    rows = (asdict(one) | {"examples": list(one.examples), "terms": list(one.terms)} for one in subjects)
    print_rows(rows, ["name", "words", "labels", "examples", "facts"])
