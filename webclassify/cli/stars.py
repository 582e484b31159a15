"""``webclassify star``."""

from typing import Annotated

import typer

from webclassify.cli import options
from webclassify.cli.output import print_rows, tell
from webclassify.opening import open_database

app = typer.Typer()


@app.command()
def star(
    urls: Annotated[list[str] | None, typer.Argument(help="Stored notices. None: list the starred.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take the star off.")] = False,
    db: options.Database = None,
) -> None:
    """Star a notice: digests remind you before its deadline, and tell the rest of its project.

    Example: webclassify star https://example.com/zbgg/5.html
    """
    from webclassify.actions.results import stars

    with open_database(db) as database:
        for url in urls or ():
            if not stars.star(database, url, not remove) and not remove:
                tell(f"No coming deadline is known for {url}, so it brings no reminder.")
        print_rows(stars.starred_pages(database), ["deadline", "title", "url"])
