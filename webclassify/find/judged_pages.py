"""The articles that a topic crawl has judged, the marks on them, and the lesson that is made of those."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from webclassify.find.focus.lesson import RULED_OUT, Example, Lesson
from webclassify.store.tables.base import now
from webclassify.store.tables.crawling import crawls, frontier
from webclassify.store.tables.marks import IS_MARKED, Standing, judged_pages, lessons

Page = sa.Row[*tuple[Any, ...]]

_OWN = judged_pages.c.crawl_id == sa.bindparam("crawl")
_AMONG = _OWN & judged_pages.c.key.in_(sa.bindparam("keys", expanding=True))
_KNOWN = sa.select(*judged_pages.c["key", "document_id", "standing"]).where(_AMONG)
_INSERT = judged_pages.insert()
_UPDATE = judged_pages.update().where(_OWN, judged_pages.c.key == sa.bindparam("page"))
_REVISION = sa.select(lessons.c.revision).where(lessons.c.crawl_id == sa.bindparam("crawl"))
_ITS_LINK = (frontier.c.crawl_id == judged_pages.c.crawl_id) & (frontier.c.key == judged_pages.c.link)


class SavedLesson(NamedTuple):
    lesson: Lesson = Lesson()
    revision: int = 0
    is_applied: bool = True  # to all the pages that the crawl had judged before


def save_pages(connection: sa.Connection, crawl_id: int, rows: Mapping[int, dict[str, Any]]) -> None:
    """By key. A page that is judged again keeps its mark, and its stored row.

    One that was set aside and is discarded again is still stored, and still this crawl's to delete.
    """
    known = {page.key: page for page in connection.execute(_KNOWN, {"crawl": crawl_id, "keys": list(rows)})}
    if new := [row | {"crawl_id": crawl_id, "key": key} for key, row in rows.items() if key not in known]:
        connection.execute(_INSERT, new)
    for key, before in known.items():
        row = rows[key] | {"document_id": rows[key]["document_id"] or before.document_id}
        if (before.standing, row["standing"]) == (Standing.SET_ASIDE, Standing.DISCARDED):
            row["standing"] = before.standing
        change(connection, crawl_id, key, **row)


def change(connection: sa.Connection, crawl_id: int, key: int, **values: Any) -> None:
    connection.execute(_UPDATE, values | {"crawl": crawl_id, "page": key})


def set_mark(connection: sa.Connection, crawl_id: int, key: int, on_topic: bool | None) -> None:
    change(connection, crawl_id, key, mark=on_topic, marked_at=None if on_topic is None else now())


def keep_all(connection: sa.Connection, crawl_id: int) -> None:
    """From now on, a page leaves only by its own mark."""
    is_kept = judged_pages.c.standing == Standing.KEPT.value
    connection.execute(judged_pages.update().where(_OWN, is_kept).values(ruling=True), {"crawl": crawl_id})


def pages_with_keys(connection: sa.Connection, crawl_id: int, keys: Collection[int]) -> Sequence[Page]:
    return connection.execute(judged_pages.select().where(_AMONG), {"crawl": crawl_id, "keys": list(keys)}).all()


def judgements_of(connection: sa.Connection, key: int) -> Sequence[Page]:
    """The page as each crawl has judged it, with that crawl's name as ``crawl``. The latest crawl comes first."""
    among = judged_pages.c.crawl_id.in_(
        connection.scalars(sa.select(crawls.c.id).where(crawls.c.spider == "topic")).all()
    )
    query = sa.select(judged_pages, crawls.c.name.label("crawl")).join_from(judged_pages, crawls)
    return connection.execute(query.where(among, judged_pages.c.key == key).order_by(crawls.c.id.desc())).all()


def pages_after(connection: sa.Connection, crawl_id: int, key: int | None, count: int) -> Sequence[Page]:
    """In the order of their keys."""
    query = sa.select(*judged_pages.c["key", "standing", "odds", "ruling", "terms"]).where(_OWN)
    query = query if key is None else query.where(judged_pages.c.key > key)
    return connection.execute(query.order_by(judged_pages.c.key).limit(count), {"crawl": crawl_id}).all()


def near_the_borderline(connection: sa.Connection, crawl_id: int, standing: Standing, count: int) -> list[Page]:
    """So many unmarked pages from each side of it, as it lay without marks."""
    odds = judged_pages.c.odds
    query = judged_pages.select().where(_OWN, judged_pages.c.standing == standing.value).limit(count)
    sides = query.where(odds > 0).order_by(odds), query.where(odds <= 0, odds > RULED_OUT).order_by(odds.desc())
    return [page for side in sides for page in connection.execute(side, {"crawl": crawl_id}) if page.mark is None]


def marked_pages(connection: sa.Connection, crawl_id: int) -> list[Page]:
    """The latest first."""
    query = sa.select(*(column for column in judged_pages.c if column.name != "terms")).where(_OWN, IS_MARKED)
    return sorted(connection.execute(query, {"crawl": crawl_id}), key=lambda page: page.marked_at, reverse=True)


def count_set_aside(connection: sa.Connection, crawl_id: int) -> int:
    query = sa.select(sa.func.count()).where(_OWN, judged_pages.c.standing == Standing.SET_ASIDE.value)
    return connection.execute(query, {"crawl": crawl_id}).scalar_one()


def count_returning(connection: sa.Connection, crawl_id: int) -> tuple[int, int]:
    """Those that wait to be fetched again, and those that were asked for in vain."""
    state = sa.select(frontier.c.state).where(_ITS_LINK).scalar_subquery()
    query = sa.select(state).select_from(judged_pages).where(_OWN, judged_pages.c.standing == Standing.RETURNING.value)
    states = connection.scalars(query, {"crawl": crawl_id}).all()
    waiting = sum(state in ("queued", "leased") for state in states)
    return waiting, len(states) - waiting


def examples(connection: sa.Connection, crawl_id: int) -> list[Example]:
    query = sa.select(*judged_pages.c["key", "mark", "odds", "terms"]).where(_OWN, IS_MARKED)
    return [Example(*row) for row in connection.execute(query, {"crawl": crawl_id})]


def revision_of(connection: sa.Connection, crawl_id: int) -> int:
    return connection.scalar(_REVISION, {"crawl": crawl_id}) or 0


def load_lesson(connection: sa.Connection, crawl_id: int) -> SavedLesson:
    if not (row := connection.execute(lessons.select().where(lessons.c.crawl_id == crawl_id)).first()):
        return SavedLesson()
    return SavedLesson(Lesson.restored(row.lesson), row.revision, row.applied == row.revision)


def save_lesson(connection: sa.Connection, crawl_id: int, lesson: Lesson) -> None:
    """Under the crawl's lock."""
    values = {"revision": revision_of(connection, crawl_id) + 1, "lesson": lesson.state()}
    if not connection.execute(lessons.update().where(lessons.c.crawl_id == crawl_id), values).rowcount:
        connection.execute(lessons.insert(), values | {"crawl_id": crawl_id, "applied": 0})


def note_applied(connection: sa.Connection, crawl_id: int) -> None:
    connection.execute(lessons.update().where(lessons.c.crawl_id == crawl_id).values(applied=lessons.c.revision))
