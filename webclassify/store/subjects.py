"""Keep subjects, and find the pages that are on one."""

from dataclasses import asdict

import numpy as np
import sqlalchemy as sa

from webclassify.entities import Subject
from webclassify.errors import UserError
from webclassify.names import alternatives, checked_name
from webclassify.store.crawls import is_made_up
from webclassify.store.database import Database
from webclassify.store.facts import FactFilters
from webclassify.store.search_index import Searcher
from webclassify.store.selection import LABEL, ids_where
from webclassify.store.tables.crawling import crawls
from webclassify.store.tables.documents import documents
from webclassify.store.tables.subjects import subjects
from webclassify.text.symbols import Positions


def select_subjects(connection: sa.Connection, **equal: object) -> list[Subject]:
    query = subjects.select().where(*(subjects.c[name] == value for name, value in equal.items()))
    return [Subject(**row) for row in connection.execute(query.order_by(subjects.c.id)).mappings()]


def find_subject(connection: sa.Connection, name: str) -> Subject:
    if not (found := select_subjects(connection, name=checked_name(name, "subject"))):
        hint = alternatives(name, [subject.name for subject in select_subjects(connection)])
        raise UserError(f"There is no subject named {name!r}. {hint}")
    return found[0]


def open_subject(db: str | None, name: str) -> Subject:
    with Database.open(db) as database, database.read() as connection:
        return find_subject(connection, name)


def save_subject(connection: sa.Connection, subject: Subject) -> Subject:
    values = {name: value for name, value in asdict(subject).items() if name != "id"}
    statement = subjects.update().where(subjects.c.id == subject.id) if subject.id else subjects.insert()
    connection.execute(statement.values(values))
    return select_subjects(connection, name=subject.name)[0]


def crawls_on(connection: sa.Connection, name: str) -> dict[int, tuple[str, dict[str, str]]]:
    """The names and arguments of the crawls that this subject steers, by their ids."""
    found = connection.execute(sa.select(*crawls.c["id", "name", "arguments"]).where(crawls.c.spider == "topic"))
    return {row.id: (row.name, row.arguments) for row in found if row.arguments.get("subject") == name}


def rename_in_crawls(connection: sa.Connection, old: str, new: str) -> None:
    """A made-up name ends with the subject's, and is what the next run finds its queue by. A given name stays."""
    taken = set(connection.scalars(sa.select(crawls.c.name)))
    for crawl_id, (name, arguments) in crawls_on(connection, old).items():
        renamed = name.removesuffix(old) + new
        if is_made_up(name, "topic") and name.endswith(f"-{old}") and renamed not in taken:
            name = renamed
        this = crawls.update().where(crawls.c.id == crawl_id)
        connection.execute(this.values(name=name, arguments=arguments | {"subject": new}))


def delete_subject(connection: sa.Connection, subject_id: int) -> None:
    connection.execute(subjects.delete().where(subjects.c.id == subject_id))


def pages_on(connection: sa.Connection, subject: Subject, facts: FactFilters | None, searcher: Searcher) -> Positions:
    """``facts`` are the subject's conditions as they stand today."""
    ids = searcher.matching(subject.query)
    conditions: list[sa.ColumnElement[bool]] = [LABEL.in_(subject.labels)] if subject.labels else []
    conditions += [(documents.c.id + 0).in_(facts.page_ids())] if facts else []
    return ids[np.isin(ids, ids_where(connection, sa.and_(*conditions)))] if conditions else ids
