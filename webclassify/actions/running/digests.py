"""Set up digests. ``delivery`` sends them."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import sqlalchemy as sa

from webclassify.actions.running.delivery.mail import MAX_RECIPIENTS, Account, recipients_in
from webclassify.actions.running.delivery.messages import WEBHOOKS
from webclassify.actions.running.delivery.posting import public_part, require_allowed
from webclassify.actions.running.delivery.report import KINDS
from webclassify.crawling.confinement import is_closed
from webclassify.crawling.seeds import checked_url
from webclassify.entities import Digest, Locked, Source
from webclassify.errors import UserError
from webclassify.files.paths import typed_path
from webclassify.names import NameTakenError, checked_name
from webclassify.store import digests as store
from webclassify.store.database import Database
from webclassify.store.jobs import LOCK
from webclassify.store.run_pages import last_kept_id
from webclassify.store.sources import list_sources
from webclassify.store.tables.base import now
from webclassify.store.tasks import select_tasks
from webclassify.translation import LANGUAGES, NO_NAMES, locale_language
from webclassify.watch.queries.changes import last_change_id

_FILE_FORMATS = {".xlsx": "xlsx", ".xml": "atom", ".atom": "atom"}


class NeedlessSecretError(UserError):
    """The digest has a secret, and its format no signature."""


def create_digest(database: Database, digest: Digest) -> Digest:
    """It tells of what is found from now on. An empty ``format`` is worked out from the target."""
    digest = replace(checked_digest(digest), public_only=is_closed())
    require_allowed(digest)
    with database.write(LOCK) as connection:
        _require_free_name(connection, digest)
        due_at = digest.schedule.next_after(now()) if digest.schedule else None
        digest = replace(digest, position=last_change_id(connection), due_at=due_at)
        return store.save_digest(connection, _with_new_tasks(connection, digest))


def edit_digest(database: Database, name: str, edit: Callable[[Digest], Digest]) -> Digest:
    """Save what ``edit`` makes of the digest. What it has not delivered yet is kept."""
    with database.write(LOCK) as connection:
        before = find_digest(connection, name)
        digest = replace(edit(before), id=before.id)
        if digest.covers_all and not before.covers_all:
            raise UserError("The digest would cover nothing. Give it a task or a source, or remove it.")
        if digest.format == before.format and _has_moved(before, digest.target):
            digest = replace(digest, format="")
            if (before.format == "email") != bool(recipients_in(digest.target)) and digest.secret == before.secret:
                digest = replace(digest, secret=None)
        if digest.target != before.target or (digest.format == "email" and digest.secret != before.secret):
            digest = replace(digest, public_only=is_closed())
        digest = checked_digest(digest)
        _require_free_name(connection, digest)
        if before.failures:
            digest = replace(digest, due_at=now())
        elif digest.schedule != before.schedule:
            digest = replace(digest, due_at=digest.schedule.next_after(now()) if digest.schedule else now())
        return store.save_digest(connection, _with_new_tasks(connection, digest))


def follow_source(database: Database, source: Source, left: Collection[int], joined: int) -> None:
    """Keep a source in the digests of the tasks that it has ``left``. All are named by their ids."""
    with database.write(LOCK) as connection:
        for digest in store.select_digests(connection):
            others = [source_id for source_id in digest.source_ids if source_id != source.id]
            if joined in digest.task_ids:
                store.update_digest(connection, digest.id, source_ids=others)
            elif not set(left).isdisjoint(digest.task_ids):
                store.update_digest(connection, digest.id, source_ids=[*others, source.id])


def further_sources(database: Database, digest: Digest) -> list[Source]:
    """Those that it covers besides its tasks'."""
    with database.read() as connection:
        return list_sources(connection, store.further_urls(connection, digest))


def delete_digest(database: Database, name: str) -> None:
    with database.write(LOCK) as connection:
        store.delete_digest(connection, find_digest(connection, name).id)


def list_digests(database: Database) -> list[Digest]:
    with database.read() as connection:
        return store.select_digests(connection)


def shown_target(digest: Digest) -> str:
    """Without a webhook's token."""
    if isinstance(digest.target, Locked):
        return "…"
    return public_part(digest.target) if digest.format in WEBHOOKS else digest.target


