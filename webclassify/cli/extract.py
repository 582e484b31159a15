"""``webclassify extract``."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from webclassify.cli.output import as_plain_text, for_a_person, print_json
from webclassify.errors import UserError

app = typer.Typer()

_FIELDS = ("title", "page_type", "published_at", "source", "author", "summary", "text")


@app.command()
def extract(
    files: Annotated[list[Path], typer.Argument(help="Saved HTML pages, in any encoding.", metavar="FILE...")],
    url: Annotated[str, typer.Option(help="Where the page came from, to resolve its relative links.")] = "",
) -> None:
    """Print the headline, date, main text and type of saved pages.

    Example: webclassify extract notice.html
    """
    from webclassify.actions.extract import extract_file

    failed = False
    for path in files:
        try:
            page = extract_file(path, url)
        except UserError as error:
            print(f"Error: {error}", file=sys.stderr)
            failed = True
            continue
        row: dict[str, Any] = {"file": str(path)} | {name: getattr(page, name) for name in _FIELDS}
        if for_a_person():
            print("\n".join(f"{name}: {as_plain_text(value)}" for name, value in row.items() if value), end="\n\n")
        else:
            print_json(row | {"media": [asdict(media) for media in page.media]})
    if failed:
        raise typer.Exit(1)
