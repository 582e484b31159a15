"""What one attachment may cost, and why one goes unread."""

MAX_SECONDS = 60
MAX_MEMORY = 2 * 2**30
MAX_BYTES = 512 * 2**20  # of the file, and of all that is unpacked from it
MAX_MEMBERS = 10_000
MAX_NESTING = 3
MAX_PAGES = 5_000
MAX_CHARACTERS = 2_000_000

ENCRYPTED = "encrypted"
DAMAGED = "damaged"
SCAN = "scan: it has pictures but no text"
EMPTY = "empty: it has no text"
NEEDS_LIBREOFFICE = "needs LibreOffice, which is not installed"


class UnreadError(Exception):
    """Reading stops here. The message is the cause, as the ``unread`` column gives it."""


class LimitError(UnreadError):
    """A limit on the whole attachment is reached, so the rest of a zip is not tried either."""
