"""``webclassify search``."""

from typing import TYPE_CHECKING, Annotated

import typer

from webclassify.cli import options
from webclassify.cli.output import as_plain_text, for_a_person, print_json, tell
from webclassify.opening import open_database

if TYPE_CHECKING:
    from webclassify.actions.results.search import Hit

app = typer.Typer()
_ALSO_PRINTED = ("label", "published_at", "site", "duplicate_of", "removed_at")


@app.command()
@options.grouped
def search(
    words: Annotated[list[str] | None, typer.Argument(help="A page must have all. None: list pages.")] = None,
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

    filters = action.parse_filters(**chosen)
    with open_database(db) as database:
        action.require_known(database, filters)
        results = action.search(database, " ".join(words or ()), filters, newest=newest, limit=limit, offset=offset)
    for hit in results.hits:
        if for_a_person():
            _show(hit)
        else:
            found = {"url": hit.page["url"], "title": hit.title.text, "snippet": hit.snippet.text}
            print_json(found | {"attachment": hit.attachment} | {name: hit.page[name] for name in _ALSO_PRINTED})
    if for_a_person() or len(results.hits) < results.total:
        wanted = f" with {' + '.join(results.words)}" if results.words else ""
        tell(f"Pages{wanted}: {results.total:,}. Shown: {len(results.hits):,}.")
    tell(*action.undated_sentences(results.undated_left_out))


def _show(hit: "Hit") -> None:
    from rich.console import Console
    from rich.text import Text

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
    console.print(snippet)
    console.print()
