"""The value of a simple JavaScript expression: literals, variables, ``+``, ``-``, ``*``, ``?:`` and a few calls.

There are no loops and no side effects. What cannot be worked out is an ``Unknown``, which in a string is ‹name›.
"""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

from webclassify.watch.notices.scripts import NAME, STRING, Scripts

MAX_STEPS = 2000
MAX_DEPTH = 40
MAX_STRING = 20_000

PLACEHOLDER = re.compile(r"‹([\w$]*)›")
_TOKEN = re.compile(
    rf"\s*+({STRING}|\d{{1,18}}+|{NAME}|‹\w*+›|[=!]==?|[<>]=|=>|\|\||&&|\+\+|--|\S|)", re.DOTALL | re.ASCII
)
_ESCAPE = re.compile(r"\\(?:u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|(.))", re.DOTALL)
_INTERPOLATION = re.compile(r"\$\{([^{}]*+)\}")
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_BINDING = {"||": 1, "&&": 1, "==": 2, "===": 2, "!=": 2, "!==": 2, "<": 2, ">": 2, "<=": 2, ">=": 2}
_BINDING |= {"+": 3, "-": 3, "*": 4}
_UNCHANGED = frozenset({"String", "escape", "encodeURI", "URLSearchParams", "param"})


@dataclass(frozen=True, slots=True)
class Unknown:
    name: str = ""


class JsonText(str):
    """What ``JSON.stringify`` gave."""


class _TooLongError(Exception):
    pass


def as_text(value: Any) -> str:
    if isinstance(value, Unknown):
        return f"‹{value.name}›"
    if isinstance(value, dict):
        return urlencode({key: "" if isinstance(inner, Unknown) else as_text(inner) for key, inner in value.items()})
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def as_json(value: Any) -> JsonText:
    return JsonText(json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=lambda _: ""))


def as_number(value: Any) -> int | None:
    if isinstance(value, str) and re.fullmatch(r"[0-9]{1,18}", value.strip()):
        return int(value)
    return value if type(value) is int else None


class Evaluation:
    """Values in one page's scripts. ``given`` overrides variables; ``used`` collects those that were read.

    A parameter takes its value from a call at a position that ``runs``.
    """

    def __init__(
        self, scripts: Scripts, given: Mapping[str, Any] | None = None, runs: Callable[[int], bool] = lambda _: True
    ) -> None:
        self.scripts = scripts
        self.runs = runs
        self.given = given or {}
        self.used: dict[str, Any] = {}
        self.steps = self.depth = 0
        self._pending: set[int] = set()

    def value(self, position: int) -> Any:
        try:
            return _Reader(self, self.scripts.source, position).expression()
        except _TooLongError:
            return Unknown()

    def arguments(self, position: int, source: str | None = None) -> list[Any]:
        """Those of a call, from just after its bracket. ``source`` is code outside the scripts, as in ``onclick``."""
        try:
            return _Reader(self, source or self.scripts.source, position, -1 if source else None).sequence(")")
        except _TooLongError:
            return []

    def variable(self, name: str, position: int, *, member: bool = False) -> Any:
        value = self.given[name] if name in self.given else self._look_up(name, position, member)
        self.used[name] = value
        return value

    def _look_up(self, name: str, position: int, member: bool) -> Any:
        scripts = self.scripts
        if not member and (function := scripts.function_with(name, position)):
            index = function.parameters.index(name)
            for call in (at for at in scripts.calls_of(function) if self.runs(at - 1)):
                passed = self._once(call, arguments=True)
                if isinstance(passed, list) and index < len(passed) and not isinstance(passed[index], Unknown):
                    return passed[index]
            return Unknown(name)
        at = scripts.assignment(name, position, member=member)
        if at in self._pending:  # page = page + 1
            at = scripts.assignment(name, at or 0, member=member)
        value = Unknown() if at is None else self._once(at)
        return Unknown(name) if value == Unknown() else value

    def _once(self, position: int, *, arguments: bool = False) -> Any:
        if position in self._pending:
            return Unknown()
        self._pending.add(position)
        try:
            reader = _Reader(self, self.scripts.source, position)
            return reader.sequence(")") if arguments else reader.expression()
        finally:
            self._pending.remove(position)


