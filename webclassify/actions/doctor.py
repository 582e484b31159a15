"""Which optional parts are here, and how to get the others."""

import shlex
import shutil
import sqlite3
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, requires
from importlib.util import find_spec
from typing import NamedTuple

from webclassify.attachments.legacy import find_libreoffice
from webclassify.crawling.network.browser import find_program
from webclassify.store.dialects.mysql_dump import find_mysqldump


class Part(NamedTuple):
    name: str
    needed_for: str
    is_there: bool
    to_get: str


def examine() -> list[Part]:
    def extra(name: str, needed_for: str, *modules: str) -> Part:
        return Part(f"extra {name}", needed_for, all(map(find_spec, modules)), _how_to_install(name))

    is_recent = sqlite3.sqlite_version_info >= (3, 35)
    return [
        Part(
            f"SQLite {sqlite3.sqlite_version}", "the default database", is_recent, "a Python with SQLite 3.35 or later"
        ),
        extra("postgres", "PostgreSQL as the database", "psycopg"),
        extra("mysql", "MySQL or MariaDB as the database", "pymysql"),
        extra("render", "pages that scripts write", "playwright"),
        extra("ocr", "scans and pictures of notices", "rapidocr", "onnxruntime"),
        extra("parquet", "export to Parquet", "pyarrow"),
        extra("plots", "pictures of curves and labels", "matplotlib"),
        Part("Chromium", "render", bool(find_program()), "install it, Chrome or Edge, or set WEBCLASSIFY_CHROMIUM"),
        Part("LibreOffice", "doc, wps and rtf attachments", bool(find_libreoffice()), "install LibreOffice Writer"),
        Part("pg_dump", "backup of PostgreSQL", bool(shutil.which("pg_dump")), "install PostgreSQL's client programs"),
        Part("mysqldump", "backup of MySQL or MariaDB", bool(find_mysqldump()), "install the server's client programs"),
    ]


def _how_to_install(extra: str) -> str:
    """By the libraries' own names, since whoever installed a wheel has no clone."""
    with suppress(PackageNotFoundError):
        declared = (line.partition(";") for line in requires("webclassify") or ())
        if libraries := [library.strip() for library, _, marker in declared if f'extra == "{extra}"' in marker]:
            return f"pip install {shlex.join(libraries)}"
    return f"pip install '.[{extra}]' in the clone"
