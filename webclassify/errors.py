"""What reaches people as a message, not as a traceback."""


class UserError(Exception):
    """Something the user can put right. The message names the cause and the remedy."""


class DatabaseUnavailableError(UserError):
    """The database cannot be reached, or cannot be written just now."""


class Cause:
    """Words that are stored as part of a problem, and by which the web UI knows it again."""

    HOST_NOT_FOUND = "host not found"
    CONNECTION_REFUSED = "connection refused"
    NO_PROXY = "proxy cannot be reached"
    TIMED_OUT = "timed out"
    CONNECTION_LOST = "connection lost"
    TOO_MANY_REDIRECTS = "too many redirects"
    ROBOTS = "forbidden by robots.txt"
    DENIED = "ruled out by allow or deny"
    LONG_PAUSE = "host asks for a long pause"
    STAND_IN = "a login page or the like in place of the stored article"
    HOST_DOWN = "host does not answer"
    GATE = "a firewall, captcha, login or maintenance page"
    ANOTHER_PAGE = "another page than the notice"
    NO_TEXT = "they come out empty"
    SENT_HOME = "the address now leads to the home page"
    HOME_PAGE = "the address is a home page, with many lists"
    ARTICLE = "the address is a single article"
    SILENCE = "nothing new for"  # and then how long
    COLUMNS = "columns need attention"  # after their number, and before their own problems
    KILLED = "its crawl is killed before it ends"
    NO_LIST = "no list of notices was found"
    NO_ROWS = "the list has no rows"
    NO_SCRIPTED_ROWS = "the page's script fetches no rows with links"
    EMPTY_SHELL = "the page is an empty shell that scripts fill"
    LIST_GONE = "the list is no longer where it was"
    LIST_MOVED = "the list has moved and is all new"
    LIST_RESHAPED = "the list's data has another form"
    MORE_PAGES = "the list has more pages, and its pager could not be followed"
    ERROR_FOR_ROWS = "the site sent an error in place of the rows"
    FIELDS_MISSING = "nothing was found for"  # and then their names
    NOT_DELIVERED = "did not take the message"  # and then why
    NO_SUCH_RECIPIENT = "refused some of the recipients"  # and then who, and why
    SET_ASIDE = "refused these for their content, and they are set aside"  # and then their titles
