"""``webclassify task``: crawls on a schedule."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from webclassify.cli import options
from webclassify.cli.jobs import Arguments, Limit, NodeUrl, Settings, named_values, print_jobs, report
from webclassify.cli.output import as_plain_text, print_rows, shown, tell
from webclassify.errors import UserError
from webclassify.opening import open_database

if TYPE_CHECKING:
    from webclassify.entities import Task

app = typer.Typer(name="task", help="Crawls on a schedule. `webclassify scheduler` starts them.", no_args_is_help=True)

Sources = Annotated[list[str] | None, typer.Option("--source", help="Add a list page's URL, or a file of them.")]
_REREAD_HELP = "Read again only the notices of this many days. Default: all, by turns."
_QUICK_HELP = "Stop at each source's first list page with nothing new."


class Timing(options.Timing, total=False):
    start: Annotated[str, typer.Option(help="The first time: 08:00, or '2030-03-05 08:00'.")]


@app.command()
@options.grouped
def create(
    name: str,
    timing: Timing,
    sources: Sources = None,
    reread_days: Annotated[int | None, typer.Option(help=_REREAD_HELP)] = None,
    quick: Annotated[bool, typer.Option(help=_QUICK_HELP)] = False,
    spider: Annotated[str, typer.Option(help="collect, for sources; or topic, with -a seeds=...")] = "collect",
    arguments: Arguments = None,
    settings: Settings = None,
    node: NodeUrl = None,
    db: options.Database = None,
) -> None:
    """Create a task.

    Example: webclassify task create 招标 --source https://example.com/zbgg/ --cron "0 8,14 * * 1-5"
    """
    from webclassify.actions.running.tasks import create_task
    from webclassify.entities import ALL_DAYS, Task
    from webclassify.schedules import Schedule

    passed, days = (named_values(arguments), named_values(settings)), ALL_DAYS if reread_days is None else reread_days
    task = Task(name, Schedule.parse(**timing), _urls(sources), spider, days, quick, *passed, node=node)
    with open_database(db, create=True) as database:
        _print(database, [create_task(database, task)])


@app.command()
@options.grouped
def edit(
    name: str,
    timing: Timing,
    rename: Annotated[str | None, typer.Option(help="Its new name.")] = None,
    sources: Sources = None,
    without: Annotated[list[str] | None, typer.Option(help="Take out a source, by its URL, name or id.")] = None,
    reread_days: Annotated[int | None, typer.Option(help=_REREAD_HELP)] = None,
    quick: Annotated[bool | None, typer.Option(help=_QUICK_HELP)] = None,
    arguments: Arguments = None,
    settings: Settings = None,
    node: NodeUrl = None,
    db: options.Database = None,
) -> None:
    """Change what is given, from the next run on. An empty value clears: --node "", -a max_pages=

    Example: webclassify task edit 招标 --every 2h --reread-days 30
    """
    from webclassify.actions.running.tasks import edit_task
    from webclassify.watch.sources import find_sources

    given: dict[str, Any] = {"name": rename, "reread_days": reread_days, "quick": quick, "node": node}

    def edited(task: "Task") -> "Task":
        return replace(
            task,
            schedule=task.schedule.edited(**timing),
            sources=tuple(url for url in (*task.sources, *_urls(sources)) if url not in dropped),
            arguments={key: value for key, value in (task.arguments | named_values(arguments)).items() if value},
            settings={key: value for key, value in (task.settings | named_values(settings)).items() if value},
            **{option: value for option, value in given.items() if value is not None},
        )

    with open_database(db) as database:
        dropped = {source.url for source in find_sources(database, without or ())}
        _print(database, [edit_task(database, name, edited)])


@app.command("list")
def list_(db: options.Database = None) -> None:
    """List the tasks, with their last and next runs.

    Example: webclassify task list
    """
    from webclassify.actions.running.tasks import list_tasks

    with open_database(db) as database:
        _print(database, list_tasks(database))


@app.command()
def pause(name: str, db: options.Database = None) -> None:
    """Start no more runs of a task. One that is under way goes on.

    Example: webclassify task pause 招标
    """
    from webclassify.actions.running.tasks import pause_task

    with open_database(db) as database:
        _print(database, [pause_task(database, name)])


@app.command()
def resume(name: str, db: options.Database = None) -> None:
    """Put a paused task back on its schedule.

    Example: webclassify task resume 招标
    """
    from webclassify.actions.running.tasks import resume_task, why_turns_pass

    with open_database(db) as database:
        _print(database, [task := resume_task(database, name)])
        if cause := why_turns_pass(database, task):
            tell(cause)


@app.command()
def run(
    name: str,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the end, then send the digests that are due.")] = False,
    db: options.Database = None,
) -> None:
    """Run a task now, in the background. No scheduler is needed.

    Example: webclassify task run 招标 --wait
    """
    from webclassify.actions.running.delivery.sending import send_due_digests
    from webclassify.actions.running.jobs import stop_job, wait_for_job
    from webclassify.actions.running.tasks import run_task

    with open_database(db) as database:
        job, outcomes = run_task(database, name), {}
        if wait:
            try:
                job = wait_for_job(database, job.id)
            except KeyboardInterrupt:
                job = wait_for_job(database, stop_job(database, job.id).id)
            else:
                outcomes = dict(send_due_digests(database))
        report(database, job)
    if errors := [f"Digest {digest}: {found}" for digest, found in outcomes.items() if isinstance(found, UserError)]:
        raise UserError("\n".join(errors))


@app.command()
def delete(name: str, db: options.Database = None) -> None:
    """Stop a task, and delete it with its history and digests. Its sources, and what it collected, stay.

    Example: webclassify task delete 招标
    """
    from webclassify.actions.running.tasks import delete_task

    with open_database(db) as database:
        delete_task(database, name)
    tell(f"Deleted the task {name}.")


@app.command()
def history(name: str, limit: Limit = 20, db: options.Database = None) -> None:
    """List a task's jobs, with what each found.

    Example: webclassify task history 招标
    """
    from webclassify.actions.running.tasks import task_history

    with open_database(db) as database:
        print_jobs(database, task_history(database, name, limit))


@app.command()
def log(name: str, db: options.Database = None) -> None:
    """Print the log of a task's latest job. `webclassify job log` prints an earlier one.

    Example: webclassify task log 招标
    """
    from webclassify.actions.running.jobs import job_log
    from webclassify.actions.running.tasks import task_history

    with open_database(db) as database:
        if not (latest := task_history(database, name, limit=1)):
            raise UserError(f"The task {name!r} has not run yet.")
        print(as_plain_text(job_log(database, latest[0].id)), end="")


def _urls(given: Iterable[str] | None) -> tuple[str, ...]:
    from webclassify.crawling.seeds import read_seeds

    return tuple(url for text in given or () for url in read_seeds(text))


def _print(database: Any, tasks: Iterable["Task"]) -> None:
    from webclassify.actions.running.nodes import Node
    from webclassify.actions.running.tasks import task_history, why_turns_pass
    from webclassify.crawling.arguments import SECRET_ARGUMENTS
    from webclassify.entities import Locked

    def row(task: "Task") -> dict[str, Any]:
        latest = next(iter(task_history(database, task.name, limit=1)), None)
        return {
            "name": task.name,
            "spider": task.spider,
            "sources": len(task.sources),
            "schedule": str(task.schedule),
            "timezone": task.schedule.timezone,
            "reread_days": task.reread_days,
            "quick": task.quick,
            "arguments": {
                name: "…" if name in SECRET_ARGUMENTS else text
                for name, text in task.arguments.items()
                if name != "logins"
            },
            "node": "…" if isinstance(task.node, Locked) else task.node and str(Node(task.node)),
            "paused": task.paused,
            "next_run_at": shown(task.next_run_at, task.schedule.zone),
            "last_run_at": latest and shown(latest.started_at, task.schedule.zone),
            "last_state": latest and latest.state,
            "problem": task.locked or why_turns_pass(database, task),
        }

    print_rows(map(row, tasks), ["name", "sources", "schedule", "paused", "next_run_at", "last_state", "problem"])
