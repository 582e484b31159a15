"""``webclassify report``, ``compare`` and ``why``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from webclassify.cli import options
from webclassify.cli.output import for_a_person, print_rows
from webclassify.opening import open_database

if TYPE_CHECKING:
    from webclassify.find.focus.curves import Curve

app = typer.Typer()

Crawl = Annotated[str | None, typer.Option(help="The crawl's name. Default: the latest.")]
Picture = Annotated[Path | None, typer.Option(help="Draw the curves into this png, svg or pdf file.")]

_PRECISION = "precision (harvest)"


@app.command()
def report(
    db: options.Database = None,
    crawl: Crawl = None,
    run: Annotated[int | None, typer.Option(help="The run's number. Default: the latest.")] = None,
    picture: Picture = None,
) -> None:
    """Give a topic crawl's precision (harvest) and sum of information.

    Example: webclassify report --picture harvest.png
    """
    from webclassify.find.harvest import run_curve

    with open_database(db) as database:
        _present([run_curve(database, crawl, run)], picture)


@app.command()
def compare(
    argument: Annotated[list[str], typer.Option("-a", help="NAME=VALUE, an argument of the topic spider.")],
    setting: Annotated[list[str] | None, typer.Option("-s", help="NAME=VALUE, a Scrapy setting.")] = None,
    strategy: Annotated[list[str] | None, typer.Option(help="Repeat for each. Default: best-first and bfs.")] = None,
    without: Annotated[list[str] | None, typer.Option(help="Also crawl best-first without this part.")] = None,
    picture: Picture = None,
) -> None:
    """Crawl from the same seeds by several strategies, and compare what they found.

    Example: webclassify compare -a seeds=https://example.com/ -a topic=体育 -a max_pages=200 --picture both.png
    """
    from webclassify.find import harvest
    from webclassify.find.focus.curves import check_picture

    if picture:
        check_picture(picture)
    given = dict(pair.partition("=")[::2] for pair in argument)
    _present(list(harvest.compare(given, strategy or ["best-first", "bfs"], without or (), setting or ())), picture)


@app.command()
def why(url: str, db: options.Database = None, crawl: Crawl = None) -> None:
    """Give the path from a seed to a URL, and each factor of the last link's score.

    Example: webclassify why https://example.com/news/17.html
    """
    from webclassify.find import harvest

    with open_database(db) as database:
        path = harvest.why(database, url, crawl)
    if for_a_person():
        path = [row if row["depth"] else row | {"priority": "seed"} for row in path]
    print_rows(path, ["url", "anchor", "grade", "priority", "state", "outcome", "relevance"])
    if for_a_person() and path[-1]["factors"]:
        print()
        print_rows(path[-1]["factors"], ["factor", "value", "log_odds"])


def _present(curves: list["Curve"], picture: Path | None) -> None:
    from webclassify.find.focus.curves import draw_curves

    rows = [{"crawl": curve.name} | curve.end._asdict() for curve in curves]
    if for_a_person():
        rows = [row | {_PRECISION: f"{row['precision']:.1%}"} for row in rows]
    print_rows(rows, ["crawl", "fetches", _PRECISION, "information"])
    if picture:
        draw_curves(curves, picture)
