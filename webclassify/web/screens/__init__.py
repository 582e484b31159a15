"""The screens. Every module here that defines ``blueprint`` is served."""

from flask import current_app

from webclassify.store.database import Database


def database() -> Database:
    opened: Database = current_app.config["DATABASE"]
    return opened
