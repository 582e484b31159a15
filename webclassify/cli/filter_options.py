"""The options by which ``search``, ``export`` and ``stats`` choose pages."""

from typing import Annotated, Any

import typer


def _option(*names: str, help: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Filters", **more)


Label = Annotated[str | None, _option(help="Pages with this label.")]
Unlabelled = Annotated[bool, _option("--unlabelled", help="Pages with no label.")]
Site = Annotated[str | None, _option(help="Pages of this host or its subdomains.")]
Crawl = Annotated[str | None, _option(help="Pages that this crawl kept.")]
Since = Annotated[str | None, _option(metavar="DATE", help="Published on or after this day.")]
Until = Annotated[str | None, _option(metavar="DATE", help="Published on or before this day.")]
Originals = Annotated[bool, _option("--originals", help="One page of each group of duplicates.")]
