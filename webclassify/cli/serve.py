"""``webclassify serve`` and ``scheduler``, which run until they are stopped."""

import logging
import os
import signal
import time
from contextlib import nullcontext, suppress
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

    Programs can read /api/openapi.json and /health, with the UI's password or the token in WEBCLASSIFY_TOKEN.

    Example: webclassify serve --db sqlite:///pages.db --port 8700
    """
    from webclassify.actions.running.home_pages import stop_looks
    from webclassify.actions.running.scheduling import Scheduler
    from webclassify.web.server import create_server

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with open_database(db, create=True) as database:
        server = create_server(database, host, port, os.environ.get("WEBCLASSIFY_PASSWORD"), tuple(host_name or ()))
        address = f"[{host}]" if ":" in host else host
        with Scheduler(database) if scheduler else nullcontext():
            tell(f"Open http://{address}:{server.effective_port}/  (database: {database.location})")
            server.run()
            stop_looks()


@app.command()
def scheduler(
    parallel: Annotated[int, typer.Option(min=1, help="The most tasks to run at once on this machine.")] = 4,
    db: options.Database = None,
) -> None:
    """Start the tasks and send the digests when they are due, until Ctrl-C. Edits take effect while it runs.

    Example: webclassify scheduler --db sqlite:///notices.db
    """
    from webclassify.actions.running.scheduling import Scheduler, logger
    from webclassify.actions.running.tasks import list_tasks

    logging.basicConfig(format="%(asctime)s %(levelname)s: %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logger.setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        open_database(db, create=True) as database,
        Scheduler(database, parallel=parallel),
        suppress(KeyboardInterrupt),
    ):
        logger.info("Scheduling the tasks of %s: %d so far", database.location, len(list_tasks(database)))
        while True:
            time.sleep(3600)
