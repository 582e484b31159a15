"""A stored problem in plain words, for the screens and the digests."""

import re

from webclassify.crawling.verdict import is_refusal
from webclassify.entities import ENTER_AGAIN
from webclassify.errors import Cause

_UNREACHABLE = "The site cannot be reached. Check the address."
_REDESIGNED = "The site seems to be redesigned. Detect the list again."
# What to say of each cause. {} is what follows it in the problem.
_CAUSES = {
    Cause.HOST_NOT_FOUND: _UNREACHABLE,
    Cause.CONNECTION_REFUSED: _UNREACHABLE,
    Cause.NO_PROXY: "The proxy cannot be reached. Check its address.",
    Cause.TIMED_OUT: "The site did not answer in time.",
    Cause.CONNECTION_LOST: "The site broke off the connection.",
    Cause.TOO_MANY_REDIRECTS: "The site redirects without end.",
    Cause.STAND_IN: "The site shows a login page or the like in its place.",
    Cause.ROBOTS: "The site's robots.txt forbids this page.",
    Cause.DENIED: "The allow or deny rules keep this page out.",
    Cause.LONG_PAUSE: "The site asks for a long pause.",
    Cause.HOST_DOWN: "The site does not answer.",
    Cause.GATE: "The site shows a firewall, captcha, login or maintenance page.",
    Cause.ANOTHER_PAGE: "The site shows another page in the notice's place.",
    Cause.NO_TEXT: "The newest notices have no text. Try a browser.",
    Cause.SENT_HOME: "The address now leads to the home page. Find the column's new one.",
    Cause.HOME_PAGE: "This is a home page. Give the address of one column.",
    Cause.ARTICLE: "This is one article. Give the address of its column.",
    Cause.SILENCE: "Nothing new for {}. It may have moved.",
    Cause.COLUMNS: "Some columns need attention {}.",
    Cause.KILLED: "Its check is killed before it ends. Memory may be short.",
    Cause.NO_LIST: "No list of notices was found on the page.",
    Cause.NO_ROWS: "The list has no rows.",
    Cause.NO_SCRIPTED_ROWS: "Scripts write this list. Load it with a browser.",
    Cause.EMPTY_SHELL: "Scripts write this page, so only a browser can read it.",
    Cause.LIST_GONE: _REDESIGNED,
    Cause.LIST_MOVED: _REDESIGNED,
    Cause.LIST_RESHAPED: _REDESIGNED,
    Cause.MORE_PAGES: "The list has more pages than could be read. Load it with a browser.",
    Cause.ERROR_FOR_ROWS: "The site sent an error in place of the list.",
    Cause.FIELDS_MISSING: "Nothing was found for {} on the page.",
    Cause.NOT_DELIVERED: "The message was not taken: {}",
    Cause.NO_SUCH_RECIPIENT: "Some recipients were refused: {}",
    Cause.SET_ASIDE: "The robot refused some entries for their content.",
    ENTER_AGAIN: "The key under which it was saved is missing here, so its {} must be entered again.",
    **dict.fromkeys(
        ("TLS older than 1.2", "TLS without secure renegotiation", "TLS with a weak"),
        "The site's encryption is out of date. The server's operator can allow it with WEBCLASSIFY_OLD_TLS_HOSTS.",
    ),
    "private address": (
        "That address is on a private network, which is closed. The server's operator can open it with "
        "WEBCLASSIFY_ALLOWED_NETWORKS."
    ),
}
_CAUSE = re.compile(rf"(?P<cause>{'|'.join(map(re.escape, _CAUSES))}):? ?(?P<rest>.*)|HTTP (?P<status>\d+)")


def in_plain_words(problem: str) -> str:
    """By the first cause that it names."""
    if not (found := _CAUSE.search(problem)):
        return problem
    if status := found["status"]:
        return _of_status(status)
    return _CAUSES[found["cause"]].format(found["rest"].rstrip("."))


def _of_status(status: str) -> str:
    if status in ("404", "410"):
        return f"The site has no such page (HTTP {status})."
    if is_refusal(f"HTTP {status}"):
        return f"The site refused (HTTP {status}). It may need a cookie or a browser."
    return f"The site answered with an error (HTTP {status})."
