"""``webclassify egg``."""

from pathlib import Path
from typing import Annotated

import typer

from webclassify.cli.output import tell

app = typer.Typer()


@app.command()
def egg(file: Annotated[Path, typer.Argument(help="The file to write.")] = Path("webclassify.egg")) -> None:
    """Pack the installed webclassify as an egg for scrapyd.

    Example: webclassify egg webclassify.egg
    """
    from webclassify.actions.running.egg import build_egg

    build_egg(file)
    tell(
        f"Wrote {file}. Send it to a node that has webclassify's libraries:\n"
        f"  curl http://localhost:6800/addversion.json -F project=webclassify -F version=1 -F egg=@{file}"
    )
