"""Keep private networks closed to those who can reach the web UI, but not the machine that it runs on.

A closed process writes that into the jobs, tasks and digests that it makes, so it holds whoever runs them later.
"""

import os
from collections.abc import Mapping
from dataclasses import replace

from webclassify.entities import Task
from webclassify.errors import UserError
from webclassify.store.harmless import is_harmless_setting

TRUST_SEEDS = "WEBCLASSIFY_TRUST_SEEDS"


def close_private_networks() -> None:
    """For the rest of this process's life, unless the operator has set the variable."""
    from webclassify import settings  # it imports Scrapy, which listing tasks does not need

    os.environ.setdefault(TRUST_SEEDS, "0")
    settings.WEBCLASSIFY_TRUST_SEEDS = not is_closed()


def is_closed() -> bool:
    return not _is_yes(os.environ.get(TRUST_SEEDS, "1"))


def confined_settings(settings: Mapping[str, str]) -> dict[str, str]:
    """A task's or job's own setting, which no form can give, comes first."""
    return ({TRUST_SEEDS: "0"} if is_closed() else {}) | dict(settings)


def for_other_seeds(settings: Mapping[str, str]) -> dict[str, str]:
    """Leave to reach private networks was given for a crawl's own seeds, and so was what may be a secret."""
    harmless = {name: text for name, text in settings.items() if is_harmless_setting(name)}
    return {name: text for name, text in harmless.items() if not (name == TRUST_SEEDS and _is_yes(text))}


def confined_task(task: Task, before: Task | None) -> Task:
    """The task as it is to be saved. Any of its sources is a seed, and would open its network."""
    if before and not set(task.sources) - set(before.sources):
        return task
    opened = all(_is_yes(one.settings.get(TRUST_SEEDS, "")) for one in (task, before)) if before else False
    if opened and is_closed():
        raise UserError(
            f"The task {task.name!r} may reach private networks, so no column can join it while {TRUST_SEEDS} is 0, "
            "as on a shared server. Give the column another schedule."
        )
    return replace(task, settings=confined_settings(task.settings))


def _is_yes(text: str) -> bool:
    return text.lower() in ("1", "true")
