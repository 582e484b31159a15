"""From a site's stored pages to its tree, families, templates and records."""

import json
import random
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

import sqlalchemy as sa

from webclassify.entities import Verdict
from webclassify.errors import UserError
from webclassify.learn.columns import Column, carried_over
from webclassify.learn.family import Family
from webclassify.learn.queries.site_findings import Place, load_families, replace_findings
from webclassify.learn.queries.site_graph import Site, keep_only, list_sites, load_body, load_pages, save_page
from webclassify.learn.saved_pages import MAX_PAGES, Skipped, read_folder
from webclassify.learn.structure.clustering import cluster
from webclassify.learn.structure.naming import family_names
from webclassify.learn.structure.outline import outline_of
from webclassify.learn.structure.site_map import SiteMap
from webclassify.page.urls import host_of
from webclassify.progress import Track, untracked
from webclassify.store.crawls import crawl_name
from webclassify.store.database import Database
from webclassify.store.records import Record, read_records
from webclassify.store.runs import Run, name_for
from webclassify.templates import Template, TemplateError, TemplateMismatchError, apply, induce

INDUCED_FROM = 100  # pages of a family
_RECORDS_COMPARED = 50  # of a family, to know its columns again
_FROM_A_FOLDER = "saved pages"  # in place of a spider's name


@dataclass(frozen=True)
class StoredSite:
    """A site's link graph, and the way to each page's bytes, which stay in the database."""

    database: Database
    site: Site
    ids: list[int]
    map: SiteMap

    @classmethod
    def load(cls, database: Database, crawl: str | None) -> "StoredSite":
        site = find_site(database, crawl)
        with database.read() as connection:
            pages = load_pages(connection, site.crawl_id, MAX_PAGES)
        return cls(database, site, list(pages), SiteMap.of(list(pages.values())))

    def body(self, page: int) -> bytes:
        with self.database.read() as connection:
            return load_body(connection, self.ids[page])


def find_site(database: Database, crawl: str | None) -> Site:
    """The site of the named crawl, or else of the one that ran last."""
    with database.read() as connection:
        sites, name = list_sites(connection), crawl and crawl_name(connection, crawl)
    if not sites:
        raise UserError(f"{database.location} holds no site. Run: webclassify crawl site -a seeds=https://example.com/")
    if not (named := [site for site in sites if name in (None, site.crawl)]):
        raise UserError(f"No site was crawled as {crawl!r}. There are: {', '.join(site.crawl for site in sites)}.")
    return named[0]


class SiteState(NamedTuple):
    pages: int
    families: list[Family]
    is_behind: bool  # it has been fetched from since it was last learned


def load_state(connection: sa.Connection, crawl: str) -> SiteState:
    for site in list_sites(connection):
        if site.crawl == crawl:
            families = load_families(connection, site.crawl_id)
            is_whole = sum(family.pages for family in families) >= min(site.pages, MAX_PAGES)
            return SiteState(site.pages, families, not is_whole or families[0].run_id != site.run_id)
    return SiteState(0, [], False)


def store_folder(
    database: Database, folder: Path, url: str, crawl: str | None, skipped: Skipped, track: Track = untracked
) -> str:
    """Keep a saved site's pages as if a crawl had fetched them, and return that crawl's name."""
    name = name_for(database, crawl or folder.resolve().name, _FROM_A_FOLDER)
    pages = read_folder(folder, url, skipped, track)
    run = Run.join(database, name, _FROM_A_FOLDER, {}, None)
    urls = []
    for page, body in pages:
        urls.append(page.url)
        with run.transaction() as connection:
            save_page(connection, run.crawl_id, page, body)
    with run.transaction() as connection:
        run.leave(connection, Verdict.COMPLETE)
        if urls:
            keep_only(connection, run.crawl_id, urls)
    if not urls:
        raise UserError(f"No page in {folder} could be read.")
    return name


