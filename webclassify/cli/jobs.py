"""``webclassify job``: crawls in the background."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from webclassify.cli import options
from webclassify.cli.output import as_plain_text, print_rows, shown
from webclassify.errors import UserError
from webclassify.opening import open_database

if TYPE_CHECKING:
    from webclassify.entities import Job

app = typer.Typer(name="job", help="Crawls in the background: those of tasks, and one-offs.", no_args_is_help=True)

Arguments = Annotated[list[str] | None, typer.Option("-a", metavar="NAME=VALUE", help="A spider argument.")]
Settings = Annotated[list[str] | None, typer.Option("-s", metavar="NAME=VALUE", help="A Scrapy setting.")]
NodeUrl = Annotated[str | None, typer.Option(help="The URL of a scrapyd to run on. Default: this machine.")]
Limit = Annotated[int, typer.Option(min=1, max=1_000_000, help="How many, newest first.")]
JobId = Annotated[int, typer.Argument(metavar="JOB", help="The job's number.")]


@app.command()
def start(
    spider: str,
    arguments: Arguments = None,
    settings: Settings = None,
    node: NodeUrl = None,
    db: options.Database = None,
) -> None:
    """Start a crawl that goes on after this command has returned.

    Example: webclassify job start topic -a seeds=https://example.com/news/ -a topic=体育
    """
    from webclassify.actions.running.jobs import start_job

    given = named_values(arguments)
    with open_database(db or given.get("db"), create=True) as database:
        report(database, start_job(database, spider, given, settings=named_values(settings), node=node))


@app.command("list")
def list_(limit: Limit = 20, db: options.Database = None) -> None:
    """List the jobs, with how far each has come.

    Example: webclassify job list --limit 5
    """
    from webclassify.actions.running.jobs import list_jobs

    with open_database(db) as database:
        print_jobs(database, list_jobs(database, limit=limit))


@app.command()
def stop(job: JobId, db: options.Database = None) -> None:
    """Stop a job so that it can be resumed, and wait for it.

    Example: webclassify job stop 12
    """
    from webclassify.actions.running.jobs import stop_job, wait_for_job

    with open_database(db) as database:
        print_jobs(database, [wait_for_job(database, stop_job(database, job).id)])


@app.command()
def resume(job: JobId, db: options.Database = None) -> None:
    """Go on with a one-off job's crawl, as a new job.

    Example: webclassify job resume 12
    """
    from webclassify.actions.running.jobs import resume_job

    with open_database(db) as database:
        report(database, resume_job(database, job))


@app.command()
def log(job: JobId, db: options.Database = None) -> None:
    """Print a job's log.

    Example: webclassify job log 12
    """
    from webclassify.actions.running.jobs import job_log

    with open_database(db) as database:
        print(as_plain_text(job_log(database, job)), end="")


def named_values(pairs: Iterable[str] | None) -> dict[str, str]:
    values: dict[str, str] = {}
    for name, equals, value in (pair.partition("=") for pair in pairs or ()):
        if not equals:
            raise UserError(f"Write NAME=VALUE, not {name!r}.")
        if name in values:
            raise UserError(f"{name} is given twice. Give it once, with commas.")
        values[name] = value
    return values


def report(database: Any, job: "Job") -> None:
    """Print the job. One that has come to a bad end is an error."""
    print_jobs(database, [job])
    if not job.is_active and job.state not in ("finished", "partial"):
        raise UserError(f"Job {job.id} {job.state}. {job.problem or ''}".strip())


def print_jobs(database: Any, jobs: Iterable["Job"]) -> None:
    from webclassify.actions.running.jobs import job_counts

    def row(job: "Job") -> dict[str, Any]:
        times = {"started_at": shown(job.started_at), "finished_at": shown(job.finished_at)}
        named = {"job": job.id, "crawl": job.crawl, "spider": job.spider, "run_id": job.run_id, "state": job.state}
        return named | times | job_counts(database, job) | {"verdict": job.verdict, "problem": job.problem}

    print_rows(map(row, jobs), ["job", "crawl", "state", "started_at", "requests", "new", "changed", "problem"])
