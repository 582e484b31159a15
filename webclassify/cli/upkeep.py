"""``webclassify backup``, ``delete`` and ``prune``."""

from pathlib import Path
from typing import Annotated

import typer

from webclassify.cli import options
from webclassify.cli.output import print_rows, tell, track
from webclassify.errors import UserError
from webclassify.files.paths import typed_path
from webclassify.opening import open_database

app = typer.Typer()

_NAMED = 5


@app.command()
def backup(
    folder: Annotated[Path, typer.Argument(help="Where the copy goes. It must not hold one yet.")],
    db: options.Database = None,
) -> None:
    """Copy the database and its files, also while crawls run. The copy works wherever it is moved.

    Example: webclassify backup backups/2030-03-05
    """
    from webclassify.actions.results.backup import backup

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
