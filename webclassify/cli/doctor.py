"""``webclassify doctor``."""

import typer

from webclassify.cli.output import for_a_person, print_rows

app = typer.Typer()


@app.command()
def doctor() -> None:
    """Say which extras and programs are here, and how to get the others.

    Example: webclassify doctor
    """
    from webclassify.actions.doctor import examine

    rows = [part._asdict() | {"to_get": None if part.is_there else part.to_get} for part in examine()]
    shown = [row | {"is_there": "yes" if row["is_there"] else "no"} for row in rows] if for_a_person() else rows
    print_rows(shown, ["name", "is_there", "needed_for", "to_get"])
