"""Keep and load the facts of pages."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any

import sqlalchemy as sa

from webclassify.facts import NAMES, Fact, Facts, File, Number, with_files
from webclassify.facts.deadlines import due_at
from webclassify.facts.reader import MAX_CHARACTERS
from webclassify.facts.stories import project_stem
from webclassify.page import Page
from webclassify.store.tables.attachments import kept_files, page_files
from webclassify.store.tables.documents import documents
from webclassify.store.tables.facts import page_facts, page_numbers

FILE_TEXT = sa.func.substr(kept_files.c.text, 1, MAX_CHARACTERS)

_IDS: sa.BindParameter[Any] = sa.bindparam("ids", expanding=True)
_FILES = (
    sa.select(page_files.c.document_id, page_files.c.name, FILE_TEXT)
    .join_from(page_files, kept_files)
    .where(page_files.c.document_id.in_(_IDS), page_files.c.replaced_at.is_(None))
    .order_by(page_files.c.id)
)
_DELETES = [table.delete().where(table.c.document_id.in_(_IDS)) for table in (page_facts, page_numbers)]
_INSERT_FACTS, _INSERT_NUMBERS = page_facts.insert(), page_numbers.insert()


@dataclass(frozen=True, kw_only=True)
class FactFilters:
    """Pages whose facts meet every condition given. A name may be a part of one, and a bound counts as met."""

    kind: str | None = None
    issuer: str | None = None
    purchaser: str | None = None
    winner: str | None = None
    budget_over: float | None = None
    budget_under: float | None = None
    deadline_after: str | None = None
    deadline_before: str | None = None

    def page_ids(self) -> sa.Select[int]:
        column, day = page_facts.c, sa.func.substr(page_facts.c.deadline, 1, 10)
        tests: dict[str, Callable[[Any], sa.ColumnElement[bool]]] = {
            "kind": lambda kind: column.kind == kind,
            "issuer": lambda part: column.issuer.icontains(part, autoescape=True),
            "purchaser": lambda part: column.purchaser.icontains(part, autoescape=True),
            "winner": lambda part: column.winner.icontains(part, autoescape=True),
            "budget_over": lambda yuan: column.budget >= yuan,
            "budget_under": lambda yuan: column.budget <= yuan,
            "deadline_after": lambda first: day >= first,
            "deadline_before": lambda last: day <= last,
        }
        given = (tests[name](value) for name, value in asdict(self).items() if value is not None)
        return sa.select(column.document_id).where(*given)


def keep_facts(connection: sa.Connection, read: Mapping[int, tuple[Page, Facts]]) -> None:
    """Store what was read from these pages, by id, completed from the attachments that they have now."""
    if not read:
        return
    files: dict[int, list[File]] = defaultdict(list)
    for document_id, name, text in connection.execute(_FILES, {"ids": list(read)}):
        files[document_id].append(File(name, text))
    whole = {document_id: with_files(facts, page, files[document_id]) for document_id, (page, facts) in read.items()}
    for delete in _DELETES:
        connection.execute(delete, {"ids": list(read)})
    connection.execute(_INSERT_FACTS, [_row(document_id, facts) for document_id, facts in whole.items()])
    numbers = [
        number._asdict() | {"document_id": document_id, "stem": project_stem(number)}
        for document_id, facts in whole.items()
        for number in facts.numbers
    ]
    if numbers:
        connection.execute(_INSERT_NUMBERS, numbers)


def read_files_again(connection: sa.Connection, document_id: int) -> None:
    """Call this when the text of one of the page's files has changed."""
    if facts := load_facts(connection, [document_id]).get(document_id):
        query = sa.select(*documents.c["title", "text", "published_at"]).where(documents.c.id == document_id)
        keep_facts(connection, {document_id: (Page(**connection.execute(query).one()._asdict()), facts)})


def load_facts(connection: sa.Connection, ids: Sequence[int]) -> dict[int, Facts]:
    """By page id. A page that an earlier release stored has none until it is reprocessed."""
    loaded = {}
    for row in connection.execute(page_facts.select().where(page_facts.c.document_id.in_(ids))).mappings():
        values = {**row, "issued_on": row["issued_on"] and row["issued_on"].isoformat()}
        found = {name: Fact(values[name], **source) for name, source in row["passages"].items()}
        loaded[row["document_id"]] = Facts(row["kind"], found)
    numbers = sa.select(page_numbers.c.document_id, *page_numbers.c[Number._fields]).order_by(page_numbers.c.id)
    for document_id, *number in connection.execute(numbers.where(page_numbers.c.document_id.in_(list(loaded)))):
        loaded[document_id].numbers.append(Number(*number))
    return loaded


def count_unread(connection: sa.Connection) -> int:
    """The pages that have not been read for facts."""
    pages, read = (connection.scalar(sa.select(sa.func.count()).select_from(one)) for one in (documents, page_facts))
    return (pages or 0) - (read or 0)


def _row(document_id: int, facts: Facts) -> dict[str, Any]:
    row = dict.fromkeys(NAMES) | facts.values
    return row | {
        "document_id": document_id,
        "issued_on": row["issued_on"] and date.fromisoformat(row["issued_on"]),
        "due_at": row["deadline"] and due_at(row["deadline"]),
        "passages": facts.passages,
    }
