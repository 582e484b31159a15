"""Templates that are kept in the database under a name, where learning a site again does not touch them."""

from datetime import datetime
from typing import NamedTuple

from webclassify.errors import UserError
from webclassify.learn.queries import site_findings
from webclassify.page.urls import url_key
from webclassify.store import templates as store
from webclassify.store.database import Database
from webclassify.store.jobs import LOCK
from webclassify.store.sources import list_sources
from webclassify.templates import Template


class TemplateExistsError(UserError):
    """Another template is kept under this name."""


class KeptTemplate(NamedTuple):
    name: str
    saved_at: datetime
    fields: list[str]
    crawl: str | None  # with ``family``, where the page that it was kept from is now
    family: int | None
    used_by: list[str]  # watched columns


def keep_template(
    database: Database, name: str, template: Template, *, example: str | None = None, replace: bool = False
) -> None:
    """``example`` is the address of a page of the template's family."""
    name = name.strip()
    with database.write(LOCK) as connection:
        is_taken = name in (saved.name for saved in store.list_templates(connection))
        if is_taken and not replace and not is_same(store.load_template(connection, name), template):
            raise TemplateExistsError(f"Another template is named {name!r}. Choose another name, or add --replace.")
        store.save_template(connection, name, template, url_key(example) if example else None)


def is_same(one: Template, other: Template) -> bool:
    return one.model_copy(update={"name": other.name}) == other


def list_kept(database: Database) -> list[KeptTemplate]:
    with database.read() as connection:
        saved, sources = store.list_templates(connection), list_sources(connection)
        return [
            KeptTemplate(
                name,
                saved_at,
                _fields(store.load_template(connection, name)),
                *site_findings.find_page_family(connection, example_key),
                [source.name or source.url for source in sources if source.template == name],
            )
            for name, saved_at, example_key in saved
        ]


def open_kept(database: Database, name: str) -> Template:
    with database.read() as connection:
        return store.load_template(connection, name)


def remove_kept(database: Database, name: str) -> None:
    with database.write(LOCK) as connection:
        name = store.load_template(connection, name).name
        if users := [source.name or source.url for source in list_sources(connection) if source.template == name]:
            raise UserError(f"The template {name!r} cannot be removed while it reads the column {users[0]}.")
        store.delete_template(connection, name)


def _fields(template: Template) -> list[str]:
    return list(dict.fromkeys([*template.field_names, *(template.list.fields if template.list else ())]))
