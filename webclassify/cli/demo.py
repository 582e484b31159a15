"""``webclassify demo``."""

from typing import Annotated

import typer

from webclassify.cli.crawl import run_scrapy_crawl

app = typer.Typer()


@app.command()
def demo(
    db: Annotated[str, typer.Option(help="SQLAlchemy URL.")] = "sqlite:///demo.db",
    port: Annotated[int, typer.Option(min=0, max=65535, help="Where the site is served; 0 for any free port.")] = 8765,
) -> None:
    """Crawl a small bundled news site on this machine, to see the whole job without seeds of your own.

    Example: webclassify demo
    """
    from webclassify.demo.site import serving

    with serving(port) as home:
        no_delay = ["-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=0"]
        run_scrapy_crawl(["topic", "-a", f"seeds={home}", "-a", f"db={db}", *no_delay])
