"""The names that people give to things, and type to choose them."""

from collections.abc import Sequence
from difflib import get_close_matches

from webclassify.errors import UserError
from webclassify.translation import NO_NAMES

MAX_NAME = 100
_MOST_LISTED = 20


class NameTakenError(UserError):
    def __init__(self, kind: str, name: str) -> None:
        super().__init__(f"There is already a {kind} named {name!r}. Edit it, or choose another name.")


def checked_name(name: str, kind: str) -> str:
    tidy = " ".join(name.split())
    if not (0 < len(tidy) <= MAX_NAME and tidy.isprintable()):
        refused = f", not {name[: 2 * MAX_NAME]!r}" if tidy else ""
        raise UserError(f"Give the {kind} a name of one line and at most {MAX_NAME} characters{refused}.")
    return tidy


def as_one_line(text: str) -> str:
    """For a name that is taken as it comes: with single spaces, and nothing that cannot be printed."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def alternatives(typed: str, known: Sequence[str]) -> str:
    """What to say after refusing a name: the nearest of those ``known``, and the first of them."""
    folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(typed.casefold(), folded, n=1, cutoff=0.5)
    guess = f"Did you mean {folded[nearest[0]]!r}? " if nearest else ""
    rest = f" and {len(known) - _MOST_LISTED:,} more" if len(known) > _MOST_LISTED else ""
    return f"{guess}Known: {', '.join(known[:_MOST_LISTED]) or NO_NAMES}{rest}."
