"""``webclassify scheduler``."""

import logging
import signal
import time
from contextlib import suppress
from typing import Annotated

import typer

from webclassify.cli import options
from webclassify.opening import open_database

app = typer.Typer()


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
