"""``webclassify cluster`` and ``webclassify site``."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from webclassify.cli.options import Database
from webclassify.cli.output import as_plain_text, excerpt, for_a_person, print_rows, say, skipping, tell, track
from webclassify.cli.template import Replace, save_file
from webclassify.errors import UserError
from webclassify.opening import open_database

if TYPE_CHECKING:
    from webclassify.files.writing import Written
    from webclassify.learn.family import Family

app = typer.Typer()
site = typer.Typer(
    name="site", help="Learn a site: its tree, page families, tables and templates.", no_args_is_help=True
)
app.add_typer(site)

Crawl = Annotated[str | None, typer.Option(help="The crawl's name. Default: the site that was crawled last.")]
Folder = Annotated[Path | None, typer.Argument(help="A saved site, to use in place of a crawl.", show_default=False)]
Address = Annotated[str, typer.Option("--url", help="The address of FOLDER, so that absolute links are followed.")]
Number = Annotated[int, typer.Argument(metavar="FAMILY", help="Its number in `site families`.")]

_FIELDS_SHOWN = 6
_ROWS_SHOWN = 10


@app.command()
def cluster(files: Annotated[list[Path], typer.Argument(help="Saved pages, or folders.", metavar="FILE...")]) -> None:
    """Sort saved pages into families by their markup. The largest is number 1.

    Example: webclassify cluster pages/*.html
    """
    from webclassify.learn.saved_pages import cluster_files

    with skipping() as skipped:
        found = cluster_files(files, skipped, track)
        if for_a_person():
            found.sort(key=lambda pair: pair[1])
        print_rows(({"file": str(path), "cluster": number} for path, number in found), ["cluster", "file"])


@site.command()
def learn(folder: Folder = None, url: Address = "", crawl: Crawl = None, db: Database = None) -> None:
    """Find the families, templates and records of a saved site, or of a crawl again, with no fetching.

    Example: webclassify site learn www.example.com/
    """
    from webclassify.learn.sites import learn_site, store_folder

    with skipping() as skipped, open_database(db, create=bool(folder and folder.is_dir())) as database:
        if folder:
            crawl = store_folder(database, folder, url, crawl, skipped, track)
        _print_families(learn_site(database, crawl, track))


@site.command("list")
def list_sites(db: Database = None) -> None:
    """List the sites in the database, the latest first.

    Example: webclassify site list
    """
    from webclassify.learn import site_results

    with open_database(db) as database:
        print_rows(site_results.list_sites(database), ["crawl", "pages", "families"])


@site.command()
def tree(
    folder: Folder = None,
    out: Annotated[Path | None, typer.Option(help="Write the whole tree to a .json or Graphviz .dot file.")] = None,
    depth: Annotated[int, typer.Option(min=0, help="How many levels to print.")] = 2,
    everything: Annotated[bool, typer.Option("--all", help="Print every page, at any depth.")] = False,
    url: Address = "",
    crawl: Crawl = None,
    db: Database = None,
) -> None:
    """Print a site's tree, with the number of pages beneath each branch.

    Example: webclassify site tree --out tree.dot
    """
    from webclassify.learn import saved_pages, site_results, sites

    with skipping() as skipped:
        if folder:
            site_map = saved_pages.map_folder(folder, url, skipped, track)
        else:
            with open_database(db) as database:
                site_map = sites.StoredSite.load(database, crawl).map
        if out:
            site_results.write_tree(site_map, out)
        else:
            print(as_plain_text("\n".join(site_map.as_drawing(None if everything else depth))))
            if not everything:
                tell("To see every page, add --all, or --out tree.json.")
        tell(
            f"{len(site_map.pages):,} pages. Links removed: {site_map.upward_links:,} to a higher directory, "
            f"{site_map.repeated_links:,} to a page already seen."
        )


@site.command()
def xhtml(
    source: Annotated[Path | None, typer.Argument(help="A saved page or a folder. Default: a crawl's leaves.")] = None,
    out: Annotated[Path | None, typer.Option(help="The folder to write to. Without it, one page is printed.")] = None,
    crawl: Crawl = None,
    db: Database = None,
) -> None:
    """Turn pages into well-formed XHTML.

    Example: webclassify site xhtml notice.html > notice.xhtml
    """
    from webclassify.learn import saved_pages, site_results

    if not out:
        if not source or source.is_dir():
            raise UserError("Name one page to print, or a folder to write to with --out.")
        sys.stdout.buffer.write(saved_pages.xhtml_of_file(source))
        return
    with skipping() as skipped:
        if source:
            written = saved_pages.write_xhtml(source, out, skipped, track)
        else:
            with open_database(db) as database:
                written = site_results.write_leaves_as_xhtml(database, crawl, out, track)
        print_rows([{"folder": str(out), "pages": written}], ["folder", "pages"])


@site.command()
def families(crawl: Crawl = None, db: Database = None) -> None:
    """List a site's families of pages, the largest first.

    Example: webclassify site families
    """
    from webclassify.learn.site_results import list_families

    with open_database(db) as database:
        _print_families(list_families(database, crawl))


@site.command()
def table(
    number: Number,
    out: Annotated[Path | None, typer.Option(help="Write it to an .xlsx, .csv or .jsonl file.")] = None,
    crawl: Crawl = None,
    db: Database = None,
) -> None:
    """Print a family's records. A terminal shows the first few.

    Example: webclassify site table 1 --out notices.xlsx
    """
    from webclassify.learn import site_results

    with open_database(db) as database:
        family = site_results.find_family(database, crawl, number)
        columns = site_results.table_columns(family)
        if out:
            _print_written({out: site_results.write_family(database, family, out)})
        elif not for_a_person():
            print_rows(site_results.table_rows(database, family), columns)
        else:
            rows = map(site_results.as_cells, site_results.table_rows(database, family, _ROWS_SHOWN))
            print_rows(
                ({name: excerpt(cell) for name, cell in row.items()} for row in rows),
                columns[1:][:_FIELDS_SHOWN],
                are_names=True,
            )
            say(f"Rows: {family.records:,}. Fields: {len(family.shown)}. For all of it, add --out table.xlsx")


@site.command()
def columns(
    number: Number,
    rename: Annotated[list[str] | None, typer.Option(metavar="OLD=NEW", help="Give a column another name.")] = None,
    hide: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Leave a column out.")] = None,
    show: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Bring a hidden column back.")] = None,
    crawl: Crawl = None,
    db: Database = None,
) -> None:
    """List a family's columns, or rename and hide them. This holds for its table and template, also when learned again.

    Example: webclassify site columns 1 --rename 来源=出处 --hide 编辑
    """
    from webclassify.learn import site_results
    from webclassify.learn.columns import field_named
    from webclassify.learn.templates import split_pair

    with open_database(db) as database:
        family = site_results.find_family(database, crawl, number)
        if rename or hide or show:
            field = partial(field_named, family.columns)
            names = {field(old): new for old, new in map(split_pair, rename or ())}
            shown = {*family.shown, *map(field, show or ())}.difference(map(field, hide or ()))
            family = site_results.choose_columns(database, crawl, family, names, shown)
    rows = ({"field": field, "name": name, "shown": is_shown} for field, name, is_shown in family.columns)
    print_rows(rows, ["name", "field", "shown"])


@site.command()
def export(
    folder: Annotated[Path, typer.Argument(help="To write to.")],
    kind: Annotated[str, typer.Option("--format", help="xlsx, csv or jsonl.")] = "xlsx",
    crawl: Crawl = None,
    db: Database = None,
) -> None:
    """Write one table for each family.

    Example: webclassify site export tables --format csv
    """
    from webclassify.learn.site_results import write_families

    with open_database(db) as database:
        _print_written(write_families(database, crawl, folder, kind))


@site.command()
def template(
    number: Number,
    name: Annotated[str | None, typer.Option(help="Keep it in the database under this name.")] = None,
    replace: Replace = False,
    out: Annotated[Path | None, typer.Option(help="Write it to this file.")] = None,
    crawl: Crawl = None,
    db: Database = None,
) -> None:
    """Print a family's template, or keep it.

    Example: webclassify site template 1 --name notices
    """
    from webclassify import templates
    from webclassify.learn.kept_templates import keep_template
    from webclassify.learn.site_results import family_template, find_family

    with open_database(db) as database:
        found = family_template(database, crawl, number)
        if name is not None:
            keep_template(database, name, found, example=find_family(database, crawl, number).example, replace=replace)
            tell(f"Kept as {name}.")
    if out:
        save_file(found, out)
    elif name is None:
        print(as_plain_text(templates.describe(found)) if for_a_person() else templates.to_text(found))


def _print_families(found: Sequence["Family"]) -> None:
    rows = [family._asdict() | {"fields": list(family.shown.values())} for family in found]
    rows = [{name: value for name, value in row.items() if name != "choices"} for row in rows]
    if for_a_person():
        rows = [row | {"fields": excerpt(", ".join(row["fields"]))} for row in rows]
    print_rows(rows, ["number", "name", "pages", "records", "fields"])


def _print_written(files: dict[Path, "Written"]) -> None:
    print_rows(({"file": str(path), "rows": written.rows} for path, written in files.items()), ["file", "rows"])
    for path, written in files.items():
        tell(*(f"{path}: {warning}" for warning in written.warnings))
