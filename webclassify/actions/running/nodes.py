"""Send a run to a scrapyd node, and follow it there."""

import base64
import json
from collections.abc import Mapping
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any
from urllib.parse import unquote, urlencode, urlsplit
from urllib.request import Request, urlopen

import sqlalchemy as sa

from webclassify.crawling.arguments import SECRET_ARGUMENTS, CrawlArguments
from webclassify.errors import UserError
from webclassify.store.database import SECRET_OPTIONS, resolve_url

PROJECT = "webclassify"
TIMEOUT_SECONDS = 60
GLANCE_SECONDS = 3  # for a job's state, which screens wait for


@dataclass(frozen=True, repr=False)
class Node:
    """A scrapyd to which the project is deployed: ``http://[user:password@]host:6800``."""

    url: str

    def __post_init__(self) -> None:
        if not self.url.startswith(("http://", "https://")):
            raise UserError("A scrapyd node is given by its URL, such as http://localhost:6800.")

    def __repr__(self) -> str:
        scheme, _, rest = self.url.partition("//")
        return f"{scheme}//{rest.rpartition('@')[2].rstrip('/')}"

    def schedule(self, spider: str, arguments: Mapping[str, str], settings: Mapping[str, object] | None = None) -> str:
        """Start a job and return its id.

        scrapyd logs a job's arguments, so the database's password is not sent: the node finds it in ``PGPASSWORD``
        or ``~/.pgpass``. Other secrets are sealed. A seed file is read here, as the node does not have it.
        """
        db = resolve_url(arguments.get("db")).difference_update_query(SECRET_OPTIONS)
        sent = {**arguments, "db": sa.URL.create(db.drivername, db.username, None, *db[3:]).render_as_string()}
        shared = {name: text for name, text in sent.items() if name in ("seeds", *SECRET_ARGUMENTS)}
        sent |= CrawlArguments.parse(shared).to_save(shared)
        options = [("setting", f"{name}={value}") for name, value in (settings or {}).items()]
        return str(self._ask("schedule.json", [("spider", spider), *sent.items(), *options], post=True)["jobid"])

    def state(self, job: str) -> str | None:
        """``pending``, ``running`` or ``finished``; None for a job that the node does not know."""
        state: str | None = self._ask("status.json", [("job", job)])["currstate"]
        return state

    def cancel(self, job: str) -> None:
        """Stop the job as Ctrl-C would, so that it can be resumed."""
        self._ask("cancel.json", [("job", job)], post=True)

    def log(self, spider: str, job: str) -> str:
        return self._open(f"logs/{PROJECT}/{spider}/{job}.log").decode(errors="replace")

    def _ask(self, endpoint: str, values: list[tuple[str, str]], *, post: bool = False) -> dict[str, Any]:
        form = urlencode([("project", PROJECT), *values])
        reply = self._open(endpoint, form.encode()) if post else self._open(f"{endpoint}?{form}", wait=GLANCE_SECONDS)
        try:
            answer: dict[str, Any] = json.loads(reply)
        except ValueError:
            raise UserError(f"{self} does not answer as scrapyd does.") from None
        if answer.get("status") != "ok":
            raise UserError(f"The scrapyd at {self} refused: {answer.get('message')}")
        return answer

    def _open(self, path: str, data: bytes | None = None, wait: float = TIMEOUT_SECONDS) -> bytes:
        request, parts = Request(f"{self}/{path}", data), urlsplit(self.url)
        if parts.username:
            credentials = f"{unquote(parts.username)}:{unquote(parts.password or '')}".encode()
            request.add_unredirected_header("Authorization", f"Basic {base64.b64encode(credentials).decode()}")
        try:
            with urlopen(request, timeout=wait) as reply:
                return bytes(reply.read())
        except (OSError, HTTPException, ValueError) as error:
            raise UserError(f"Cannot reach the scrapyd at {self}: {getattr(error, 'reason', error)}.") from None
