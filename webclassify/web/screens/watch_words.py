"""What the Watch screens say of a schedule, in both languages, and how their forms name one."""

import re

from flask import Blueprint, request

from webclassify.actions.running.column_tasks import collect_tasks
from webclassify.entities import Task
from webclassify.errors import UserError
from webclassify.schedules import Schedule, time_of_day
from webclassify.web.language import _, time_zone
from webclassify.web.screens import database

blueprint = Blueprint("watch_words", __name__)

_WEEKDAYS = {"daily": "*", "weekdays": "1-5", "weekly": "1"}


@blueprint.app_template_filter("watch_schedule")
def describe(schedule: Schedule) -> str:
    if every := re.fullmatch(r"(\d+)([mhdw])", schedule.every or ""):
        units = {"m": _("Every {} min"), "h": _("Every {} h"), "d": _("Every {} d"), "w": _("Every {} w")}
        ones = {"1m": _("Every minute"), "1h": _("Every hour"), "1d": _("Every day"), "1w": _("Every week")}
        return ones.get(every[0]) or units[every[2]].format(every[1])
    if cron := re.fullmatch(r"(\d+) (\d+) \* \* (\*|1-5|1)", schedule.cron or ""):
        days = {"*": _("Daily"), "1-5": _("Weekdays"), "1": _("Mondays")}[cron[3]]
        elsewhere = f" ({schedule.timezone})" * (schedule.zone != time_zone())
        return f"{days} {int(cron[2]):02}:{int(cron[1]):02}{elsewhere}"
    return str(schedule) if schedule.every or schedule.cron or schedule.start else _("On request")


def sent_schedule() -> Schedule:
    """From the form's ``schedule`` and ``time``."""
    choice = request.form.get("schedule", "")
    if choice in ("1h", "6h", "manual"):
        return Schedule.parse(every=None if choice == "manual" else choice)
    if choice not in _WEEKDAYS:
        raise UserError(_("Choose how often, and a time such as 08:00."))
    hour, minute = time_of_day(request.form.get("time", ""))
    return Schedule.parse(cron=f"{minute} {hour} * * {_WEEKDAYS[choice]}", timezone=time_zone().key)


def sent_plan() -> Schedule | Task | None:
    """A schedule of its own, a task to join, or None to leave things as they are."""
    choice = request.form.get("schedule")
    joined = next((task for task in collect_tasks(database()) if choice == f"task-{task.id}"), None)
    return None if choice == "keep" else joined or sent_schedule()
