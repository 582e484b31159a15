"""``webclassify crawl``: ``scrapy crawl``, from any folder."""

import os

import typer

app = typer.Typer()


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def crawl(context: typer.Context) -> None:
    """Run a spider, with the options of `scrapy crawl`: -a for an argument, -s for a setting, -O for a feed.

    --workers N shares the crawl among N processes.

    Example: webclassify crawl topic -a seeds=https://example.com/news/ -a topic=体育 -a max_pages=200
    """
    run_scrapy_crawl(context.args)


def run_scrapy_crawl(arguments: list[str]) -> None:
    """Ends with ``SystemExit``, as Scrapy does."""
    from scrapy.cmdline import execute

    os.environ["SCRAPY_SETTINGS_MODULE"] = "webclassify.settings"
    execute(["scrapy", "crawl", *arguments])
