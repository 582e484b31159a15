"""``webclassify search``, ``export``, ``stats`` and ``reprocess``."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from webclassify.cli import options
from webclassify.cli.output import as_plain_text, for_a_person, print_json, print_rows, say, tell, track
from webclassify.opening import open_database

if TYPE_CHECKING:
    from webclassify.actions.results.search import Hit

app = typer.Typer()

_ALSO_PRINTED = ("label", "published_at", "site", "duplicate_of", "removed_at")
_MOST_SHOWN = 20


@app.command(context_settings={"ignore_unknown_options": True})  # so that -物业 is a word
@options.grouped
def search(
    words: Annotated[
        list[str] | None, typer.Argument(help='All are needed; OR, -word and "a phrase" work. None: list pages.')
    ] = None,
    db: options.Database = None,
    limit: Annotated[int, typer.Option(min=0, help="How many pages to show.")] = 20,
    offset: Annotated[int, typer.Option(min=0, help="How many to skip.")] = 0,
    newest: Annotated[bool, typer.Option("--newest", help="Order by date, not by rank.")] = False,
    *,
    chosen: options.PageFilters,
) -> None:
    """Search the stored pages and the text of their attachments.

    Example: webclassify search 茶园 补贴 --site gov.cn --since 2024-01-01
    """
    from webclassify.actions.results import search as action

    if mistyped := [word for word in words or () if word.startswith("--")]:
        raise typer.BadParameter(f"No such option: {mistyped[0]}")
    with _selection(db, chosen) as (database, filters):
        results = action.search(database, " ".join(words or ()), filters, newest=newest, limit=limit, offset=offset)
    for hit in results.hits:
        if for_a_person():
            _show(hit)
        else:
            found = {"url": hit.page["url"], "title": hit.title.text, "snippet": hit.snippet.text}
            print_json(
                found
                | {"attachment": hit.attachment, "facts": hit.facts and hit.facts.values}
                | {name: hit.page[name] for name in _ALSO_PRINTED}
            )
    if for_a_person() or len(results.hits) < results.total:
        if results.words:
            tell(f"Pages with {', '.join(results.words)}: {results.total:,}. Shown: {len(results.hits):,}.")
        else:
            tell(f"Pages: {results.total:,}. Shown: {len(results.hits):,}.")
    tell(*action.undated_sentences(results.undated_left_out))


def _show(hit: "Hit") -> None:
    from rich.console import Console
    from rich.text import Text

    from webclassify.facts.stories import shown

    title, snippet = (
        Text.assemble(*((as_plain_text(piece), "red" if matches else "") for piece, matches in marked.pieces()))
        for marked in (hit.title, hit.snippet)
    )
    facts = [(hit.page["published_at"] or "")[:10], hit.page["label"], hit.page["url"]]
    facts += [hit.page["duplicate_of"] and "duplicate", hit.attachment and f"in {hit.attachment}"]
    facts += [hit.page["removed_at"] and f"removed {hit.page['removed_at']:%F}"]
    console = Console(soft_wrap=True)
    console.print(title, style="bold")
    console.print(Text(as_plain_text("  ".join(filter(None, facts)))), style="dim")
    if hit.facts and hit.facts.found:
        stated = (f"{name}: {shown(name, value)}" for name, value in hit.facts.values.items())
        console.print(Text(as_plain_text("  ".join(stated))), style="dim")
    console.print(snippet)
    console.print()


@app.command()
@options.grouped
def export(
    file: Annotated[
        Path, typer.Argument(help="An .xlsx, .csv, .jsonl(.gz), .parquet or .warc(.gz) file, or a new folder.")
    ],
    db: options.Database = None,
    search: Annotated[str, typer.Option(metavar="WORDS", help="Only the pages that a search finds.")] = "",
    columns: Annotated[str, typer.Option(metavar="NAMES", help="Separated by commas. Default: all.")] = "",
    manifest: Annotated[bool, typer.Option("--manifest", help="Also write the seeds, settings and model.")] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="In a folder, .md files; in a table, a column.")] = False,
    new: Annotated[bool, typer.Option("--new", help="Only what no --new export of these conditions has had.")] = False,
    *,
    chosen: options.PageFilters,
) -> None:
    """Write the stored pages to a table, a web archive, or a corpus with a folder for each label.

    Example: webclassify export notices.xlsx --search 补贴 --since 2024-01-01
    """
    from webclassify.actions.results import export as action

    names = columns.lower().replace("，", " ").replace(",", " ").split()
    with _selection(db, chosen) as (database, filters):
        done = action.export(
            database,
            file,
            search,
            filters,
            columns=names,
            manifest=manifest,
            markdown=markdown,
            only_new=new,
            track=track,
        )
    tell(*(f"Warning: {warning}" for warning in done.warnings))
    cited = f" The manifest is {done.manifest}." if done.manifest else ""
    tell(f"Pages written to {file}: {done.pages:,}.{cited}")


@app.command()
@options.grouped
def stats(chosen: options.PageFilters, db: options.Database = None) -> None:
    """Count the stored pages: in all, and by label, site and crawl.

    Example: webclassify stats --since 2024-01-01
    """
    from webclassify.actions.results import stats as action
    from webclassify.actions.results.search import undated_sentences

    with _selection(db, chosen) as (database, filters):
        found = action.stats(database, filters)
    tell(*undated_sentences(found["undated_left_out"]))
    if not for_a_person():
        print_json(found)
        return
    say("Pages: {pages:,}, of which duplicates: {duplicates:,}, undated: {undated:,}".format(**found))
    if found["first_published"]:
        say("Published: {first_published:.10} to {last_published:.10}".format(**found))
    say("Attachments: {attachments:,}, of which not wholly read: {unread_attachments:,}".format(**found))
    for group in ("label", "site", "crawl"):
        if rows := found[f"{group}s"]:
            print()
            print_rows((row | {group: row[group] or "(none)"} for row in rows[:_MOST_SHOWN]), [group, "pages"])
            if len(rows) > _MOST_SHOWN:
                say(f" and {len(rows) - _MOST_SHOWN:,} more")


@app.command()
def reprocess(
    db: options.Database = None,
    model: Annotated[
        str | None, typer.Option(help="A model file or name. Default: the model that labelled each page.")
    ] = None,
    site: Annotated[str | None, typer.Option(help="Only the pages of this host.")] = None,
    files: Annotated[bool, typer.Option("--files", help="Read every attachment again, not only unread scans.")] = False,
) -> None:
    """Extract and label stored pages again from their raw bytes. Corrected labels are kept.

    Example: webclassify reprocess --model news.model
    """
    from webclassify.actions.results import reprocess as action

    with open_database(db) as database:
        counts = action.reprocess(database, model=model, site=site, files=files, track=track)
    row = asdict(counts)
    print_rows([row], list(row))
    if counts.not_relabelled:
        tell("Some pages kept their labels, as their model was not found. Name it with --model.")
    if counts.files_missing:
        tell("Some attachments were not read, as they are no longer in their folder.")


@contextmanager
def _selection(db: str | None, chosen: options.PageFilters) -> Iterator[tuple[Any, Any]]:
    """The open database, and the filters, once they are checked against it."""
    from webclassify.actions.results.fact_filters import unread_sentences
    from webclassify.actions.results.search import parse_filters, require_known

    typed: dict[str, Any] = dict(chosen)
    subject, filters = typed.pop("subject", None), parse_filters(**typed)
    with open_database(db) as database:
        require_known(database, filters)
        if subject is not None:
            from webclassify.actions.results.subjects import on_subject

            filters = on_subject(database, subject, filters)
        tell(*(unread_sentences(database) if filters.facts else ()))
        yield database, filters
