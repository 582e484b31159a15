"""Where a click leads: a plain ``href``, a ``javascript:`` one, or ``onclick``."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from webclassify.templates.document import Element
from webclassify.watch.notices.model import Reply
from webclassify.watch.notices.scripts.tab import Tab

MAX_HANDLER = 2000
MAX_CLICKS = 1000

_GOES_TO = re.compile(
    r"""[\s;]*(?:javascript:\s*)?(?:\w+\.)*(?:location(?:\.href)?\s*=|(?:open|location\.(?:assign|replace))\s*\()"""
    r"""\s*(['"])([^'"\\]+)\1\s*(?:[,);]|$)"""
)
_STRING = re.compile(r"""[(,]\s*(['"])([^'"\\]+)\1\s*(?=[,)])""")
_DOES_NOTHING = re.compile(r"(?:[\s;]|javascript:|void\s*\(?\s*0?\s*\)?|return\s+false)*")
_ADDRESS = re.compile(r"(?:https?:|\.{0,2})/[^\s<>]+|[\w./-]*\.[a-z]{2,5}(?:\?\S*)?|\?\w+=\S*", re.ASCII)


def handler_of(element: Element) -> str:
    """The code that a click on the element runs."""
    href = element.get("href", "").strip()
    code = unquote(href[11:]) if href[:11].lower() == "javascript:" else ""
    handler = f"{element.get('onclick', '')};{code}"[:MAX_HANDLER].strip(";")
    return "" if _DOES_NOTHING.fullmatch(handler) else handler


def stated_target(element: Element) -> str | None:
    """The address as the page writes it, not yet resolved, where no script need be run to know it."""
    href = element.get("href", "").strip() if element.tag == "a" else ""
    if href and not href.lower().startswith(("#", "javascript:")):
        return href
    if stated := element.get("data-href") or element.get("data-url"):
        return str(stated)
    return found[2] if (found := _GOES_TO.match(handler_of(element))) else None


def clicked_targets(elements: Sequence[Element], reply: Reply) -> dict[Element, str]:
    """Where each one's handler goes. If its function is not at hand, the address that it is given."""
    elements, reached = elements[:MAX_CLICKS], {}
    if elements and (reply.has_scripts or "tab" in reply.memo):
        serials = Tab.of(reply).serials(elements)
        targets = Tab.of(reply).after(follow=serials).report.targets
        reached = {element: targets.get(serial) for element, serial in zip(elements, serials, strict=True)}
    return {element: href for element in elements if (href := reached.get(element) or passed_address(element))}


def passed_address(element: Element) -> str | None:
    return next((found[2] for found in _STRING.finditer(handler_of(element)) if is_address(found[2])), None)


def is_address(text: str) -> bool:
    return _ADDRESS.fullmatch(text) is not None
