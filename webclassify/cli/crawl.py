"""``webclassify crawl``, which is ``scrapy crawl`` from any folder; ``failures`` and ``retry``."""

import inspect
import os
import textwrap
from typing import Annotated

import typer

from webclassify.cli import options
from webclassify.cli.output import print_rows, say, tell
from webclassify.opening import open_database
from webclassify.translation import in_the_locale

app = typer.Typer()

Crawl = Annotated[str | None, typer.Option(help="Only those of the crawl with this name.")]
Reason = Annotated[str | None, typer.Option(help="Only those whose cause contains this text.")]


@app.command(
    options_metavar="SPIDER [OPTIONS]",
    add_help_option=False,
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)
def crawl(context: typer.Context) -> None:
    """Run a spider, with the options of `scrapy crawl`.

    Use -a for an argument, -s for a setting, -O for a feed.

    --workers N shares the crawl among N processes.

    Example: webclassify crawl topic -a seeds=https://example.com/news/ -a topic=体育 -a max_pages=200
    """
    if {"--help", "-h"}.isdisjoint(context.args):
        run_scrapy(context.args)
    else:
        print(context.get_help(), end="")
        _print_spiders(context.args)


def run_scrapy(arguments: list[str]) -> None:
    """Ends with ``SystemExit``, as Scrapy does."""
    from scrapy.cmdline import execute

    os.environ["SCRAPY_SETTINGS_MODULE"] = "webclassify.settings"
    execute(["scrapy", "crawl", *arguments])


def _print_spiders(words: list[str]) -> None:
    """From the spiders themselves, which are too slow to import for any other help."""
    from scrapy.settings import Settings
    from scrapy.spiderloader import SpiderLoader

    from webclassify.settings import SPIDER_MODULES
    from webclassify.spiders.base import FrontierSpider

    loader = SpiderLoader(Settings({"SPIDER_MODULES": SPIDER_MODULES}))
    named = [name for name in loader.list() if name in words]
    for name in named or loader.list():
        spider = loader.load(name)
        summary = (inspect.getmodule(spider).__doc__ or "").partition("\n")[0]
        meanings = spider.arguments_class.meanings() if issubclass(spider, FrontierSpider) else {}
        print(f" {name}: {in_the_locale(summary)}")
        if named:
            for argument, meaning in meanings.items():
                print(f"   -a {argument:<13} {in_the_locale(meaning)}")
        else:
            print(textwrap.fill(", ".join(meanings), 79, initial_indent="   -a ", subsequent_indent="      "))
    if not named:
        say("\n For what the arguments mean: webclassify crawl SPIDER --help")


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
    run_scrapy([requeued.spider, "-a", f"crawl={requeued.crawl}", *where, *context.args])
