"""Where a click leads: a plain ``href``, a ``javascript:`` one, or ``onclick``."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from webclassify.templates.document import Element
from webclassify.watch.notices.expressions import Evaluation, as_text
from webclassify.watch.notices.flow import trace
from webclassify.watch.notices.scripts import NAME, Function, Scripts

MAX_HANDLER = 2000

_GOES_TO = re.compile(r"\blocation(?:\.href)?\s*+=(?!=)|\b(?:open|navigate|location\.(?:assign|replace))\s*+\(")
_CALL = re.compile(rf"(?<![\w$])({NAME})\s*+\(")
_ADDRESS = re.compile(r"(?:https?:|\.{0,2})/[^\s<>]+|[\w./-]*\.[a-z]{2,5}(?:\?\S*)?|\?\w+=\S*", re.ASCII)


def handler_of(element: Element) -> str:
    """The code that a click on the element runs."""
    href = element.get("href", "").strip()
    code = unquote(href[11:]) if href[:11].lower() == "javascript:" else ""
    return f"{element.get('onclick', '')};{code}"[:MAX_HANDLER].strip(";")


def target_of(element: Element, scripts: Scripts) -> str | None:
    """The address as the page writes it, not yet resolved."""
    href = element.get("href", "").strip() if element.tag == "a" else ""
    if href and not href.lower().startswith(("#", "javascript:")):
        return href
    if stated := element.get("data-href") or element.get("data-url"):
        return str(stated)
    return scripted_target(handler, scripts) if (handler := handler_of(element)) else None


def called_functions(handler: str, scripts: Scripts) -> Iterator[tuple[Function, dict[str, Any]]]:
    """The page's own functions that the handler calls, each with the values of its parameters."""
    for name, arguments in _calls(handler, scripts):
        if function := scripts.functions.get(name):
            yield function, dict(zip(function.parameters, arguments, strict=False))


def scripted_target(handler: str, scripts: Scripts) -> str | None:
    for found in _GOES_TO.finditer(handler):
        if address := _known(next(iter(Evaluation(scripts).arguments(found.end(), handler)), None)):
            return address
    for function, given in called_functions(handler, scripts):
        # Of several ways out, as for the first page and the others, the one that uses the arguments.
        ways = [(Evaluation(scripts, given), found.end()) for found in scripts.find(_GOES_TO, function)[:5]]
        known = [(address, evaluation) for evaluation, at in ways if (address := _known(evaluation.value(at)))]
        if known:
            return max(known, key=lambda way: bool(way[1].used.keys() & given.keys()))[0]
    # The function is in a file of its own, but is given the address.
    passed = (value for _, arguments in _calls(handler, scripts) for value in arguments if isinstance(value, str))
    return next((value for value in passed if is_address(value)), None)


def own_redirect(scripts: Scripts) -> str | None:
    """Where the page's script goes by itself, rather than on a click."""
    ways = {found.start(): found.end() for found in scripts.find(_GOES_TO)}
    running = trace(scripts.source, "", list(ways)) if ways else {}
    return next(filter(None, (_known(Evaluation(scripts).value(ways[at])) for at in running)), None)


def _calls(handler: str, scripts: Scripts) -> Iterator[tuple[str, list[Any]]]:
    for found in list(_CALL.finditer(handler))[:3]:
        yield found[1], Evaluation(scripts).arguments(found.end(), handler)


def _known(value: Any) -> str | None:
    return as_text(value) if isinstance(value, str) and value and "‹›" not in value else None


def is_address(text: str) -> bool:
    return _ADDRESS.fullmatch(text) is not None
