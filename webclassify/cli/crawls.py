"""``webclassify crawls``: find a crawl again, and give it a title."""

from typing import Annotated

import typer

from webclassify.cli import options
from webclassify.cli.output import print_rows, shown
from webclassify.opening import open_database

app = typer.Typer(name="crawls", help="List the crawls with their counts, and rename one.", no_args_is_help=True)


@app.command("list")
def list_(db: options.Database = None) -> None:
    """List the crawls, those that ran last first, with what each has kept over all its runs.

    Example: webclassify crawls list
    """
    from webclassify.actions.running.crawls import all_crawls
    from webclassify.actions.running.live import latest_standings

    with open_database(db) as database:
        found = latest_standings(database, all_crawls(database).values())
    rows = (
        {"crawl": one.crawl.name, "title": one.crawl.title, "spider": one.crawl.spider, "state": one.state}
        | {"kept": one.kept, "failed": one.failed, "started_at": shown(one.started_at), "seeds": one.crawl.seeds}
        for one in found
    )
    print_rows(rows, ["crawl", "title", "state", "kept", "failed", "started_at"])


@app.command()
def rename(
    crawl: Annotated[str, typer.Argument(help="Its name, or the title that it was given.")],
    title: Annotated[str, typer.Argument(help="What to call it. An empty one takes the title back.")],
    db: options.Database = None,
) -> None:
    """Give a crawl the title that the screens show. Commands take that title, and its name as before.

    Example: webclassify crawls rename topic-cc2caec4 体育新闻
    """
    from webclassify.actions.running.crawls import rename_crawl

    with open_database(db) as database:
        renamed = rename_crawl(database, crawl, title)
    print_rows([{"crawl": renamed.name, "title": renamed.title}], ["crawl", "title"])
