"""The screens. Every module here that defines ``blueprint`` is served."""

from typing import Any

from flask import current_app, render_template


def database() -> Any:
    """The open database, which a screen only hands on to actions."""
    return current_app.config["DATABASE"]


def form_page(template: str, errors: dict[str, str], **values: object) -> tuple[str, int]:
    """A screen with a form. ``errors`` are shown beside the fields that they name."""
    return render_template(template, errors=errors, **values), 400 if errors else 200
