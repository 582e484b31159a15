"""``webclassify template``."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from webclassify.cli.output import as_plain_text, excerpt, for_a_person, print_json, print_rows, skipping, tell
from webclassify.errors import UserError

if TYPE_CHECKING:
    from webclassify.templates import Template

app = typer.Typer(name="template", help="Make templates that turn a site's pages into records, and apply them.")

Pages = Annotated[list[Path], typer.Argument(help="Saved HTML pages, or folders of them.", metavar="FILE...")]
TemplateFile = Annotated[Path, typer.Argument(help="A template file.", metavar="TEMPLATE")]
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
    template: TemplateFile,
    files: Pages,
    url: Annotated[str, typer.Option(help="Where the page came from, to resolve its relative links.")] = "",
) -> None:
    """Print each page's fields, or a list page's rows. Exits with 1 if a page does not fit.

    Example: webclassify template apply notice.json 2.html 3.html
    """
    from webclassify.learn.saved_pages import find_pages
    from webclassify.learn.templates import apply_to_file
    from webclassify.templates import load

    loaded = load(template)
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
def show(template: TemplateFile) -> None:
    """Check a template, and print it in a form that is easy to read.

    Example: webclassify template show book.json
    """
    from webclassify.templates import describe, load

    print(as_plain_text(describe(load(template))))


def save_file(template: "Template", out: Path) -> None:
    from webclassify.learn.templates import write_template

    write_template(template, out)
    tell(f"Wrote {out}, with the fields: {', '.join(template.field_names)}")


def _print_result(path: Path, result: Mapping[str, Any]) -> None:
    print(as_plain_text(path))
    for name, values in result["fields"].items():
        if values:
            print(as_plain_text(f"  {name}: {_brief(values)}"))
    if rows := result.get("rows"):
        print_rows(({name: _brief(values) for name, values in row.items()} for row in rows), list(rows[0]))
        print(as_plain_text(f"  next: {result['next'] or 'none'}"))


def _brief(values: Sequence[str]) -> str:
    return excerpt(" | ".join(values), _SHOWN)
