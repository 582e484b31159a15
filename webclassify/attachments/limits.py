"""What one attachment may cost, and why one goes unread."""

MAX_SECONDS = 60
MAX_SECONDS_LATER = 600  # when no crawl waits for it
MAX_MEMORY = 2 * 2**30
MAX_BYTES = 512 * 2**20  # of the file, and of all that is unpacked from it
MAX_MEMBERS = 10_000
MAX_NESTING = 3
MAX_PAGES = 5_000
MAX_CHARACTERS = 2_000_000

ENCRYPTED = "encrypted"
DAMAGED = "damaged"
EMPTY = "empty: it has no text"
NEEDS_LIBREOFFICE = "needs LibreOffice, which is not installed"
TOO_MUCH_TEXT = f"limit: text after {MAX_CHARACTERS:,} characters"

# Why a scan stays unread
NEEDS_OCR = "OCR needs webclassify's 'ocr' extra: pip install '.[ocr]' in its folder, then run webclassify reprocess"
OCR_OUT_OF_TIME = "OCR reached the time limit, and webclassify reprocess allows more"
OCR_FOUND_NOTHING = "OCR found none"
OCR_FAILED = "OCR failed"
PICTURE_UNREADABLE = "OCR cannot open them"


class UnreadError(Exception):
    """Reading stops here. The message is the cause, as the ``unread`` column gives it."""


class LimitError(UnreadError):
    """A limit on the whole attachment is reached, so the rest of a zip is not tried either."""


def scan(why: str, scanned: int = 1, pages: int = 1) -> str:
    which = "it has" if scanned == pages else f"{scanned} of {pages} pages have"
    return f"scan: {which} pictures but no text. {why}"


def require_pages(count: int) -> None:
    if count > MAX_PAGES:
        raise UnreadError(f"limit: more than {MAX_PAGES:,} pages")
