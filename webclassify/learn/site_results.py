"""Look at a learned site, and take its tree, tables and templates away."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

from webclassify.errors import UserError
from webclassify.files import write_bytes
from webclassify.files.writing import TABLE_SUFFIXES, Written, replacing, write_table
from webclassify.learn.columns import Column, changed
from webclassify.learn.family import Family
from webclassify.learn.queries import site_findings, site_graph
from webclassify.learn.sites import SiteState, StoredSite, find_site, load_state
from webclassify.learn.structure.naming import readable
from webclassify.learn.structure.site_map import SiteMap
from webclassify.learn.structure.xhtml import to_xhtml
from webclassify.progress import Track, untracked
from webclassify.store.database import Database
from webclassify.store.records import read_records
from webclassify.templates import Template, rename
from webclassify.templates.meanings import Meaning, meanings

_TREE_FORMATS = {".json": SiteMap.as_json, ".dot": SiteMap.as_graphviz, ".gv": SiteMap.as_graphviz}
_LONGEST_TRAIL = 6  # a pager makes a chain as long as its list
_LONGEST_FILE_NAME = 50  # characters, of up to four bytes each


def list_sites(database: Database) -> list[dict[str, Any]]:
    """The latest first. A site with no families has not been learned yet."""
    with database.read() as connection:
        return [
            {
                "crawl": site.crawl,
                "pages": site.pages,
                "families": len(site_findings.load_families(connection, site.crawl_id)),
            }
            for site in site_graph.list_sites(connection)
        ]


def list_families(database: Database, crawl: str | None = None) -> list[Family]:
    site = find_site(database, crawl)
    with database.read() as connection:
        families = site_findings.load_families(connection, site.crawl_id)
    if not families:
        raise UserError(f"The site has not been learned yet. Run: webclassify site learn --crawl {site.crawl}")
    return families


def site_state(database: Database, crawl: str) -> SiteState:
    with database.read() as connection:
        return load_state(connection, crawl)


class Branch(NamedTuple):
    """A page of the tree is a dict with ``id``, ``url``, ``title``, ``beneath`` and ``family``."""

    trail: list[dict[str, Any]]  # the last steps down to the branch's own page; none above several roots
    children: list[dict[str, Any]]
    total: int  # of all its children
    number: int  # of the part of them that is given, from 1
    has_several_roots: bool


def open_branch(
    database: Database, crawl: str | None, page_id: int | None = None, limit: int = 100, number: int = 1
) -> Branch:
    """One level of a learned tree. By default, or if the page is in it no more, the top."""
    crawl_id = find_site(database, crawl).crawl_id
    with database.read() as connection:
        node = site_findings.load_node(connection, crawl_id, page_id) if page_id and 0 < page_id < 2**63 else None
        roots = site_findings.load_children(connection, crawl_id, None, 2, 0)
        if not node and len(roots) == 1:
            node = site_findings.load_node(connection, crawl_id, roots[0]["id"])
        parent_id, trail = node["id"] if node else None, list[dict[str, Any]]()
        while node and len(trail) < _LONGEST_TRAIL:
            trail.insert(0, node)
            node = node["parent_id"] and site_findings.load_node(connection, crawl_id, node["parent_id"])
        count = site_findings.count_children(connection, crawl_id, parent_id)
        number = max(1, min(number, ceil(count / limit)))
        children = site_findings.load_children(connection, crawl_id, parent_id, limit, (number - 1) * limit)
    return Branch(trail, children, count, number, len(roots) > 1)


def write_tree(site_map: SiteMap, path: Path) -> None:
    if not (lines := _TREE_FORMATS.get(path.suffix.lower())):
        raise UserError(f"Cannot tell which format to give {path}. End its name in {', '.join(_TREE_FORMATS)}.")
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as stream:
        stream.writelines(f"{line}\n" for line in lines(site_map))


def write_leaves_as_xhtml(database: Database, crawl: str | None, folder: Path, track: Track = untracked) -> int:
    """Each file's name begins with the page's ``id`` in the tree's JSON. Return how many."""
    stored = StoredSite.load(database, crawl)
    leaves = [row for row in stored.map.rows() if not row["beneath"]]
    for leaf in track(leaves, "Writing XHTML"):
        write_bytes(folder / f"{_file_name(leaf['id'], leaf['url'])}.xhtml", to_xhtml(stored.body(leaf["id"])))
    return len(leaves)


