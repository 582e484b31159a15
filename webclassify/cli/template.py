"""``webclassify template``."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from webclassify.cli.options import Database
from webclassify.cli.output import as_plain_text, excerpt, for_a_person, print_json, print_rows, skipping, tell
from webclassify.errors import UserError
from webclassify.opening import open_database

if TYPE_CHECKING:
    from webclassify.templates import Template

app = typer.Typer(name="template", help="Make templates that turn a site's pages into records, and apply them.")

Pages = Annotated[list[Path], typer.Argument(help="Saved HTML pages, or folders of them.", metavar="FILE...")]
Reference = Annotated[str, typer.Argument(help="A template file, or a stored template's name.", metavar="TEMPLATE")]
Replace = Annotated[bool, typer.Option("--replace", help="Replace the template that is kept under that name.")]
Out = Annotated[Path, typer.Option(help="The template file to write.")]

_SHOWN = 200  # characters of a value, on a terminal


@app.command()
def learn(
    file: Annotated[Path, typer.Argument(help="A saved HTML page.")],
    out: Out,
    field: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A value as the page shows it. Repeat a name for a list."),
    ] = None,
    select: Annotated[
        list[str] | None, typer.Option(metavar="NAME=SELECTOR", help="A field given by CSS or XPath.")
    ] = None,
) -> None:
    """Learn a template from one page and the values that you want from it.

    Example: webclassify template learn 1.html --field title=停水通知 --select text=#content --out notice.json
    """
    from webclassify.learn.templates import learn_from_file

    save_file(learn_from_file(file, field or [], select or [], out.stem), out)


@app.command()
def induce(files: Pages, out: Out) -> None:
    """Induce a template from pages that are built alike. What varies among them becomes the fields.

    Example: webclassify template induce books/ --out book.json
    """
    from webclassify.learn.templates import induce_from_files

    save_file(induce_from_files(files, out.stem), out)


@app.command()
def apply(
    template: Reference,
    files: Pages,
    url: Annotated[str, typer.Option(help="Where the page came from, to resolve its relative links.")] = "",
    db: Database = None,
) -> None:
    """Print each page's fields, or a list page's rows. Exits with 1 if a page does not fit.

    Example: webclassify template apply notice.json 2.html 3.html
    """
    from webclassify.learn.saved_pages import find_pages
    from webclassify.learn.templates import apply_to_file

    loaded = _open(template, db)
    with skipping() as skipped:
        for path in find_pages(files):
            result = apply_to_file(loaded, path, url)
            if for_a_person():
                _print_result(path, result)
            else:
                print_json({"file": str(path)} | result)
            if "error" in result:
                skipped(UserError(f"{path}: {result['error']}"))


@app.command()
def show(template: Reference, db: Database = None) -> None:
    """Check a template, and print it in a form that is easy to read.

    Example: webclassify template show book.json
    """
    from webclassify.templates import describe

    print(as_plain_text(describe(_open(template, db))))


@app.command("list")
def list_templates(db: Database = None) -> None:
    """List the templates that are kept in the database, with where they came from and the columns that use them.

    Example: webclassify template list
    """
    from webclassify.learn.kept_templates import list_kept

    with open_database(db) as database:
        rows = [kept._asdict() for kept in list_kept(database)]
    if for_a_person():
        rows = [row | {name: excerpt(", ".join(row[name])) for name in ("fields", "used_by")} for row in rows]
    print_rows(rows, ["name", "saved_at", "crawl", "family", "fields", "used_by"])


@app.command()
def remove(name: Annotated[str, typer.Argument(help="Its name in `template list`.")], db: Database = None) -> None:
    """Remove a template from the database, unless a watched column uses it.

    Example: webclassify template remove notices
    """
    from webclassify.learn.kept_templates import remove_kept

    with open_database(db) as database:
        remove_kept(database, name)
    tell(f"Removed the template {name!r}.")


def save_file(template: "Template", out: Path) -> None:
    from webclassify.learn.templates import write_template

    write_template(template, out)
    tell(f"Wrote {out}, with the fields: {', '.join(template.field_names)}")


def _open(reference: str, db: str | None) -> "Template":
    """What has a folder or an ending is a file, so that one which is missing is not sought in a database."""
    from webclassify.templates import load

    if os.path.lexists(reference) or reference.lower().endswith(".json") or os.sep in reference:
        return load(Path(reference))
    from webclassify.learn.kept_templates import open_kept  # slow to import

    with open_database(db) as database:
        return open_kept(database, reference)


def _print_result(path: Path, result: Mapping[str, Any]) -> None:
    print(as_plain_text(path))
    for name, values in result["fields"].items():
        if values:
            print(as_plain_text(f"  {name}: {_brief(values)}"))
    if rows := result.get("rows"):
        print_rows(
            ({name: _brief(values) for name, values in row.items()} for row in rows), list(rows[0]), are_names=True
        )
        print(as_plain_text(f"  next: {result['next'] or 'none'}"))


def _brief(values: Sequence[str]) -> str:
    return excerpt(" | ".join(values), _SHOWN)