class _Reader:
    """Recursive descent that computes as it reads. ``place`` is where in the scripts its variables are looked up."""

    def __init__(self, evaluation: Evaluation, source: str, position: int, place: int | None = None) -> None:
        self._evaluation, self._source, self._position = evaluation, source, position
        self._place = position if place is None else place

    def expression(self) -> Any:
        self._evaluation.depth += 1
        try:
            if self._evaluation.depth > MAX_DEPTH:
                raise _TooLongError
            value = self._binary(0)
            if not self._accept("?"):
                return value
            then = self.expression()
            otherwise = self.expression() if self._accept(":") else Unknown()
            return then if value else otherwise
        finally:
            self._evaluation.depth -= 1

    def sequence(self, closer: str) -> list[Any]:
        values = []
        while not self._accept(closer):
            values.append(self.expression())
            if not self._accept(","):
                self._accept(closer)
                break
        return values

    def _binary(self, floor: int) -> Any:
        left = self._operand()
        while _BINDING.get(operator := self._peek(), 0) > floor:
            self._take()
            left = _operate(operator, left, self._binary(_BINDING[operator]))
        return left

    def _operand(self) -> Any:
        while (token := self._take()) in ("new", "await", "async", "++", "--"):
            pass
        value = self._primary(token)
        name = token
        while True:
            if self._accept("."):
                owner, name = name, self._take()
                if owner in ("this", "that", "self", "_this", "vm") and self._peek() != "(":
                    value = self._evaluation.variable(name, self._place, member=True)
                elif isinstance(value, dict) and name in value:
                    value = self._evaluation.used[name] = self._evaluation.given.get(name, value[name])
                elif self._peek() != "(":
                    value = Unknown(name)
            elif self._accept("["):
                index = self.sequence("]")
                value = Unknown(index[0] if index and isinstance(index[0], str) else "")
            elif self._accept("("):
                value = self._call(name, value, self.sequence(")"))
            elif self._accept("=>"):
                value = Unknown() if self._skip("{") else self.expression() and Unknown()
            elif not self._accept("++"):
                return value

    def _primary(self, token: str) -> Any:
        if token[:1] in ("'", '"', "`"):
            return self._string(token)
        if PLACEHOLDER.fullmatch(token):  # in a handler that a script writes
            return token
        if token.isascii() and token.isdigit():
            return int(token)
        if token == "(":
            return (self.sequence(")") or [Unknown()])[-1]
        if token == "[":
            return self.sequence("]")
        if token == "{":
            return self._object()
        if token == "-":
            return _operate("-", 0, self._primary(self._take().replace("-", "")))
        if token == "function":
            if self._peek() != "(":
                self._take()
            self._skip("(")
            self._skip("{")
            return Unknown()
        if token in _CONSTANTS:
            return _CONSTANTS[token]
        is_variable = re.fullmatch(NAME, token) and self._peek() not in ("(", "=>")
        return self._evaluation.variable(token, self._place) if is_variable else Unknown()

    def _string(self, token: str) -> str:
        def interpolate(found: re.Match[str]) -> str:
            return _bounded(as_text(_Reader(self._evaluation, found[1], 0, self._place).expression()))

        text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else found[2], _bounded(token)[1:-1])
        return _bounded(_INTERPOLATION.sub(interpolate, text)) if token[0] == "`" else text

    def _object(self) -> dict[str, Any]:
        end = self._closer(self._position - 1)
        entries = {}
        while (key := self._take().strip("'\"")) not in ("}", ""):
            if self._accept(":"):
                entries[key] = self.expression()
            elif not (self._skip("(") and self._skip("{")):  # not a method, so {page} for {page: page}
                entries[key] = self._evaluation.variable(key, self._place)
            if not self._accept(","):
                self._accept("}")
                break
        self._position = end or self._position
        return entries

    def _call(self, name: str, owner: Any, arguments: list[Any]) -> Any:
        first = arguments[0] if arguments else Unknown()
        if name == "stringify":
            return JsonText(_bounded(as_json(first)))
        if name in ("parseInt", "Number"):
            return first if as_number(first) is None else as_number(first)
        if name == "encodeURIComponent":
            return first if isinstance(first, Unknown) else _bounded(quote(as_text(first), safe=""))
        if name in ("$", "getElementById") and isinstance(first, str):
            value = self._evaluation.scripts.inputs.get(first.removeprefix("#"))
            return Unknown() if value is None else {"value": value}
        if name == "val" and isinstance(owner, dict):
            return owner.get("value")
        if name in ("toString", "trim"):
            return owner
        return first if name in _UNCHANGED else Unknown()

    def _skip(self, opener: str) -> bool:
        if not self._accept(opener):
            return False
        self._position = self._closer(self._position - 1) or len(self._source)
        return True

    def _closer(self, opener: int) -> int | None:
        scripts = self._evaluation.scripts
        return scripts.closers.get(opener) if self._source is scripts.source else None

    def _peek(self) -> str:
        return self._match()[1]

    def _take(self) -> str:
        self._evaluation.steps += 1
        if self._evaluation.steps > MAX_STEPS:
            raise _TooLongError
        found = self._match()
        self._position = found.end()
        return found[1]

    def _accept(self, token: str) -> bool:
        return self._peek() == token and bool(self._take())

    def _match(self) -> re.Match[str]:
        found = _TOKEN.match(self._source, self._position, self._position + MAX_STRING + 1)
        assert found  # the pattern matches nothing too
        return found


def _operate(operator: str, left: Any, right: Any) -> Any:
    if operator in ("||", "&&"):
        return left if (bool(left) and not isinstance(left, Unknown)) == (operator == "||") else right
    if operator == "+" and (isinstance(left, str) or isinstance(right, str)):
        return _bounded(as_text(left) + as_text(right))
    a, b = as_number(left), as_number(right)
    if operator[0] in "=!":
        return (left == right or (a is not None and a == b)) == (operator[0] == "=")
    if a is None or b is None:
        both_unknown = operator == "+" and isinstance(left, Unknown) and isinstance(right, Unknown)
        return as_text(left) + as_text(right) if both_unknown else Unknown()
    result = {"+": a + b, "-": a - b, "*": a * b, "<": a < b, ">": a > b, "<=": a <= b, ">=": a >= b}[operator]
    return result if abs(result) < 2**63 else Unknown()


def _bounded(text: str) -> str:
    if len(text) > MAX_STRING:
        raise _TooLongError
    return text