def find_family(database: Database, crawl: str | None, number: int) -> Family:
    """Refuse one with no template, and so no table."""
    families = list_families(database, crawl)
    if not 1 <= number <= len(families):
        raise UserError(f"There is no family {number}. They are numbered from 1 to {len(families)}.")
    family = families[number - 1]
    if not family.fields:
        cause = "it has only one page" if family.pages == 1 else "no field was found in its pages"
        raise UserError(f"Family {number} has no template, as {cause}. Try: webclassify template learn")
    return family


def choose_columns(
    database: Database, crawl: str | None, family: Family, names: Mapping[str, str], shown: Collection[str]
) -> Family:
    """Rename some of the family's fields, and hide all but those ``shown``."""
    columns, crawl_id = changed(family.columns, names, shown), find_site(database, crawl).crawl_id
    absent = [column for column in family.choices if column.field not in family.fields]  # they may be learned again
    choices = [column for column in columns if column != Column(column.field, column.field)] + absent
    with database.write(lock=crawl_id) as connection:
        if family not in site_findings.load_families(connection, crawl_id):
            raise UserError("The family has changed meanwhile. Look at its columns again.")
        site_findings.save_choices(connection, crawl_id, family.number, choices)
    return family._replace(choices=choices)


def table_columns(family: Family) -> list[str]:
    """The page's address, then the columns that are shown."""
    address, names = "url", list(family.shown.values())
    while address in names:
        address = f"page_{address}"
    return [address, *names]


def table_rows(database: Database, family: Family, limit: int | None = None) -> Iterator[dict[str, Any]]:
    """A row for each page. A field's cell is the list of its values."""
    address, shown = table_columns(family)[0], family.shown
    with database.read() as connection:
        for record in islice(read_records(connection, template=family.name, run_id=family.run_id), limit):
            yield {address: record.url} | {name: record.fields[field] for field, name in shown.items()}


def as_cells(row: dict[str, Any]) -> dict[str, str]:
    """For a spreadsheet or a screen: a field's values on a line each."""
    return {name: "\n".join(values) if isinstance(values, list) else values for name, values in row.items()}


def write_family(database: Database, family: Family, path: Path) -> Written:
    rows = table_rows(database, family)
    return write_table(path, table_columns(family), rows if path.suffix.lower() == ".jsonl" else map(as_cells, rows))


def write_families(database: Database, crawl: str | None, folder: Path, kind: str = "xlsx") -> dict[Path, Written]:
    """A file for each family that has records."""
    suffix = f".{kind.lower().lstrip('.')}"
    if suffix not in TABLE_SUFFIXES:
        raise UserError(f"The format is one of {', '.join(known[1:] for known in TABLE_SUFFIXES)}, not {kind!r}.")
    if folder.suffix.lower() in TABLE_SUFFIXES:
        raise UserError(f"Each family gets a file, so name a folder. For one: webclassify site table 1 --out {folder}")
    families = [family for family in list_families(database, crawl) if family.records]
    if not families:
        raise UserError("No family has records: a template needs two pages of one kind. Crawl more of the site.")
    paths = [folder / f"{_file_name(family.number, family.name)}{suffix}" for family in families]
    return {path: write_family(database, family, path) for path, family in zip(paths, families, strict=True)}


def family_template(database: Database, crawl: str | None, number: int) -> Template:
    """It gives the family's columns as they are named and shown."""
    family, site = find_family(database, crawl, number), find_site(database, crawl)
    with database.read() as connection:
        template = site_findings.load_family_template(connection, site.crawl_id, number)
    return rename(template, dict.fromkeys(family.fields, "") | family.shown) if family.choices else template


def field_meanings(database: Database, family: Family) -> dict[str, Meaning]:
    """Of the fields whose names would mean nothing to a reader, such as those of CSS classes."""
    with database.read() as connection:
        template = site_findings.find_template(connection, family)
    return meanings(template) if template else {}


def _file_name(number: int, address: str) -> str:
    """After the path, or after the host if the path has no words."""
    host, _, path = readable(address).split("://")[-1].partition("/")
    words = re.findall(r"\w+", path) or re.findall(r"\w+", host) or ["pages"]
    return "-".join([str(number), *words])[:_LONGEST_FILE_NAME]
