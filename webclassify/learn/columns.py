"""A family's columns as the user has named and hidden them. Records keep every field under its induced name."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from webclassify.errors import UserError
from webclassify.names import MAX_NAME
from webclassify.templates.errors import Values
from webclassify.templates.naming import number_names

_RESERVED = "{}:!"  # in a pattern


class Column(NamedTuple):
    field: str
    name: str
    is_shown: bool = True


class ColumnError(UserError):
    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field


def columns_of(fields: Sequence[str], choices: Sequence[Column]) -> list[Column]:
    """A field that was learned later gives way to a column that the user has given its name."""
    chosen = {column.field: column for column in choices}
    columns = [chosen.get(field, Column(field, field)) for field in fields]
    ranked = sorted(columns, key=lambda column: (not column.is_shown, column.name == column.field))
    names = dict(zip(ranked, number_names([column.name for column in ranked]), strict=True))
    return [column._replace(name=names[column]) for column in columns]


def field_named(columns: Sequence[Column], name: str) -> str:
    """By the column's present name, or else by the field's own."""
    fields = {column.field: column.field for column in columns} | {column.name: column.field for column in columns}
    if name not in fields:
        raise UserError(f"There is no column {name!r}. There are: {', '.join(column.name for column in columns)}.")
    return fields[name]


def changed(columns: Sequence[Column], names: Mapping[str, str], shown: Collection[str]) -> list[Column]:
    """``names`` and ``shown`` go by field. An empty name is the field's own."""
    columns = [Column(field, names.get(field, name).strip() or field, field in shown) for field, name, _ in columns]
    if not any(column.is_shown for column in columns):
        raise ColumnError("At least one column must be shown.")
    taken = Counter(column.name for column in columns if column.is_shown)
    for field, name, is_shown in (column for column in columns if column.name != column.field):
        if len(name) > MAX_NAME or not name.isprintable() or set(name) & set(_RESERVED):
            raise ColumnError(f"A column's name is one line of up to {MAX_NAME} characters, without {_RESERVED}", field)
        if is_shown and taken[name] > 1:
            raise ColumnError(f"Two columns would be named {name!r}.", field)
    return columns


def carried_over(choices: Sequence[Column], pages: Sequence[tuple[Values, Values]]) -> list[Column]:
    """The choices for a template that was learned anew. ``pages`` are some records, as they were and as they are.

    A field is known again by its values, since ``field_2`` may have become ``field_3``; failing that, by its name.
    """
    moved: dict[str, Column] = {}
    stayed: dict[str, Column] = {}
    for column in choices:
        known = [(old[column.field], new) for old, new in pages if old.get(column.field)]
        agreeing = Counter(field for values, new in known for field in new if new[field] == values)
        field = max(agreeing, key=lambda one: (agreeing[one], one == column.field), default=column.field)
        if 2 * agreeing[field] > len(known):
            moved[field] = Column(field, field if column.name == column.field else column.name, column.is_shown)
        else:
            stayed[column.field] = column
    return list((stayed | moved).values())
