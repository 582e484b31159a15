"""``webclassify digest``: be told what is new."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

import typer

from webclassify.cli import options
from webclassify.cli.output import for_a_person, print_rows, shown, tell
from webclassify.errors import UserError
from webclassify.opening import open_database

if TYPE_CHECKING:
    from webclassify.entities import Digest, Source

app = typer.Typer(name="digest", help="Be told what is new, in a file or by a webhook.", no_args_is_help=True)

_TARGET_HELP = "A webhook's URL, an .xlsx file, or an .xml file for an Atom feed."


class DigestOptions(TypedDict, total=False):
    format: Annotated[str, typer.Option(help="json, dingtalk, wecom or feishu. Default: by the URL's host.")]
    secret: Annotated[str, typer.Option(help="The webhook's signing secret.")]
    keywords: Annotated[str, typer.Option(help="Only entries with one of these words, separated by commas.")]
    labels: Annotated[str, typer.Option(help="Only entries with one of these labels.")]
    kinds: Annotated[str, typer.Option(help="Some of new, changed, removed. Default: all three.")]


@app.command()
@options.grouped
def add(
    name: str,
    to: Annotated[str, typer.Option(help=_TARGET_HELP)],
    task: Annotated[str | None, typer.Option(help="The task to report on. Default: every source.")] = None,
    *,
    typed: DigestOptions,
    timing: options.Timing,
    db: options.Database = None,
) -> None:
    """Add a digest. It goes out after each run, unless it has an interval or a cron expression of its own.

    Example: webclassify digest add 补贴日报 --to digests/补贴.xlsx --keywords 补贴,资助 --cron "0 9 * * *"
    """
    from webclassify.actions.running.digests import create_digest
    from webclassify.actions.running.tasks import get_task
    from webclassify.entities import Digest

    digest = _edited(Digest(name, to), typed, timing)
    with open_database(db, create=True) as database:
        task_id = get_task(database, task).id if task else None
        _print(database, [create_digest(database, replace(digest, task_id=task_id))])


@app.command()
@options.grouped
def edit(
    name: str,
    to: Annotated[str | None, typer.Option(help=_TARGET_HELP)] = None,
    without: Annotated[
        list[str] | None, typer.Option(help="A source that has left its task, to cover no more.")
    ] = None,
    *,
    typed: DigestOptions,
    timing: options.Timing,
    db: options.Database = None,
) -> None:
    """Change what is given; what has not been delivered yet is kept. An empty value clears: --keywords ""

    Example: webclassify digest edit 补贴日报 --keywords 补贴,奖励
    """
    from webclassify.actions.running.digests import edit_digest
    from webclassify.watch.sources import find_sources

    given = {**typed} if to is None else {**typed, "target": to}
    with open_database(db) as database:
        dropped = find_sources(database, without or ())
        _print(database, [edit_digest(database, name, lambda old: _edited(_without(old, dropped), given, timing))])


@app.command("list")
def list_(db: options.Database = None) -> None:
    """List the digests, with their last delivery and what went wrong with it.

    Example: webclassify digest list
    """
    from webclassify.actions.running.digests import list_digests

    with open_database(db) as database:
        _print(database, list_digests(database))


@app.command()
def preview(name: str, db: options.Database = None) -> None:
    """Show the entries that would be sent now.

    Example: webclassify digest preview 补贴日报
    """
    from webclassify.actions.running.delivery.sending import preview_digest

    with open_database(db) as database:
        report = preview_digest(database, name)
    print_rows(map(asdict, report.entries), ["kind", "published_at", "title", "source"])
    tell(*(f"[{trouble.mark}] {trouble.source}: {trouble.note}" for trouble in report.troubles))


@app.command()
def send(
    name: str,
    test: Annotated[bool, typer.Option("--test", help="Send one made-up entry, to see that it arrives.")] = False,
    db: options.Database = None,
) -> None:
    """Send what is new now.

    Example: webclassify digest send 补贴日报
    """
    from webclassify.actions.running.delivery.sending import send_digest, send_trial

    with open_database(db) as database:
        tell(f"Entries delivered: {(send_trial if test else send_digest)(database, name)}.")


@app.command()
def remove(name: str, db: options.Database = None) -> None:
    """Remove a digest. The files that it wrote stay.

    Example: webclassify digest remove 补贴日报
    """
    from webclassify.actions.running.digests import delete_digest

    with open_database(db) as database:
        delete_digest(database, name)
    tell(f"Removed the digest {name}.")


def _without(digest: "Digest", sources: list["Source"]) -> "Digest":
    if others := [source.name or source.url for source in sources if source.id not in digest.source_ids]:
        raise UserError(f"{others[0]} is not among the digest's further sources. For its task's own, edit the task.")
    return replace(digest, source_ids=sorted(set(digest.source_ids) - {source.id for source in sources}))


def _edited(digest: "Digest", typed: Mapping[str, Any], timing: options.Timing) -> "Digest":
    from webclassify.crawling.arguments import word_list
    from webclassify.schedules import Schedule

    def words(text: str) -> Any:
        try:
            return list(word_list(text))
        except ValueError:
            return []

    given = {name: words(text) if isinstance(getattr(digest, name), list) else text for name, text in typed.items()}
    schedule = (digest.schedule or Schedule.parse(timezone=timing.get("timezone"))).edited(**timing)
    return replace(digest, schedule=schedule if schedule.every or schedule.cron else None, **given)


def _print(database: Any, digests: Iterable["Digest"]) -> None:
    from webclassify.actions.running.digests import further_sources, shown_target
    from webclassify.actions.running.tasks import list_tasks

    tasks = {task.id: task.name for task in list_tasks(database)}
    rows: list[dict[str, Any]] = [
        {name: getattr(digest, name) for name in ("name", "format", "keywords", "labels", "kinds")}
        | {"problem": digest.locked or digest.problem, "set_aside": digest.set_aside}
        | {"further_sources": [source.name or source.url for source in further_sources(database, digest)]}
        | {"task": tasks.get(digest.task_id or 0), "to": shown_target(digest)}
        | {"schedule": str(digest.schedule or "after each run")}
        | {"delivered_at": shown(digest.delivered_at), "due_at": shown(digest.due_at)}
        for digest in digests
    ]
    print_rows(rows, ["name", "task", "format", "to", "schedule", "delivered_at", "problem"])
    for row in rows if for_a_person() else ():
        tell(*(f"{row['name']} also covers {source}" for source in row["further_sources"]))
        tell(*(f"{row['name']} set aside: {' '.join(item.values())}" for item in row["set_aside"]))
