"""The names that people give to tasks and digests."""

from webclassify.errors import UserError

MAX_NAME = 100


def checked_name(name: str, kind: str) -> str:
    tidy = " ".join(name.split())
    if not (0 < len(tidy) <= MAX_NAME and tidy.isprintable()):
        raise UserError(f"A {kind}'s name is one line of 1 to {MAX_NAME} characters, not {name[: 2 * MAX_NAME]!r}.")
    return tidy
