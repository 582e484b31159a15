"""What travels with a request."""

import secrets
from dataclasses import dataclass, field
from typing import Any

from scrapy import Request

from webclassify.crawling.lead import Lead
from webclassify.crawling.outcomes import Outcome
from webclassify.store.attachments import Attachment
from webclassify.store.documents import Body


@dataclass
class Visit:
    """One lead being followed: through its redirects and retries, to the later parts and the files of its page."""

    lead: Lead
    token: int  # of its lease; only the holder can settle it
    keys: list[int] = field(default_factory=list)  # of every URL that it has leased; they are settled together
    leases_targets: bool = True  # so that a page is read once, however many redirects lead to it
    options: dict[str, Any] = field(default_factory=dict)  # the meta of each request: ``cookiejar`` and ``render``
    bodies: list[Body] = field(default_factory=list)
    files: list[Attachment] = field(default_factory=list)
    missing: dict[str, str] = field(default_factory=dict)  # parts and files that could not be had: the cause, by URL
    owes_files: bool = False  # some are missing for a cause that may pass
    was_owed: bool = False  # its link has failed before
    outcome: Outcome | None = None  # once it is settled

    @property
    def unlinked_url(self) -> str:
        """Stands in ``missing`` for the attachments that have no address."""
        return f"{self.lead.url}#attachments"


def last_failure(request: Request) -> str | None:
    """If the request is a retry, why the try before it failed."""
    failure: str | None = request.meta.get("last_failure")
    return failure


def new_token() -> int:
    return secrets.randbits(62)


def visit_of(request: Request) -> Visit | None:
    """None for a request that is not a spider's own, such as one for robots.txt."""
    visit: Visit | None = request.meta.get("visit")
    return visit
