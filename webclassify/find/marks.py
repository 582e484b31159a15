"""Teach a topic crawl: a person marks pages that it has judged as on the topic or off it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from webclassify.errors import UserError
from webclassify.find import judged_pages, rejudging
from webclassify.find.focus.lesson import Lesson
from webclassify.find.harvest import topic_runs
from webclassify.page.urls import url_key
from webclassify.store.database import Database
from webclassify.store.tables.marks import Standing

MAX_MARKS = 300
_CANDIDATES = 100  # beside those that are asked for, as marks have changed their order

Shown = dict[str, Any]  # url, title, excerpt, standing and mark


@dataclass(frozen=True)
class Review:
    """``kept`` and ``discarded`` are unmarked, and begin with those that the crawl is least sure of."""

    crawl: str
    kept: list[Shown]
    discarded: list[Shown]
    set_aside: list[Shown]
    marked: list[Shown]  # all, the latest first
    set_aside_count: int
    returning: int  # they wait to be fetched again
    not_returned: int  # they were asked for again, in vain
    is_judging: bool  # the latest marks have not reached all pages yet


def review(database: Database, crawl: str | None = None, count: int = 5) -> Review:
    """Of the crawl of this name, or else of the latest, with up to ``count`` pages of each kind."""
    run = topic_runs(database, crawl)[0]
    with database.read() as connection:
        lesson, _, is_applied = judged_pages.load_lesson(connection, run.crawl_id)
        marked = judged_pages.marked_pages(connection, run.crawl_id)
        most = count + len(marked) + _CANDIDATES * bool(marked)
        near = {kind: judged_pages.near_the_borderline(connection, run.crawl_id, kind, most) for kind in Standing}
        set_aside = judged_pages.count_set_aside(connection, run.crawl_id)
        returning = judged_pages.count_returning(connection, run.crawl_id)

    def doubtful(*standings: Standing) -> list[Shown]:
        pages = [page for standing in standings for page in near[standing]]
        return _shown(sorted(pages, key=lambda page: (abs(lesson.odds(page.odds, page.terms)), page.key))[:count])

    kept, discarded = doubtful(Standing.KEPT, Standing.RETURNING), doubtful(Standing.DISCARDED, Standing.SET_ASIDE)
    aside = doubtful(Standing.SET_ASIDE)
    return Review(run.name, kept, discarded, aside, _shown(marked), set_aside, *returning, not is_applied)


def judgements(database: Database, url: str) -> dict[str, Shown]:
    """How the page stands in each crawl that has judged it, by the crawl's name."""
    with database.read() as connection:
        pages = judged_pages.judgements_of(connection, url_key(url))
    return {page.crawl: shown for page, shown in zip(pages, _shown(pages), strict=True)}


def mark_pages(database: Database, crawl: str | None, marks: Mapping[str, bool | None]) -> Counter[str]:
    """Mark each URL as on the topic or off it, or with None undo its mark: all of them, or none.

    These pages obey at once, and running workers with their next page. Call ``judge_again`` for the pages that the
    crawl has seen. Both count the pages by where they went.
    """
    run = topic_runs(database, crawl)[0]
    if len(marks) > MAX_MARKS:
        raise _too_many()
    with database.write(lock=run.crawl_id) as connection:
        keys = {_key_of(connection, run, url): on_topic for url, on_topic in marks.items()}
        for key, on_topic in keys.items():
            judged_pages.set_mark(connection, run.crawl_id, key, on_topic)
        if len(examples := judged_pages.examples(connection, run.crawl_id)) > MAX_MARKS:
            raise _too_many()
        judged_pages.save_lesson(connection, run.crawl_id, lesson := Lesson.of(examples))
        return _named(rejudging.judge_again(connection, run.crawl_id, lesson, keys, always=True))


def judge_again(database: Database, crawl: str | None) -> Counter[str]:
    return _named(rejudging.judge_all_again(database, topic_runs(database, crawl)[0].crawl_id))


def _key_of(connection: sa.Connection, run: Any, url: str) -> int:
    if not judged_pages.pages_with_keys(connection, run.crawl_id, [key := url_key(url.strip())]):
        raise UserError(
            f"The crawl {run.name!r} has no record of judging {url}. "
            "Only articles can be marked, within its dates, and not those that an earlier release fetched."
        )
    return key


def _too_many() -> UserError:
    return UserError(f"A crawl can have {MAX_MARKS} marks. With so many examples, train a model instead.")


def _shown(pages: Sequence[judged_pages.Page]) -> list[Shown]:
    return [
        {"url": page.url, "title": page.title, "excerpt": page.excerpt, "standing": _name(Standing(page.standing))}
        | {"mark": None if page.mark is None else "on" if page.mark else "off"}
        for page in pages
    ]


def _named(moved: Counter[Standing]) -> Counter[str]:
    return Counter({_name(standing): pages for standing, pages in moved.items()})


def _name(standing: Standing) -> str:
    return standing.name.lower().replace("_", " ")
