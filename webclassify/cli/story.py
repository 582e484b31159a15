"""``webclassify story``."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from webclassify.cli import options
from webclassify.cli.output import for_a_person, print_rows, shown, tell
from webclassify.opening import open_database

if TYPE_CHECKING:
    from webclassify.actions.results.story import Entry
    from webclassify.facts.stories import Change

app = typer.Typer()


@app.command()
def story(
    page: Annotated[str, typer.Argument(help="A stored page's URL, a project number or a 文号.")],
    db: options.Database = None,
) -> None:
    """Show a project's notices and what each changed, or the documents that cite or repeal each other.

    Example: webclassify story ZB-2024-017
    """
    from webclassify.actions.results.story import find_story

    with open_database(db) as database:
        found = find_story(database, page)
    edits = [_change(change, f"edited {shown(at)}, ") | {"edited_at": shown(at)} for at, change in found.edits]
    rows = [_row(entry, edits if entry is found.own else []) for entry in (*found.notices, *found.documents)]
    if for_a_person():
        rows = [
            row
            | {"page": "\n".join(filter(None, (row["title"], row["number"], row["url"])))}
            | {
                "published": (row["published_at"] or "")[:10],
                "changes": "\n".join(one["told"] for one in row["changes"]),
            }
            for row in rows
        ]
    print_rows(rows, ("published", "relation", "kind", "page", "changes"))
    if found.is_cut:
        tell("More pages are linked than are shown. These are the ones that were stored last.")


def _row(entry: "Entry", edits: list[dict[str, Any]]) -> dict[str, Any]:
    facts = entry.facts.values if entry.url else {}
    row = {name: getattr(entry, name) for name in ("relation", "number", "url", "title", "published_at", "passage")}
    return row | {"kind": facts.get("kind"), "facts": facts, "changes": [*map(_change, entry.changes), *edits]}


def _change(change: "Change", lead: str = "") -> dict[str, Any]:
    return change._asdict() | {"told": lead + change.told()}
