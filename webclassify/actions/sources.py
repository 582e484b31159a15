"""Adding, listing and removing watched columns."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from webclassify import templates
from webclassify.actions.seeds import checked_url
from webclassify.errors import UserError
from webclassify.store import sources
from webclassify.store.database import Database
from webclassify.store.health import forget_layout
from webclassify.store.sources import Source
from webclassify.store.templates import load_template
from webclassify.templates import Template

_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


def open_template(database: Database, reference: str) -> Template:
    """A file, or else the name of a template in the database."""
    path = Path(reference)
    if len(reference.encode(errors="replace")) < 255 and (path.is_file() or path.suffix == ".json"):
        template = templates.load(path)
        return template if template.name else template.model_copy(update={"name": path.stem})
    with database.read() as connection:
        return load_template(connection, reference)


def make_source(
    url: str,
    *,
    name: str = "",
    template: str | None = None,
    render: bool = False,
    headers: Sequence[str] = (),
    cookies: str = "",
    proxy: str | None = None,
) -> Source:
    """From what a user types: headers as "Name: value", and cookies as a browser shows them, "a=1; b=2".

    No message repeats a value, as it may be a secret.
    """
    sent = _pairs(headers, ":", "A header is written Name: value, on one line.")
    pasted = [sent.pop(header) for header in list(sent) if header.lower() == "cookie"]
    crumbs = re.sub(r"(?i)^\s*cookie:", "", ";".join([cookies, *pasted])).split(";")
    if proxy and not _is_proxy(proxy := proxy.strip()):
        raise UserError("A proxy is written http://host:port or http://user:password@host:port.")
    if template and Path(template[:200]).is_file():
        template = str(Path(template).resolve())
    jar = _pairs(crumbs, "=", "Cookies are written name=value; name=value, on one line.")
    return Source(checked_url(url.strip()), " ".join(name.split()), template or None, render, sent, jar, proxy or None)


def add_source(database: Database, source: Source) -> Source:
    """Add it, or replace its options. Its list is looked for afresh, and its history stays."""
    if source.template:
        open_template(database, source.template)
    with database.write() as connection:
        before = sources.get_source(connection, source.url)
        saved = sources.save_source(connection, replace(source, name=source.name or (before.name if before else "")))
        forget_layout(connection, saved.id)
    return saved


def watch_seeds(database: Database, urls: Sequence[str]) -> list[Source]:
    """The source of each URL, added if there is none."""
    with database.write() as connection:
        return [sources.get_source(connection, url) or sources.save_source(connection, Source(url)) for url in urls]


def find_source(database: Database, url: str) -> Source:
    with database.read() as connection:
        if source := sources.get_source(connection, checked_url(url.strip())):
            return source
    raise UserError(f"{url} is not a source. See them with: webclassify source list")


def remove_source(database: Database, url: str) -> None:
    source = find_source(database, url)
    with database.write() as connection:
        sources.delete_source(connection, source.url)


def source_board(database: Database) -> list[dict[str, Any]]:
    """Each source and its health, the broken ones first. Of headers, cookies and proxy it shows no value."""
    with database.read() as connection:
        listed = sorted(sources.list_sources(connection), key=lambda source: not source.is_broken)
    shown = ("url", "name", "status", "problem", "checked_at", "last_success_at", "last_new_at", "template", "render")
    return [
        {name: getattr(source, name) for name in shown}
        | {"headers": list(source.headers), "cookies": list(source.cookies), "proxy": bool(source.proxy)}
        for source in listed
    ]


def _pairs(texts: Sequence[str], mark: str, advice: str) -> dict[str, str]:
    pairs = {}
    for text in filter(str.strip, texts):
        name, found, value = (part.strip() for part in text.partition(mark))
        if not (found and _TOKEN.fullmatch(name) and value.isprintable()):
            raise UserError(advice)
        pairs[name] = value
    return pairs


def _is_proxy(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
