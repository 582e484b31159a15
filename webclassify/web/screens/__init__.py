"""The screens. Every module here that defines ``blueprint`` is served."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import current_app, render_template

from webclassify.actions.running.background import Background
from webclassify.errors import DatabaseUnavailableError, UserError
from webclassify.web.language import told


def database() -> Any:
    """The open database, which a screen only hands on to actions."""
    return current_app.config["DATABASE"]


def background(*purpose: str) -> Background:
    """This server's own for the purpose, such as ``"learn"`` and a crawl's name."""
    known: dict[tuple[str, ...], Background] = current_app.extensions.setdefault("backgrounds", {})
    return known.setdefault(purpose, Background())


@contextmanager
def error_beside(errors: dict[str, str], field: str) -> Iterator[None]:
    """What the block refuses becomes the field's error. A database that is down is no field's fault."""
    try:
        yield
    except DatabaseUnavailableError:
        raise
    except UserError as error:
        errors[field] = told(error)


def form_page(template: str, errors: dict[str, str], **values: object) -> tuple[str, int]:
    """A screen with a form. ``errors`` are shown beside the fields that they name."""
    return render_template(template, errors=errors, **values), 400 if errors else 200
