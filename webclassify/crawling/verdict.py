"""What a run came to. The closing lines, the exit status, the jobs and the digests all tell this one verdict."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from webclassify.crawling.progress import Progress
from webclassify.entities import Verdict
from webclassify.errors import Cause

_REFUSALS = ("HTTP 401", "HTTP 403", "HTTP 412", Cause.GATE, Cause.EMPTY_SHELL)


class Finding(NamedTuple):
    """Something that a run has left undone. If it is ``fatal``, the run was good for nothing."""

    text: str
    is_fatal: bool = False


def judge_run(
    progress: Progress, findings: Sequence[Finding], *, has_untried_seed: bool, dead_links: int
) -> tuple[Verdict, str | None]:
    """With what is owed and why, unless the run is complete. ``findings`` and ``dead_links`` are the spider's."""
    if progress.failures and not progress.fetched and not has_untried_seed:
        return Verdict.FAILED, f"No seed could be read: {counts(progress.failures)}."
    texts = [finding.text for finding in findings]
    if progress.owed:
        texts.append(f"The next run asks again for {sum(progress.owed.values())} URLs: {counts(progress.owed)}.")
    elif sum(progress.failures.values()) - progress.failures.get(Cause.DENIED, 0) - dead_links > progress.fetched:
        texts.append(f"Most URLs could not be fetched: {counts(progress.failures)}.")
    elif sum(count for cause, count in progress.failures.items() if is_refusal(cause)) > progress.articles:
        texts.append(f"Most articles could not be fetched: {counts(progress.failures)}.")
    if progress.queued and (progress.budget is None or progress.requests < progress.budget):
        texts.append(f"{progress.queued} links wait for hosts that are down or ask for a pause.")
    if not texts:
        return Verdict.COMPLETE, None
    return Verdict.FAILED if any(finding.is_fatal for finding in findings) else Verdict.PARTIAL, " ".join(texts)


def is_refusal(cause: str) -> bool:
    """The page is there, but is not shown to this visitor. A browser or a cookie may get it."""
    return cause in _REFUSALS


def counts(by_name: dict[Any, int]) -> str:
    return ", ".join(f"{name or 'unknown'} ({count})" for name, count in by_name.items()) or "none"
