"""``webclassify column``."""

from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from webclassify.cli import options
from webclassify.cli.output import as_plain_text, for_a_person, print_json, print_rows, say, tell
from webclassify.cli.template import Replace
from webclassify.errors import UserError
from webclassify.opening import open_database

if TYPE_CHECKING:
    from webclassify.entities import Source
    from webclassify.watch.preview import Preview

app = typer.Typer(name="column", help="Find a site's columns, and try one before watching it.", no_args_is_help=True)

Url = Annotated[str, typer.Argument(help="The column's first list page.")]
Render = Annotated[bool, typer.Option("--render", help="Fetch with a browser.")]

_EXCERPT = 300


@app.command()
def detect(
    url: Url,
    out: Annotated[Path | None, typer.Option(help="Write what was detected to this template file.")] = None,
    save: Annotated[str | None, typer.Option(help="Keep it in the database under this name.", metavar="NAME")] = None,
    replace: Replace = False,
    render: Render = False,
    db: options.Database = None,
) -> None:
    """Show the rows, the next page and the first notice that collect would find.

    Example: webclassify column detect https://example.com/tzgg/ --out tzgg.json
    """
    from webclassify.learn.templates import write_template
    from webclassify.watch.preview import preview_column

    preview = preview_column(_source(url, render, db))
    _show(preview)
    if not (out or save):
        return
    if not preview.template:
        raise UserError("No selectors can say what was detected. Collect this column without a template.")
    if out:
        write_template(preview.template, out)
    if save:
        from webclassify.learn.kept_templates import keep_template  # slow to import

        with open_database(db, create=True) as database:
            keep_template(database, save, preview.template, replace=replace)
    tell(f"Saved. Edit it if need be, then: webclassify column test {url} {out or save}")


@app.command()
def test(
    url: Url,
    template: Annotated[str, typer.Argument(help="A template file, or a stored template's name.")],
    render: Render = False,
    db: options.Database = None,
) -> None:
    """Run a template on the live list page and on its first notice.

    Example: webclassify column test https://example.com/tzgg/ tzgg.json
    """
    from webclassify.watch.preview import is_template_file, load_template_file, open_template, preview_column

    if is_template_file(template):
        opened = load_template_file(Path(template))
    else:
        with open_database(db) as database:
            opened = open_template(database, template)
    preview = preview_column(_source(url, render, db), opened)
    _show(preview)
    if preview.problem:
        raise UserError(preview.problem)


@app.command()
def reset(url: Url, db: options.Database = None) -> None:
    """Let the next run look for a source's list afresh, after its layout has changed.

    Example: webclassify column reset https://example.com/tzgg/
    """
    from webclassify.watch.sources import reset_source

    with open_database(db) as database:
        reset_source(database, url)


def _source(url: str, render: bool, db: str | None) -> "Source":
    """With its headers, cookies and proxy, if it is watched already."""
    from webclassify.crawling.seeds import checked_url
    from webclassify.entities import Source
    from webclassify.watch.sources import known_source

    source = Source(url := checked_url(url.strip()))
    with suppress(UserError), open_database(db) as database:  # a preview needs no database
        source = known_source(database, url) or source
    return replace(source, render=render or source.render)


def _show(preview: "Preview") -> None:
    if not preview.rows:
        raise UserError(f"{preview.page.url}: {(preview.problem or 'the filters let no row through').rstrip('.')}.")
    rows, notice = [asdict(row) for row in preview.rows], None
    if preview.notice:
        page = preview.notice.page
        notice = {name: getattr(page, name) for name in ("url", "title", "published_at", "text")}
        notice |= {"files": [medium.name or medium.url for medium in page.media], "fields": preview.notice.fields}
    if not for_a_person():
        print_json({"rows": rows, "pagination": preview.pagination, "next": preview.next_url, "notice": notice})
        return
    print_rows(rows, ("published_at", "title", "url") if rows[0]["url"] else ("key", "fields"))
    say(f"\nNext page ({preview.pagination}): {preview.next_url}" if preview.next_url else "\nOne page.")
    if notice:
        fields = {f"field {name}": values for name, values in notice.pop("fields").items()}
        for name, value in (notice | fields).items():
            if value:
                print(as_plain_text(f"{name}: {as_plain_text(value)[:_EXCERPT]}"))
