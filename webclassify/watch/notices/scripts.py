"""A page's inline scripts: their functions, calls and variables. Nothing is run; see ``expressions``."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from webclassify.templates import Document

MAX_CHARACTERS = 300_000
MAX_MATCHES = 50  # of one pattern

NAME = r"[A-Za-z_$][\w$]*+"
STRING = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`(?:[^`\\]|\\.)*+`?"""
# Where a value is expected, a slash begins a regular expression. Its quotes, brackets and slashes are not code.
_REGEX = r"([(,=:\[!&|?{;]|=>|\breturn)\s*+/(?![*/])(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*+\]?)*+/?"
_NOT_CODE = re.compile(rf"({STRING})|{_REGEX}|(?<![\\:])//[^\n]*|/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_IS_CODE = re.compile(r"^\s*$|script|module", re.IGNORECASE)
_BRACKET = re.compile(rf"{STRING}|[(){{}}\[\]]", re.DOTALL)
_PARAMETERS = r"\(([^(){}]{0,200})\)\s*+"
_FUNCTION = re.compile(
    rf"(?<![\w$])(?!(?:if|for|while|switch|catch|function)\b)({NAME})\s*+"
    rf"(?:[=:]\s*+(?:async\s*+)?(?:function\s*+)?)?{_PARAMETERS}(?:=>\s*+)?\{{"
)
_ASSIGNMENT = re.compile(rf"(?<![\w$])({NAME})\s*+(?:(=)(?![=>])|:)")
_CALL = re.compile(rf"(?<![\w$])({NAME})\s*+\(")


@dataclass(frozen=True, slots=True)
class Function:
    name: str
    parameters: list[str]
    start: int
    end: int


class Scripts:
    """Positions are indexes into ``source``, which has no comments, and ``/_/`` for each regular expression.

    ``inputs`` holds form values by id.
    """

    def __init__(self, source: str, inputs: Mapping[str, str] | None = None) -> None:
        self.source = _NOT_CODE.sub(_blanked, source[:MAX_CHARACTERS])
        self.inputs = inputs or {}
        self._found: dict[tuple[re.Pattern[str], int], list[re.Match[str]]] = {}

    @classmethod
    def of(cls, document: Document) -> "Scripts":
        code = (script.text or "" for script in document.root.iter("script") if _IS_CODE.search(script.get("type", "")))
        inputs = {field.get("id", ""): field.get("value", "") for field in document.root.iter("input")}
        return cls("\n;".join(code), inputs)

    def find(self, pattern: re.Pattern[str], within: Function | None = None) -> list[re.Match[str]]:
        start, end = (within.start, within.end) if within else (0, len(self.source))
        if (pattern, start) not in self._found:  # every row of a list asks the same
            self._found[pattern, start] = list(islice(pattern.finditer(self.source, start, end), MAX_MATCHES))
        return self._found[pattern, start]

    @cached_property
    def closers(self) -> dict[int, int]:
        """For each opening bracket, the position after its closing one."""
        closers, opened = {}, []
        for found in _BRACKET.finditer(self.source):
            if found[0] in ("(", "{", "["):
                opened.append(found.start())
            elif found[0] in (")", "}", "]") and opened:
                closers[opened.pop()] = found.end()
        return closers

    @cached_property
    def functions(self) -> dict[str, Function]:
        """The named ones. As in JavaScript, the last of a name counts."""
        return {
            found[1]: Function(
                found[1],
                [parameter.partition("=")[0].strip() for parameter in found[2].split(",")],
                found.end(),
                self.closers.get(found.end() - 1, len(self.source)),
            )
            for found in islice(_FUNCTION.finditer(self.source), 10 * MAX_MATCHES)
        }

    def function_with(self, parameter: str, position: int) -> Function | None:
        """The innermost function around ``position`` that has this parameter."""
        around = (f for f in self.functions.values() if f.start <= position < f.end and parameter in f.parameters)
        return max(around, key=lambda function: function.start, default=None)

    def calls_of(self, function: Function) -> list[int]:
        """Where the arguments begin, of each call from outside the function."""
        outside = (at for at in self._calls.get(function.name, ()) if not function.start <= at < function.end)
        return [at for at in islice(outside, 5) if not self._is_definition(at)]

    def assignment(self, name: str, position: int, *, member: bool = False) -> int | None:
        """Where the value begins that ``name`` was last given before ``position``, or else first."""
        places = (member and self._assignments.get((name, False))) or self._assignments.get((name, True))
        return places[max(bisect_left(places, position) - 1, 0)] if places else None

    def _is_definition(self, arguments: int) -> bool:
        end = self.closers.get(arguments - 1, arguments)
        return self.source[end : end + 20].lstrip().startswith("{")

    @cached_property
    def _calls(self) -> dict[str, list[int]]:
        calls = defaultdict(list)
        for found in _CALL.finditer(self.source):
            calls[found[1]].append(found.end())
        return calls

    @cached_property
    def _assignments(self) -> dict[tuple[str, bool], list[int]]:
        """By name, and by whether it is a variable's rather than a key's in an object."""
        assignments = defaultdict(list)
        for found in _ASSIGNMENT.finditer(self.source):
            assignments[found[1], bool(found[2])].append(found.end())
        return assignments


def _blanked(found: re.Match[str]) -> str:
    return found[1] or (f"{found[2]}/_/" if found[2] else " ")
