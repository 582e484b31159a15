"""The pages of a site that are built alike, as they were learned."""

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from webclassify.learn.columns import Column, columns_of


class Family(NamedTuple):
    """``name`` is also its template's, in ``records``. Without a template it has no ``fields``."""

    number: int
    name: str
    pages: int
    records: int
    fields: list[str]
    example: str
    run_id: int
    choices: Sequence[Column] = ()

    @property
    def columns(self) -> list[Column]:
        return columns_of(self.fields, self.choices)

    @property
    def stamp(self) -> str:
        """Another, if learning again has put other pages or fields under this number."""
        return str(crc32(repr((self.name, self.example, self.fields)).encode()))

    @property
    def shown(self) -> dict[str, str]:
        """The name of each field that is not hidden."""
        return {column.field: column.name for column in self.columns if column.is_shown}
