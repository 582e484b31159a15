"""``webclassify serve``."""

import os
import signal
from contextlib import nullcontext
from typing import Annotated

import typer

from webclassify.cli import options
from webclassify.cli.output import tell
from webclassify.opening import open_database

app = typer.Typer()

_HOST_HELP = "Any but loopback needs a password in WEBCLASSIFY_PASSWORD, and closes private networks to crawls."


@app.command()
def serve(
    db: options.Database = None,
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8700,
    host: Annotated[str, typer.Option(help=_HOST_HELP)] = "127.0.0.1",
    host_name: Annotated[list[str] | None, typer.Option(help="A name by which others call this server.")] = None,
    scheduler: Annotated[bool, typer.Option(help="Also run the tasks when they are due.")] = True,
) -> None:
    """Serve the web UI, until Ctrl-C.

    Example: webclassify serve --db sqlite:///pages.db --port 8700
    """
    from webclassify.actions.running.scheduling import Scheduler
    from webclassify.web.server import create_server

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with open_database(db, create=True) as database:
        server = create_server(database, host, port, os.environ.get("WEBCLASSIFY_PASSWORD"), tuple(host_name or ()))
        address = f"[{host}]" if ":" in host else host
        with Scheduler(database) if scheduler else nullcontext():
            tell(f"Open http://{address}:{server.effective_port}/  (database: {database.location})")
            server.run()