def find_digest(connection: sa.Connection, name: str) -> Digest:
    if not (found := store.select_digests(connection, name=checked_name(name, "digest"))):
        known = ", ".join(digest.name for digest in store.select_digests(connection)) or NO_NAMES
        raise UserError(f"There is no digest named {name!r}. The digests are: {known}.")
    return found[0]


def _with_new_tasks(connection: sa.Connection, digest: Digest) -> Digest:
    """A topic task that it did not cover is told of from now on."""
    own = [str(task.id) for task in select_tasks(connection, spider="topic") if task.id in digest.task_ids]
    last = last_kept_id(connection)
    return replace(digest, page_positions={task: digest.page_positions.get(task, last) for task in own})


def _require_free_name(connection: sa.Connection, digest: Digest) -> None:
    if any(other.id != digest.id for other in store.select_digests(connection, name=digest.name)):
        raise NameTakenError("digest", digest.name)


def checked_digest(digest: Digest) -> Digest:
    """No message repeats the target, which may hold a token."""
    target, asked = digest.target.strip(), digest.format.strip().lower()
    if isinstance(digest.target, Locked):
        target, possible, natural = digest.target, list(WEBHOOKS), ""
    elif "://" in target:
        target = checked_webhook(target)
        possible, natural = list(WEBHOOKS), _robot_at(target) or "json"
    elif (recipients := recipients_in(target)) and (asked or Path(target).suffix.lower() not in _FILE_FORMATS):
        if len(recipients) > MAX_RECIPIENTS:
            raise UserError(f"An e-mail has at most {MAX_RECIPIENTS} recipients.")
        target, possible, natural = ", ".join(recipients), ["email"], "email"
    elif natural := _FILE_FORMATS.get(Path(target).suffix.lower(), ""):
        target, possible = str(typed_path(target).resolve()), [natural]
    else:
        raise UserError(
            "A digest goes to e-mail addresses, a webhook's URL (https://…), or an .xlsx, .xml or .atom file."
        )
    chosen = asked or natural
    secret = digest.secret if isinstance(digest.secret, Locked) else (digest.secret or "").strip() or None
    if chosen not in possible:
        raise UserError(f"The format for this target is {' or '.join(possible)}, not {asked!r}.")
    if chosen == "email":
        if not isinstance(secret, Locked):
            Account.parse(secret or "")
    elif secret and not (chosen in WEBHOOKS and WEBHOOKS[chosen].takes_secret):
        raise NeedlessSecretError(f"The {chosen} format has no signature. Leave the secret out.")
    if not digest.kinds or not set(digest.kinds) <= set(KINDS):
        raise UserError(f"The kinds of change are {', '.join(KINDS)}, not {', '.join(digest.kinds) or 'none'}.")
    language = digest.language.strip().lower() or _usual_language(chosen)
    if language not in LANGUAGES:
        raise UserError(f"The language is zh or en, not {digest.language!r}.")
    name = checked_name(digest.name, "digest")
    return replace(digest, name=name, target=target, format=chosen, secret=secret, language=language)


def _usual_language(form: str) -> str:
    """The chat apps are Chinese. A sheet or an e-mail follows the locale of the one who sets it up."""
    return locale_language() if form in ("xlsx", "email") else "zh"


def _robot_at(url: str) -> str | None:
    return next((name for name, webhook in WEBHOOKS.items() if urlsplit(url).hostname in webhook.hosts), None)


def _has_moved(before: Digest, target: str) -> bool:
    """A URL that is entered again counts as the one that was lost, unless it is another robot's."""
    if isinstance(before.target, Locked) and "://" in target:
        return _robot_at(checked_webhook(target.strip())) not in (None, before.format)
    return _place(target) != _place(before.target)


def _place(target: str) -> list[str] | str:
    """What a format is worked out from: a URL's host, or a file's suffix."""
    return target.split("/")[2:3] if "://" in target else Path(target).suffix


def checked_webhook(target: str) -> str:
    try:
        url = checked_url(target) if "://" in target else None
    except UserError:
        url = None
    if not url:
        raise UserError("The webhook's URL is not a web address. Paste it whole, from https:// on.")
    if "@" in urlsplit(url).netloc:
        raise UserError("A webhook's URL cannot hold a user and password. Use a token in its path, or a secret.")
    return url
