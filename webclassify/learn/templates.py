"""Making and applying templates, on saved pages."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from webclassify import templates
from webclassify.errors import UserError
from webclassify.files import read_text
from webclassify.learn.saved_pages import find_pages, read_saved
from webclassify.templates import Document, Template, TemplateMismatchError


def learn_from_file(path: Path, fields: Sequence[str], selectors: Sequence[str], name: str) -> Template:
    """``fields`` and ``selectors`` are written NAME=VALUE. A name that is repeated in ``fields`` is a list."""
    if not fields and not selectors:
        raise UserError("Say what to find, with --field NAME=VALUE or --select NAME=SELECTOR.")
    values: dict[str, list[str]] = {}
    for field, value in map(split_pair, fields):
        values.setdefault(field, []).append(value)
    chosen = dict(map(split_pair, selectors))
    if len(values | chosen) < len(values) + len(selectors):
        raise UserError("A field that is given by --select can be given only once.")
    return templates.learn(_document(path), values, selectors=chosen, name=name)


def induce_from_files(paths: Sequence[Path], name: str) -> Template:
    files = find_pages(list(paths))
    if len(files) < 2:
        raise UserError("Give at least two pages, to tell what varies. With one, use: webclassify template learn.")
    template = templates.induce(map(_document, files), name=name)
    if not template.field_names:
        raise UserError("Nothing varies among these pages. If scripts write their text, save them from a browser.")
    return template


def apply_to_file(template: Template, path: Path, url: str = "") -> dict[str, Any]:
    """The page's ``fields``, or a list page's ``rows`` and ``next``. ``error`` and ``failed`` tell a misfit."""
    try:
        document = _document(path, url)
    except UserError as error:
        return {"fields": {}, "error": str(error), "failed": []}
    mismatches = []
    if template.field_names or not template.list:
        try:
            return {"fields": templates.apply(template, document)}
        except TemplateMismatchError as error:
            mismatches.append(error)
    if template.list:
        try:
            listing = templates.apply_list(template, document)
            return {"fields": {}, "rows": listing.rows, "next": listing.next_url}
        except TemplateMismatchError as error:
            mismatches.append(error)
    return {"fields": mismatches[0].found, "error": " ".join(map(str, mismatches)), "failed": mismatches[0].failed}


def write_template(template: Template, path: Path) -> None:
    """Replace only a template, so that a slip such as ``--out *.html`` costs no page."""
    if path.is_file() and read_text(path).lstrip()[:1] not in ("{", ""):
        raise UserError(f"{path} exists and is not a template. Give --out another name.")
    templates.save(template, path)


def split_pair(argument: str) -> tuple[str, str]:
    name, mark, value = argument.partition("=")
    if not (mark and name.strip()):
        raise UserError(f"{argument[:60]!r} should be NAME=VALUE, as in title=停水通知.")
    return name.strip(), value


def _document(path: Path, url: str = "") -> Document:
    return read_saved(path, lambda _, body: Document(body, url))
