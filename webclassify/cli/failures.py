"""``webclassify failures`` and ``webclassify retry``."""

from typing import Annotated

import typer

from webclassify.cli import options
from webclassify.cli.crawl import run_scrapy_crawl
from webclassify.cli.output import print_rows, tell
from webclassify.opening import open_database

app = typer.Typer()

Crawl = Annotated[str | None, typer.Option(help="Only those of the crawl with this name.")]
Reason = Annotated[str | None, typer.Option(help="Only those whose cause contains this text.")]


@app.command()
def failures(db: options.Database = None, crawl: Crawl = None, reason: Reason = None) -> None:
    """List the URLs that were given up on, with their causes.

    Example: webclassify failures --reason "HTTP 5"
    """
    from webclassify.actions.results.failures import list_failures

    with open_database(db) as database:
        print_rows(list_failures(database, crawl, reason), ["reason", "url", "crawl"])


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def retry(context: typer.Context, db: options.Database = None, crawl: Crawl = None, reason: Reason = None) -> None:
    """Run a crawl again with its failed URLs first. Further options go to `scrapy crawl`.

    Example: webclassify retry --reason "timed out" -s DOWNLOAD_TIMEOUT=120
    """
    from webclassify.actions.results.failures import requeue_failures

    with open_database(db) as database:
        requeued = requeue_failures(database, crawl, reason)
    if not requeued:
        tell("There is no such failure to retry.")
        return
    tell(f"Retrying {requeued.links} URLs of the crawl {requeued.crawl}.")
    where = ["-a", f"db={db}"] if db else []
    run_scrapy_crawl([requeued.spider, "-a", f"crawl={requeued.crawl}", *where, *context.args])
