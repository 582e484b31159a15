"""``webclassify audit``."""

from pathlib import Path
from typing import Annotated

import typer

from webclassify.cli.options import Database, NewLabel
from webclassify.cli.output import print_rows, say, tell
from webclassify.opening import open_database

app = typer.Typer(name="audit", help="Estimate a crawl's precision from a sample that you mark.", no_args_is_help=True)


@app.command()
def draw(
    sheet: Annotated[Path, typer.Argument(help="The csv or xlsx file to write.")],
    size: Annotated[int, typer.Option(min=1, help="How many pages. 100 marks give about ±6 points at 90%.")] = 100,
    crawl: Annotated[str | None, typer.Option(help="Only pages of this crawl.")] = None,
    labelled: Annotated[str | None, typer.Option(help="Only pages that have this label.")] = None,
    seed: Annotated[int | None, typer.Option(help="Draw the same sample again.")] = None,
    db: Database = None,
) -> None:
    """Write a random sample of stored pages to a sheet for marking.

    Example: webclassify audit draw sample.csv --size 100
    """
    from webclassify.actions.labelling.audit import draw_sample

    with open_database(db) as database:
        rows = draw_sample(database, sheet, size, seed, crawl=crawl, label=labelled)
    say(f"Wrote {rows} pages. Put y or n in the column 'right', then run: webclassify audit score {sheet}")


@app.command()
def score(
    sheet: Annotated[Path, typer.Argument(help="The marked sheet: csv or xlsx.")],
    correct: Annotated[bool, typer.Option("--correct", help="Also store the column correct_label.")] = False,
    new_label: NewLabel = False,
    db: Database = None,
) -> None:
    """Estimate the precision from the marks, with a 95% interval.

    Example: webclassify audit score sample.csv --correct
    """
    from webclassify.actions.labelling.audit import estimate_precision, read_marks
    from webclassify.actions.labelling.stored_labels import correct_labels

    marks = read_marks(sheet)
    if correct:
        corrections = {mark.url: mark.correct_label for mark in marks if mark.correct_label}
        with open_database(db) as database:
            tell(f"Corrected labels: {len(correct_labels(database, corrections, new_labels=new_label))}")
    print_rows(estimate_precision(marks), ["label", "marked", "unmarked", "right", "precision", "low", "high"])
