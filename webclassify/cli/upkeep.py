"""``webclassify backup``, ``delete`` and ``prune``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from webclassify.cli import options
from webclassify.cli.output import print_rows, skipping, tell, track
from webclassify.errors import UserError
from webclassify.opening import open_database
from webclassify.translation import in_the_locale

if TYPE_CHECKING:
    from webclassify.actions.results.deleting import Plan

app = typer.Typer()

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Don't ask.")]

_NAMED = 5
_DAY = "this day, or an age such as 90d"


@app.command()
def backup(
    folder: Annotated[Path, typer.Argument(help="Where the copy goes. It must not hold one yet.")],
    db: options.Database = None,
) -> None:
    """Copy the database and its files, also while crawls run. The copy works wherever it is moved.

    Example: webclassify backup backups/2030-03-05
    """
    from webclassify.actions.results.backup import backup
    from webclassify.files.paths import typed_path

    with open_database(db) as database:
        made = backup(database, typed_path(str(folder)), track)
    print_rows(
        [{"database": str(made.database), "files": made.files, "missing": len(made.missing)}],
        ["database", "files", "missing"],
    )
    tell("The key for saved cookies, passwords and webhook URLs is not in the copy. Keep it apart.")
    if made.missing:
        named = ", ".join(map(str, made.missing[:_NAMED]))
        raise UserError(f"The backup is made, but lacks {len(made.missing)} files that are not on this disk: {named}")


@app.command()
def delete(
    crawl: Annotated[str | None, typer.Option(help="Alone: the crawl, and the pages that no other has kept.")] = None,
    site: Annotated[str | None, typer.Option(help="Pages of this host or its subdomains.")] = None,
    before: Annotated[str | None, typer.Option(metavar="DATE", help=f"Pages published before {_DAY}.")] = None,
    yes: Yes = False,
    db: options.Database = None,
) -> None:
    """Delete a crawl, or the pages that meet every option, with their files and history. It asks first.

    Example: webclassify delete --site old.example.com --before 2020-01-01
    """
    from webclassify.actions.results.deleting import plan_deletion

    with open_database(db) as database:
        _ask_and_do(database, plan_deletion(database, crawl=crawl, site=site, before=before), yes)


@app.command()
def prune(
    before: Annotated[str, typer.Option(metavar="DATE", help=f"What is older than {_DAY}.")],
    raw: Annotated[
        bool, typer.Option("--raw", help="Raw bytes, but for watched notices', and excerpts of discarded articles.")
    ] = False,
    versions: Annotated[bool, typer.Option("--versions", help="Texts and files that were replaced.")] = False,
    logs: Annotated[bool, typer.Option("--logs", help="Jobs' logs.")] = False,
    yes: Yes = False,
    db: options.Database = None,
) -> None:
    """Drop old raw bytes, versions and logs, or only those named. Every page stays. It asks first.

    Example: webclassify prune --before 180d --raw --logs
    """
    from webclassify.actions.results.deleting import plan_pruning

    if not (raw or versions or logs):
        raw = versions = logs = True
    with open_database(db) as database:
        _ask_and_do(database, plan_pruning(database, before, raw=raw, versions=versions, logs=logs), yes)


def _ask_and_do(database: Any, plan: "Plan", yes: bool) -> None:
    from webclassify.actions.results.deleting import carry_out
    from webclassify.progress import working

    if plan.is_empty:
        tell("There is nothing of that kind to delete.")
        return
    print_rows([plan.counts], [name for name, count in plan.counts.items() if count])
    tell(*plan.remarks)
    try:
        is_agreed = yes or typer.confirm(in_the_locale(f"Delete these from {database.location}, for good?"), err=True)
    except typer.Abort:
        is_agreed = False
    if not is_agreed:
        raise UserError("Nothing is deleted. Answer y, or add --yes.")
    with skipping() as skipped:
        with working(track, "Deleting"):
            errors = carry_out(database, plan, is_patient=True)
        tell("Deleted.")
        for error in errors:
            skipped(error)
