"""``webclassify mark``."""

from typing import Annotated

import typer

from webclassify.cli import options
from webclassify.cli.harvest import Crawl
from webclassify.cli.output import print_rows, tell
from webclassify.errors import UserError
from webclassify.opening import open_database

app = typer.Typer()


@app.command()
def mark(
    urls: Annotated[list[str] | None, typer.Argument(help="Articles that the crawl has fetched.")] = None,
    on: Annotated[bool, typer.Option("--on", help="They are on the topic.")] = False,
    off: Annotated[bool, typer.Option("--off", help="They are off the topic.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take their marks back.")] = False,
    marked: Annotated[bool, typer.Option("--marked", help="List the marked pages.")] = False,
    set_aside: Annotated[bool, typer.Option("--set-aside", help="List the pages that marks have set aside.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many pages of each kind to list.")] = 5,
    crawl: Crawl = None,
    db: options.Database = None,
) -> None:
    """Teach a topic crawl by marking pages. With no URL, list those that it is least sure of.

    Example: webclassify mark https://example.com/news/17.html --off
    """
    from webclassify.find import marks

    if on + off + undo != bool(urls) or marked + set_aside + bool(urls) > 1:
        raise UserError(
            "Give URLs with one of --on, --off and --undo, or else at most one of --marked and --set-aside."
        )
    with open_database(db) as database:
        if urls:
            moved = marks.mark_pages(database, crawl, dict.fromkeys(urls, None if undo else on))
            moved += marks.judge_again(database, crawl)
            tell(f"Pages set aside: {moved['set aside']:,}. Pages put back: {moved['kept']:,}.")
        review = marks.review(database, crawl, limit)
    if urls or marked:
        pages = review.marked
    elif set_aside:
        pages = [page for page in review.marked if page["standing"] == "set aside"] + review.set_aside
        if len(pages) < review.set_aside_count:
            tell(f"These are {len(pages):,} of {review.set_aside_count:,}. For more, raise --limit.")
    else:
        pages = review.kept + review.discarded
    print_rows([{"crawl": review.crawl} | page for page in pages], ["standing", "mark", "title", "url"])
    if review.returning:
        tell(
            f"Discarded pages that now fit: {review.returning:,}. They are fetched first when the crawl goes on: "
            f"webclassify crawl topic -a crawl={review.crawl}"
        )
    if review.not_returned:
        tell(f"Pages that now fit, but could not be fetched again: {review.not_returned:,}.")