def learn_site(database: Database, crawl: str | None = None, track: Track = untracked) -> list[Family]:
    """Learn from the first ``MAX_PAGES`` pages. What was learned before is replaced, wholly or not at all."""
    stored = StoredSite.load(database, crawl)
    pages, run_id = stored.map.pages, stored.site.run_id
    outlines = (outline_of(stored.body(page)) for page in track(range(len(pages)), "Comparing pages"))
    numbers = cluster(list(outlines), stored.map.parents, [host_of(page.url) for page in pages])
    members = defaultdict(list)
    for page in sorted(range(len(pages)), key=numbers.__getitem__):
        members[numbers[page]].append(page)
    names = dict(
        zip(members, family_names([pages[page].url for page in each] for each in members.values()), strict=True)
    )
    templates = {
        number: template
        for number in track(list(members), "Inducing templates")
        if (template := _induce(stored, members[number], names[number]))
    }
    # Records wait in a file: they may not fit in memory, and a long transaction would hold up other crawls.
    with tempfile.TemporaryFile("w+", encoding="utf-8") as spool:
        misfits = _extract(stored, numbers, templates, spool, track)
        families = [
            Family(
                number,
                names[number],
                pages=len(each),
                records=sum(page not in misfits for page in each) if number in templates else 0,
                fields=list(templates[number].field_names) if number in templates else [],
                example=pages[each[0]].url,
                run_id=run_id,
            )
            for number, each in members.items()
        ]
        families = _with_choices(stored, numbers, templates, families)
        places = _places(stored, numbers, misfits)
        spool.seek(0)
        with database.write(lock=stored.site.crawl_id) as connection:
            records = (Record(*json.loads(line)) for line in spool)
            replace_findings(connection, stored.site.crawl_id, places, families, templates, records)
    return families


def _induce(stored: StoredSite, pages: Sequence[int], name: str) -> Template | None:
    """None if there is nothing to extract, as from a single page."""
    if len(pages) < 2:
        return None
    sample = random.Random(0).sample(pages, min(len(pages), INDUCED_FROM))
    try:
        template = induce(map(stored.body, sample), name=name)
    except TemplateError:
        return None
    return template if template.field_names else None


def _extract(
    stored: StoredSite, families: Sequence[int], templates: Mapping[int, Template], spool: IO[str], track: Track
) -> dict[int, str]:
    """Write a record for each page that fits its family's template, and return why the others do not."""
    misfits = {}
    for page in track(range(len(families)), "Extracting records"):
        if template := templates.get(families[page]):
            url = stored.map.pages[page].url
            try:
                record = Record(url, template.name, url, apply(template, stored.body(page), url), stored.site.run_id)
            except TemplateMismatchError as error:
                misfits[page] = str(error)
            else:
                print(json.dumps(record, ensure_ascii=False), file=spool)
    return misfits


def _with_choices(
    stored: StoredSite, numbers: Sequence[int], templates: Mapping[int, Template], families: Sequence[Family]
) -> list[Family]:
    """The user's names for columns follow the pages, as a family's number and name may change."""
    with stored.database.read() as connection:
        earlier = [
            (old, list(islice(read_records(connection, template=old.name, run_id=old.run_id), _RECORDS_COMPARED)))
            for old in load_families(connection, stored.site.crawl_id)
            if old.choices
        ]
    pages = {page.url: number for number, page in enumerate(stored.map.pages)}
    choices: dict[int, list[Column]] = {}
    for old, records in earlier:
        compared = defaultdict(list)
        for record in records:
            if (page := pages.get(record.url)) is not None and (template := templates.get(numbers[page])):
                with suppress(TemplateMismatchError):
                    compared[numbers[page]].append((record.fields, apply(template, stored.body(page), record.url)))
        choices = {number: carried_over(old.choices, own) for number, own in compared.items()} | choices
    return [family._replace(choices=choices.get(family.number, [])) for family in families]


def _places(stored: StoredSite, families: Sequence[int], misfits: Mapping[int, str]) -> list[Place]:
    places = []
    for row in stored.map.rows():
        page, parent_id = row["id"], None if row["parent"] is None else stored.ids[row["parent"]]
        places.append(
            Place(stored.ids[page], parent_id, row["depth"], row["beneath"], families[page], misfits.get(page))
        )
    return places
