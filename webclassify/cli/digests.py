"""``webclassify digest``: be told what is new."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

import typer

from webclassify.cli import options
from webclassify.cli.output import as_plain_text, for_a_person, print_rows, shown, tell
from webclassify.errors import UserError
from webclassify.opening import open_database

if TYPE_CHECKING:
    from webclassify.entities import Digest

app = typer.Typer(
    name="digest", help="Be told what is new, by e-mail, by a webhook or in a file.", no_args_is_help=True
)

TARGET_HELP = "E-mail addresses, a webhook's URL, an .xlsx file, or an .xml file for an Atom feed."
_LISTS = ("keywords", "labels", "kinds")


class Delivery(TypedDict, total=False):
    format: Annotated[str, typer.Option(help="json, dingtalk, wecom or feishu. Default: by the URL's host.")]
    secret: Annotated[str, typer.Option(help="The webhook's signing secret.")]
    smtp: Annotated[
        str, typer.Option(metavar="URL", help="For e-mail: smtps://me@example.com:PASSWORD@smtp.example.com")
    ]
    language: Annotated[str, typer.Option(help="zh or en. Default: zh; for xlsx and e-mail, the locale's.")]


class DigestOptions(Delivery, total=False):
    task: Annotated[list[str], typer.Option(help="A task to report on. May be repeated. Default: every source.")]
    source: Annotated[list[str], typer.Option(help="A further source. May be repeated.")]
    subject: Annotated[str, typer.Option(metavar="NAME", help="Only entries on this subject.")]
    keywords: Annotated[str, typer.Option(help="Only entries with one of these words, separated by commas.")]
    labels: Annotated[str, typer.Option(help="Only entries with one of these labels.")]
    kinds: Annotated[str, typer.Option(help="Some of new, changed, removed. Default: all three.")]
    even_if_empty: Annotated[bool, typer.Option(help="Go out with nothing new too, with the line on health.")]


@app.command()
@options.grouped
def add(
    name: str,
    to: Annotated[str, typer.Option(help=TARGET_HELP)],
    *,
    typed: DigestOptions,
    timing: options.Timing,
    db: options.Database = None,
) -> None:
    """Add a digest. It goes out after each run, unless it has an interval or a cron expression of its own.

    Example: webclassify digest add 补贴日报 --to digests/补贴.xlsx --keywords 补贴,资助 --cron "0 9 * * *"
    """
    from webclassify.actions.running.digests import create_digest
    from webclassify.entities import Digest

    with open_database(db, create=True) as database:
        _print(database, [create_digest(database, _edit(database, typed, timing)(Digest(name, to)))])


@app.command()
@options.grouped
def edit(
    name: str,
    to: Annotated[str | None, typer.Option(help=TARGET_HELP)] = None,
    without: Annotated[list[str] | None, typer.Option(help="A task or further source, to cover no more.")] = None,
    *,
    typed: DigestOptions,
    timing: options.Timing,
    db: options.Database = None,
) -> None:
    """Change what is given; what has not been delivered yet is kept. An empty value clears: --keywords ""

    Example: webclassify digest edit 补贴日报 --keywords 补贴,奖励
    """
    from webclassify.actions.running.digests import edit_digest

    given = {**typed} if to is None else {**typed, "target": to}
    with open_database(db) as database:
        change, drop = _edit(database, given, timing), _dropping(database, without or ())
        _print(database, [edit_digest(database, name, lambda old: change(drop(old)))])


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
    from webclassify.actions.running.delivery.mail import as_text
    from webclassify.actions.running.delivery.sending import preview_digest
    from webclassify.actions.running.delivery.wording import Wording

    with open_database(db) as database:
        report = preview_digest(database, name)
    say = Wording(report)
    if for_a_person():
        print(*map(as_plain_text, as_text(report.for_a_reader()).splitlines()), sep="\n")
    else:
        print_rows((entry.fields for entry in report.entries), [])
        tell(*(f"[{say.mark(trouble)}] {trouble.source}: {say.note(trouble)}" for trouble in report.troubles))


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


def _dropping(database: Any, names: Iterable[str]) -> Callable[["Digest"], "Digest"]:
    from webclassify.actions.running.tasks import list_tasks
    from webclassify.watch.sources import find_sources

    known = {task.name: task.id for task in list_tasks(database)}
    tasks = {name: known[name] for name in names if name in known}
    sources = {name: find_sources(database, [name])[0].id for name in names if name not in known}

    def drop(digest: "Digest") -> "Digest":
        for named, covered in ((tasks, digest.task_ids), (sources, digest.source_ids)):
            if others := [name for name, number in named.items() if number not in covered]:
                raise UserError(
                    f"{others[0]} is no task or further source of the digest. For a task's source, edit the task."
                )
        task_ids = sorted({*digest.task_ids} - {*tasks.values()})
        return replace(digest, task_ids=task_ids, source_ids=sorted({*digest.source_ids} - {*sources.values()}))

    return drop


def _edit(database: Any, typed: Mapping[str, Any], timing: options.Timing) -> Callable[["Digest"], "Digest"]:
    from webclassify.actions.results.subjects import get_subject
    from webclassify.actions.running.tasks import get_task
    from webclassify.crawling.arguments import between_commas
    from webclassify.schedules import Schedule
    from webclassify.watch.sources import find_sources

    given: dict[str, Any] = {name: between_commas(text) if name in _LISTS else text for name, text in typed.items()}
    task_ids = [get_task(database, name).id for name in given.pop("task", ())]
    source_ids = [source.id for source in find_sources(database, given.pop("source", ()))]
    if (subject := given.pop("subject", None)) is not None:
        given["subject_id"] = get_subject(database, subject).id if subject else None
    if "smtp" in given:
        given["secret"] = given.pop("smtp")

    def edit(digest: "Digest") -> "Digest":
        schedule = (digest.schedule or Schedule.parse(timezone=timing.get("timezone", digest.timezone))).edited(
            **timing
        )
        return replace(
            digest,
            task_ids=sorted({*digest.task_ids, *task_ids}),
            source_ids=sorted({*digest.source_ids, *source_ids}),
            schedule=schedule if schedule.every or schedule.cron else None,
            timezone=schedule.timezone if "timezone" in timing else digest.timezone,
            **given,
        )

    return edit


def _print(database: Any, digests: Iterable["Digest"]) -> None:
    from webclassify.actions.results.subjects import list_subjects
    from webclassify.actions.running.digests import further_sources, shown_target
    from webclassify.actions.running.tasks import list_tasks

    tasks = {task.id: task.name for task in list_tasks(database)}
    subjects: dict[int | None, str] = {subject.id: subject.name for subject in list_subjects(database)}
    rows: list[dict[str, Any]] = [
        {name: getattr(digest, name) for name in ("name", "format", "keywords", "labels", "kinds")}
        | {"problem": digest.locked or digest.problem, "set_aside": digest.set_aside}
        | {"further_sources": [source.name or source.url for source in further_sources(database, digest)]}
        | {"task": ", ".join(filter(None, map(tasks.get, digest.task_ids))) or None, "to": shown_target(digest)}
        | {"subject": subjects.get(digest.subject_id), "language": digest.language}
        | {"schedule": str(digest.schedule or "after each run")}
        | {"delivered_at": shown(digest.delivered_at), "due_at": shown(digest.due_at)}
        for digest in digests
    ]
    print_rows(rows, ["name", "task", "subject", "format", "to", "schedule", "delivered_at", "problem"])
    for row in rows if for_a_person() else ():
        tell(*(f"{row['name']} also covers {source}" for source in row["further_sources"]))
        tell(*(f"{row['name']} set aside: {' '.join(item.values())}" for item in row["set_aside"]))
