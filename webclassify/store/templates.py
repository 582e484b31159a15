"""Templates kept in the database under a name."""

from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from webclassify.errors import UserError
from webclassify.names import MAX_NAME
from webclassify.store.database import upsert
from webclassify.store.tables.base import now
from webclassify.store.tables.records import named_templates
from webclassify.templates import Template, from_text, to_text
from webclassify.translation import NO_NAMES


class SavedTemplate(NamedTuple):
    name: str
    saved_at: datetime
    example_key: int | None


def save_template(connection: sa.Connection, name: str, template: Template, example_key: int | None = None) -> None:
    """Replace any template of this name. The stored template bears the name too."""
    name = name.strip()
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise UserError(f"A template's name is one line of 1 to {MAX_NAME} characters, not {name!r}.")
    values = {
        "text": to_text(template.model_copy(update={"name": name})),
        "saved_at": now(),
        "example_key": example_key,
    }
    insert = upsert(connection, named_templates).values(name=name, **values)
    connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_=values))


def load_template(connection: sa.Connection, name: str) -> Template:
    text = connection.scalar(sa.select(named_templates.c.text).where(named_templates.c.name == name.strip()))
    if text is None:
        known = ", ".join(saved.name for saved in list_templates(connection)) or NO_NAMES
        raise UserError(f"The database has no template named {name!r}. It has: {known}.")
    return from_text(text, source=f"The template {name!r}")


def delete_template(connection: sa.Connection, name: str) -> None:
    connection.execute(named_templates.delete().where(named_templates.c.name == name))


def list_templates(connection: sa.Connection) -> list[SavedTemplate]:
    query = sa.select(*named_templates.c[SavedTemplate._fields]).order_by(named_templates.c.name)
    return [SavedTemplate(*row) for row in connection.execute(query)]
