"""``webclassify brief``: from home pages and a subject to a message each morning."""

from dataclasses import replace
from typing import Annotated, Any

import typer

from webclassify.cli import options
from webclassify.cli.column import Render
from webclassify.cli.digests import TARGET_HELP, Delivery
from webclassify.cli.discovery import Delay, Homes, read_homes, survey_sites
from webclassify.cli.jobs import report
from webclassify.cli.output import shown, skipping, tell
from webclassify.cli.subjects import edited
from webclassify.errors import UserError
from webclassify.opening import open_database

app = typer.Typer()


@app.command()
@options.grouped
def brief(
    name: str,
    homes: Homes,
    to: Annotated[str | None, typer.Option(help=TARGET_HELP)] = None,
    at: Annotated[
        str | None, typer.Option(help="When it goes out; checks start an hour before. Default: 08:00.")
    ] = None,
    timezone: Annotated[str | None, typer.Option(help="Such as Asia/Shanghai. Default: this machine's.")] = None,
    every_column: Annotated[bool, typer.Option("--all", help="Watch every column that is found.")] = False,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the end of the first check.")] = False,
    delay: Delay = None,
    render: Render = False,
    *,
    parts: options.SubjectParts,
    facts: options.FactConditions,
    delivery: Delivery,
    db: options.Database = None,
) -> None:
    """Find the columns of some sites, watch them, and send a daily brief on a subject.

    It makes a subject, a task and a digest of this name. Run it again to add sites or to change what you give.

    Example: webclassify brief 医疗器械 sites.xlsx --words "医疗设备, 医用耗材 -物业" --to briefs/医疗器械.xlsx
    """
    from webclassify.actions.results.subjects import save_subject
    from webclassify.actions.running import briefs, column_tasks, digests, home_pages, jobs, tasks
    from webclassify.text.query import words_of
    from webclassify.watch.discovery.choice import any_word, suited

    sites = home_pages.with_options(read_homes(homes), "", render=render)
    given: dict[str, Any] = {"secret" if option == "smtp" else option: value for option, value in delivery.items()}
    given |= {"target": to} if to else {}
    with open_database(db, create=True) as database, skipping() as skipped:
        if not (old := briefs.digest_named(database, name)).id:
            digests.checked_digest(replace(old, **given))
        elif timezone and not at:
            raise UserError("Give --at with --timezone.")
        checks, sends = briefs.daily_times(at or "08:00", timezone or (old.schedule.timezone if old.schedule else None))
        subject = edited(database, briefs.subject_named(database, name), parts, facts)
        subject = save_subject(database, subject) if subject.id or any({**parts, **facts}.values()) else subject
        task = home_pages.task_for(database, name, checks)
        given |= {"schedule": sends} if at or not old.id else {}
        digest = briefs.set_up_brief(database, task, subject if subject.id else None, **given)
        if at:
            tasks.edit_task(database, task.name, lambda one: replace(one, schedule=checks))
        words = words_of(subject.query)
        # Any column of notices may carry the subject tomorrow, and the brief leaves the rest out.
        survey_sites(
            [replace(home, words=words) for home in sites],
            lambda columns: suited(columns, any_word(words)) | suited(columns, None),
            skipped,
            adopting=(database, task),
            every_column=every_column,
            delay=delay,
        )
        if not tasks.get_task(database, task.name).sources:
            raise UserError(f"No column is watched yet. Try --all, or: webclassify source add URL --task {task.name}")
        if has_started := column_tasks.start_task(database, task):
            tell(f"A check has started. The next brief is due at {shown(digest.due_at)}.")
        else:
            tell(f"No check has started, as the columns of the group {task.name!r} that wait for one are paused.")
        tell("Leave `webclassify scheduler` or `webclassify serve` running.")
        if wait and has_started:
            report(database, jobs.wait_for_job(database, jobs.list_jobs(database, task_id=task.id, limit=1)[0].id))
