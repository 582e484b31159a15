"""Which parts of a page's scripts run when it is shown, as against those that wait for a click or are never called."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from webclassify.isolation import restrain, run_isolated

MAX_SECONDS = 5
MAX_MEMORY = 2**29
_HARMLESS_LENGTH = 1000  # characters

_FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition")
_NAMES = ("identifier", "property_identifier", "shorthand_property_identifier")
# Members that a library or the browser calls without being asked to by a reader
_HOOK = re.compile(
    r"mounted|created|beforeMount|setup|componentDidMount|on(?:load|show|ready|readystatechange)|ready|success|done"
    r"|complete|jump|callback|back_?fn|(?:on)?(?:page_?(?:change|click)\w*|changePage)",
    re.IGNORECASE,
)
_EVENT = r"(?:dbl)?click|submit|change|input|blur|focus|key\w+|mouse\w+|touch\w+|tap|(?:before)?unload|tool"
_WAITS = re.compile(
    rf"""\.(?:{_EVENT})$|\.(?:on|one|bind|live|delegate|addEventListener)\(.*["'](?:{_EVENT})|confirm"""
)
_HANDLER_SLOT = re.compile(rf"on(?:{_EVENT})")
_ASKS = re.compile(r"\b(?:confirm|prompt)\s*\(")
_RECEIVES = re.compile(r"(?:success|complete|done|onload|onreadystatechange|cols)\b")
_ONLY_TELLS = re.compile(r"(?:alert|msg|toast|tips?|log|error|reload|back)$", re.IGNORECASE)
_ARGUMENTS_READ = 200  # characters


def trace(source: str, started: str, calls: Sequence[int]) -> dict[int, bool]:
    """Of the calls at these positions, those that run, each with whether its reply is shown.

    ``started`` is code outside the source that runs too, as in ``<body onload>``. tree-sitter can take gigabytes or
    crash on a few pages of broken code, so a long script is parsed in another process. Past its limits, no call runs.
    """
    if len(source) <= _HARMLESS_LENGTH:
        return _Flow(source, started).trace(calls)
    output, status = run_isolated(__name__, json.dumps([source, started, calls]).encode(), MAX_SECONDS)
    return dict(json.loads(output)) if status == 0 else {}


class _Flow:
    def __init__(self, source: str, started: str) -> None:
        parser = Parser(Language(tree_sitter_javascript.language()))
        self._root = parser.parse(re.sub(r"[^\x01-\x7f]", "_", source).encode()).root_node  # a byte a character
        self._started = set(re.findall(r"[\w$]+", started))
        self._mentions: dict[str, list[Node]] = defaultdict(list)
        for node in _descendants(self._root):
            if node.type in _NAMES and not _is_being_defined(node):
                self._mentions[_text(node)].append(node)
        self._runs: dict[int, bool] = {}

    def trace(self, calls: Sequence[int]) -> dict[int, bool]:
        nodes = {at: self._root.descendant_for_byte_range(at, at + 1) for at in calls}
        return {at: _shows_reply(node) for at, node in nodes.items() if self._is_reached(node)}

    def _is_reached(self, node: Node | None, depth: int = 0) -> bool:
        while node and node.type not in _FUNCTIONS:
            if node.type == "if_statement" and _ASKS.search(_text(node.child_by_field_name("condition"))):
                return False
            if node.type in ("string", "ERROR") or (node.type == "arguments" and _waits_for_reader(node)):
                return False
            node = node.parent
        if not node:
            return True
        if node.id not in self._runs:
            self._runs[node.id] = False  # a function that only calls itself is not run by that
            self._runs[node.id] = depth < 50 and self._is_called(node, depth + 1)
        return self._runs[node.id]

    def _is_called(self, function: Node, depth: int) -> bool:
        name = _name_of(function)
        if not name or _HOOK.fullmatch(name):
            return self._is_reached(function.parent, depth)
        if _HANDLER_SLOT.fullmatch(name):
            return False
        mentions = (node for node in self._mentions[name] if not _fills_handler_slot(node))
        return name in self._started or any(self._is_reached(node, depth) for node in mentions)


def _text(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def _descendants(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += node.children


def _name_of(function: Node) -> str:
    """That by which it is called; none for a callback, or for a function that is called where it stands."""
    if function.type in ("function_declaration", "method_definition"):
        return _text(function.child_by_field_name("name"))
    holder = function.parent
    if not holder or holder.type not in ("variable_declarator", "assignment_expression", "pair"):
        return ""
    return _text(holder.children[0]).strip("'\"").rpartition(".")[2]


def _is_being_defined(name: Node) -> bool:
    place = name.parent if name.parent and name.parent.type == "member_expression" else name
    holder = place.parent
    kinds = (*_FUNCTIONS[:2], "method_definition", "variable_declarator", "assignment_expression", "pair")
    fields = ("name", "left", "key")
    return bool(holder and holder.type in kinds and place in map(holder.child_by_field_name, fields))


def _fills_handler_slot(name: Node) -> bool:
    holder = name.parent
    is_assigned = holder and holder.type == "assignment_expression"
    return bool(holder and is_assigned and _HANDLER_SLOT.fullmatch(_text(holder.children[0]).rpartition(".")[2]))


def _waits_for_reader(arguments: Node) -> bool:
    """Whether these are the arguments of ``$(…).click``, ``addEventListener('submit'`` or a dialogue."""
    assert arguments.parent
    callee = "." + _text(arguments.parent.child_by_field_name("function")).rpartition(".")[2]
    strings = "".join(_text(child) for child in arguments.named_children if child.type == "string")
    return bool(_WAITS.search(callee) or _WAITS.search(f"{callee}({strings[:_ARGUMENTS_READ]}"))


def _shows_reply(call: Node | None) -> bool:
    """Whether the call around this node hands its reply to something that does more than tell how it went."""
    while call and call.type != "call_expression":
        call = call.parent
    if not call or not call.parent:
        return False
    if call.parent.type not in ("expression_statement", "member_expression"):
        return True  # it is awaited, returned or kept
    if _text(call.child_by_field_name("function")).endswith((".open", ".load")):
        return True  # the first has its receiver elsewhere, and the second is its own
    return any(map(_does_more_than_tell, _receivers(call)))


def _receivers(call: Node) -> Iterator[Node]:
    """Its callbacks, also those in its options and in a ``.then`` or ``.done`` after it."""
    arguments = call.child_by_field_name("arguments")
    for place, argument in enumerate(arguments.named_children if arguments else ()):
        if argument.type == "object":
            yield from (member for member in argument.named_children if _RECEIVES.match(_text(member).lstrip("'\"")))
        elif argument.type in _FUNCTIONS or (place and argument.type in ("identifier", "member_expression")):
            yield argument
    while (link := call.parent) and link.type == "member_expression" and link.parent:
        call = link.parent
        if _text(link.child_by_field_name("property")) in ("then", "done", "success", "always"):
            yield call.children[-1]


def _does_more_than_tell(receiver: Node) -> bool:
    """A receiver that is only named is taken on trust, as it may be in a script file."""
    inner = list(_descendants(receiver))
    if not any(node.type in _FUNCTIONS for node in inner):
        return True
    calls = (_text(node.child_by_field_name("function")) for node in inner if node.type == "call_expression")
    assigned = (_text(node.children[0]) for node in inner if node.type.endswith("assignment_expression"))
    return any(not _ONLY_TELLS.search(name) for name in calls) or any("location" not in name for name in assigned)


if __name__ == "__main__":
    restrain(MAX_SECONDS, MAX_MEMORY)
    *scripts, positions = json.load(sys.stdin)
    print(json.dumps(list(_Flow(*scripts).trace(positions).items())))
