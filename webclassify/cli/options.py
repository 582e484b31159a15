"""Options that several commands share."""

from typing import Annotated

import typer

Database = Annotated[
    str | None,
    typer.Option("--db", help="SQLAlchemy URL. Default: WEBCLASSIFY_DB, else sqlite:///webclassify.db."),
]
NewLabel = Annotated[
    bool, typer.Option("--new-label", help="Accept a label that neither the page's model nor any stored page has.")
]
