"""``webclassify doctor``."""

import typer

from webclassify.cli.output import for_a_person, print_rows
from webclassify.translation import in_the_locale

app = typer.Typer()


@app.command()
def doctor() -> None:
    """Say which extras and programs are here, and how to get the others.

    Example: webclassify doctor
    """
    from webclassify.actions.doctor import examine

    rows = [part._asdict() | {"to_get": None if part.is_there else part.to_get} for part in examine()]
    if for_a_person():
        rows = [row | {name: in_the_locale(row[name] or "") for name in ("needed_for", "to_get")} for row in rows]
    print_rows(rows, ["name", "is_there", "needed_for", "to_get"])
