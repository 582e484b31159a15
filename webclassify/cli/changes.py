"""``webclassify changes`` and ``webclassify diff``."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from webclassify.cli import options
from webclassify.cli.output import as_plain_text, for_a_person, print_json, print_rows, tell
from webclassify.opening import open_database

if TYPE_CHECKING:
    from webclassify.watch.notices.diff import Edit

app = typer.Typer()

_COLOURS = {"deleted": "red", "inserted": "green"}


@app.command()
def changes(
    source: Annotated[str | None, typer.Option(help="Only this list page's notices.", metavar="URL")] = None,
    run: Annotated[int | None, typer.Option(help="Only this run's.", min=1, max=2**31 - 1)] = None,
    limit: Annotated[int, typer.Option(min=1, max=2**31 - 1)] = 50,
    db: options.Database = None,
) -> None:
    """List the notices that were found new, changed or removed, the latest first.

    Example: webclassify changes --source https://example.com/tzgg/
    """
    from webclassify.watch.changes import recent_changes

    with open_database(db) as database:
        found = recent_changes(database, source=source, run_id=run, limit=limit + 1)
    rows = ({name: value for name, value in vars(change).items() if name != "text"} for change in found[:limit])
    print_rows(rows, ("id", "run_id", "kind", "published_at", "title", "url"))
    if len(found) > limit:
        tell(f"There are more than these {limit}: raise --limit.")


@app.command()
def diff(
    change: Annotated[str, typer.Argument(help="A change's id, or a notice's URL for its versions and removals.")],
    db: options.Database = None,
) -> None:
    """Show what changed in a notice.

    Example: webclassify diff 412
    """
    from webclassify.watch.changes import diff_of_change, notice_history

    with open_database(db) as database:
        if change.isdecimal():
            _show(diff_of_change(database, int(change)), {"change": int(change)})
            return
        for version in notice_history(database, change):
            if for_a_person():
                print(as_plain_text("Run {run_id}, {seen_at:%F %R} UTC, {kind}: {title}".format_map(version)))
            _show(version.pop("edits"), version)


def _show(edits: Sequence["Edit"], about: dict[str, object]) -> None:
    if not for_a_person():
        print_json(about | {"edits": [{"part": edit.part, "text": str(edit)} for edit in edits]})
        return
    for edit in edits:
        pieces = (
            typer.style(as_plain_text(edit.marked(kind, text)), fg=_COLOURS.get(kind)) for kind, text in edit.pieces
        )
        typer.echo(f"  {edit.part}: {''.join(pieces)}")
