"""``webclassify demo``."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from webclassify.cli.crawl import run_scrapy
from webclassify.cli.output import tell
from webclassify.opening import open_database

app = typer.Typer()

_NO_DELAY = {"DOWNLOAD_DELAY": "0", "AUTOTHROTTLE_ENABLED": "0"}
_WORDS = "医疗设备, 医用耗材 -物业"


@app.command()
def demo(
    brief: Annotated[bool, typer.Option("--brief", help="Go from a home page to the next day's brief.")] = False,
    db: Annotated[str | None, typer.Option(help="SQLAlchemy URL. Default: sqlite:///demo.db")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="Where the site is served; 0 for any free port.")] = 8765,
) -> None:
    """Crawl a small bundled site on this machine, to see the whole job without seeds of your own.

    Example: webclassify demo
    """
    from tempfile import TemporaryDirectory

    from webclassify.demo.site import serving

    if brief:
        with TemporaryDirectory() as folder:  # its two days cannot be lived twice in one database
            return _brief(db or f"sqlite:///{Path(folder, 'brief.db')}", port)
    with serving(port) as home:
        settings = [word for pair in _NO_DELAY.items() for word in ("-s", "=".join(pair))]
        return run_scrapy(["topic", "-a", f"seeds={home}", "-a", f"db={db or 'sqlite:///demo.db'}", *settings])


def _brief(db: str, port: int) -> None:
    from webclassify import crawl
    from webclassify.actions.results.subjects import save_subject
    from webclassify.actions.running import briefs
    from webclassify.actions.running.delivery.mail import as_text
    from webclassify.demo.county import pages
    from webclassify.demo.site import serving
    from webclassify.entities import Source
    from webclassify.watch.looking import look_at
    from webclassify.watch.sources import add_sources

    site = pages(date.today(), is_second_day=False)
    with serving(port, site) as home, open_database(db, create=True) as database:
        columns = look_at(Source(home), delay=0).columns
        tell(f"Columns found from {home}: {', '.join(column.name for column in columns)}")
        add_sources(database, [Source(column.url, column.name) for column in columns], None)
        for day in ("The first check takes stock.", f"A day later, the brief on “{_WORDS}”:\n"):
            crawl("collect", seeds=[column.url for column in columns], db=db, settings=_NO_DELAY)
            site.update(pages(date.today(), is_second_day=True))
            tell(day)
        subject = save_subject(database, replace(briefs.subject_named(database, "医疗器械"), words=_WORDS))
        print(as_text(briefs.recent_brief(database, 1, "zh", subject=subject)))
