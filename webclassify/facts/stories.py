"""Which notices are of one project, and what a later one changes."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from webclassify.facts.model import Facts, Number

TOLD = ("deadline", "budget", "winner", "award")

_SUFFIX = re.compile(r"(.{8,}?)(?:-[A-Z]?\d{1,2}|-[A-Z]|\(\d\))")
_DISTINCTIVE = 12  # letters and digits: a shorter number, such as 2024-001, is used by many buyers
_LOT = re.compile(
    r"第?([\d一二三四五六七八九十A-Z]{1,2})(?:标段|标包|包(?!装))|(?:标段|标包|标项|包)([\d一二三四五六七八九十A-Z]{1,2})"
)
_LOT_DIGITS = str.maketrans("一二三四五六七八九", "123456789")
_SECOND_CALL = re.compile("[二三四2-4]次|重新|重招|再次")


class Change(NamedTuple):
    name: str
    before: Any
    after: Any

    def told(self) -> str:
        """In as few words as tell the two values apart.

        >>> Change("deadline", "2024-03-27T09:30", "2024-04-27T09:30").told()
        'deadline: 03-27 → 04-27'
        """
        pair = self.before, self.after
        before, after = _short_moments(*pair) if self.name == "deadline" else (shown(self.name, one) for one in pair)
        return f"{self.name}: {before} → {after}"


class Notice(NamedTuple):
    title: str
    site: str
    facts: Facts


def shown(name: str, value: Any) -> str:
    """A fact's value for a person."""
    if name in ("budget", "award"):
        return f"¥{value:,.2f}".removesuffix(".00")
    return str(value).replace("T", " ") if name == "deadline" else str(value)


def changes_between(before: Facts, after: Facts) -> list[Change]:
    """Of two versions of a notice. A fact that only one of them states has not changed."""
    pairs = ((name, before.values.get(name), after.values.get(name)) for name in TOLD)
    return [Change(*pair) for pair in pairs if differ(*pair)]


def project_stem(number: Number) -> str | None:
    """A second call is often numbered as the first with -1 after it. So are lots, and some unrelated projects."""
    found = _SUFFIX.fullmatch(number.key) if number.role == "project" else None
    return found[1] if found else None


def is_same_project(key: str, one: Notice, other: Notice) -> bool:
    """For two notices that share this project number."""
    if sum(char.isascii() and char.isalnum() for char in key) >= _DISTINCTIVE:
        return True
    first, second = (notice.facts.values.get("purchaser") for notice in (one, other))
    return (first in second or second in first) if first and second else one.site == other.site


def changes_along(notices: Sequence[Notice]) -> Iterator[list[Change]]:
    """For each of a project's notices, oldest first, what it changes of what was last said about its lot."""
    for place, notice in enumerate(notices):
        earlier = [other.facts.values for other in reversed(notices[:place]) if _is_amended_by(other, notice)]
        changes = []
        for name in ("deadline", "budget") if notice.facts.kind == "tender" else TOLD:
            if fact := notice.facts.found.get(name):
                before = fact.was or next((values[name] for values in earlier if name in values), None)
                changes += [Change(name, before, fact.value)] if differ(name, before, fact.value) else []
        yield changes


def _is_amended_by(earlier: Notice, later: Notice) -> bool:
    """An award changes nothing: it may be of another lot, and its budget that of the lot."""
    is_second_call = bool(_SECOND_CALL.search(later.title))
    numbers = [{number.key for number in one.facts.numbers if number.role == "project"} for one in (earlier, later)]
    lots = [
        {"".join(lot).translate(_LOT_DIGITS).lstrip("0") for lot in _LOT.findall(one.title)} for one in (earlier, later)
    ]
    if later.facts.kind not in ("tender", "correction") or lots[0] != lots[1]:
        return False
    return is_second_call or not numbers[0].isdisjoint(numbers[1])


def differ(name: str, before: Any, after: Any) -> bool:
    if before is None or after is None:
        return False
    return not (before.startswith(after) or after.startswith(before)) if name == "deadline" else bool(before != after)


def _short_moments(before: str, after: str) -> tuple[str, str]:
    start = 5 if before[:4] == after[:4] else 0
    end = 10 if before[10:] == after[10:] else None
    return before[start:end].replace("T", " "), after[start:end].replace("T", " ")
