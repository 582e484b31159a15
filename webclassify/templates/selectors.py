"""Users' CSS and XPath selectors, run by parsel under a time limit.

libxml2 cannot be interrupted, so each step of a path is given a first predicate that looks at the clock.
"""

import re
import time
from contextvars import ContextVar
from functools import lru_cache

from cssselect import SelectorError
from lxml import etree
from parsel import Selector, css2xpath
from parsel.xpathfuncs import set_xpathfunc

from webclassify.templates.document import Element

MAX_SECONDS = 2.0

_XPATH_START = re.compile(r"[/(@]|\.\.?(?:/|$)")
_TOKEN = re.compile(r"""\s*("[^"]*"|'[^']*'|\d[\d.]*|\.\d+|[^\W\d][\w.-]*(?::(?!:)[\w.*-]+)?|::|//|\.\.|[!<>]=|\S)""")
_NODE_TYPES = frozenset({"text", "node", "comment"})
_FUNCTIONS = _NODE_TYPES | {
    *("last", "position", "count", "name", "local-name", "string", "concat", "starts-with", "contains", "substring"),
    *("substring-before", "substring-after", "string-length", "normalize-space", "translate", "boolean", "not"),
    *("true", "false", "number", "sum", "floor", "ceiling", "round", "has-class"),
}
_CLOCK = "[in-time()]"
_deadline: ContextVar[float] = ContextVar("deadline")


class SelectorFailedError(Exception):
    """A selector ran out of time, or asked for what XPath cannot compute."""


def _in_time(_context: object) -> bool:
    if time.thread_time() > _deadline.get():
        raise SelectorFailedError(f"takes more than {MAX_SECONDS:g} seconds")
    return True


set_xpathfunc("in-time", _in_time)


def select(scope: Element, selector: str) -> list[Element | str]:
    """The elements, texts or attribute values that ``selector`` finds from ``scope``, in document order."""
    query = compile_selector(selector)
    _deadline.set(time.thread_time() + MAX_SECONDS)
    try:
        found = Selector(root=scope, type="html").xpath(query)
    except ValueError as error:
        raise SelectorFailedError("cannot be evaluated") from error
    return [hit.root if etree.iselement(hit.root) else hit.get() for hit in found]


@lru_cache(maxsize=4096)
def compile_selector(selector: str) -> str:
    """Return the XPath to run. Raise ``ValueError`` with the reason if there is none."""
    selector = selector.strip()
    if selector.startswith("xpath:") or _XPATH_START.match(selector):
        query = selector.removeprefix("xpath:")
    else:
        try:
            query = css2xpath(selector.removeprefix("css:"))
        except (SelectorError, RecursionError) as error:
            raise ValueError(f"not a CSS selector ({error}). XPath begins with /, ./ or xpath:") from error
    try:
        etree.XPath(query)
        etree.XPath(timed := _timed(query))
    except etree.XPathError as error:
        raise ValueError(f"not valid XPath ({error})") from error
    return timed


def _timed(query: str) -> str:
    tokens = _TOKEN.findall(query)
    written: list[str] = []
    after_operand = False  # XPath's own rule: after an operand, * and names are operators
    for index, token in enumerate(tokens):
        before, following = tokens[index - 1] if index else "", "".join(tokens[index + 1 : index + 2])
        is_name = token == "*" or token[0].isalpha() or token[0] == "_"
        if token == "$" or (is_name and ":" in token):
            raise ValueError(f"{token!r} is not allowed: only plain XPath 1.0 is. To take part of a text, use match")
        if is_name and after_operand:
            after_operand = False
        elif is_name and following in ("(", "::"):
            if following == "(" and token not in _FUNCTIONS:
                raise ValueError(f"there is no function {token}()")
        elif is_name or (token == ")" and before == "(" and tokens[index - 2] in _NODE_TYPES):
            after_operand = True
            token += "" if before == "@" else _CLOCK
        elif token == "//" and after_operand and before != ".":
            token, after_operand = f"/descendant-or-self::node(){_CLOCK}/", False
        else:
            after_operand = token in (")", "]") or token[0] in "\"'.0123456789"
        written.append(token)
    return " ".join(written)
