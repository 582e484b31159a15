"""What goes wrong with a template."""

from collections.abc import Sequence

from webclassify.errors import UserError

Values = dict[str, list[str]]


class TemplateError(UserError):
    """A template cannot be read or made. The message names the place."""


class TemplateMismatchError(UserError):
    """A page does not fit. ``failed`` names the fields that it lacks, and ``found`` holds the others' values."""

    def __init__(self, message: str, failed: Sequence[str] = (), found: Values | None = None) -> None:
        super().__init__(message)
        self.failed = list(failed)
        self.found = found or {}
