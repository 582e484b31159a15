"""Words with and, or and not, as a search and a subject take them: ``(器械 OR 耗材) 采购 -物业 "data centre"``."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

import numpy as np

from webclassify.errors import UserError
from webclassify.text.symbols import encode, find, search_phrases, search_words

MAX_DEPTH = 10

# Whether a text has a word: for one text a bool, and for many an array of them.
Has = Callable[[str], Any]

_QUOTES = '"“”'
_TOKEN = re.compile(
    rf"(?P<minus>(?<![^\s(（,，、;；])[-－](?=[^\s)）]))|[{_QUOTES}](?P<phrase>[^{_QUOTES}]*)[{_QUOTES}]"
    rf"|(?P<open>[(（])|(?P<close>[)）])|(?P<comma>[,，、;；\n])|(?P<word>[|｜]|[^\s()（）|｜,，、;；{_QUOTES}]+)"
)
_OPERATORS = {"OR": "or", "|": "or", "｜": "or", "或": "or", "AND": "and", "且": "and", "NOT": "minus"}


@dataclass(frozen=True)
class Word:
    text: str
    is_quoted: bool = False

    def holds(self, has: Has) -> Any:
        return has(self.text)

    def __str__(self) -> str:
        needs_quotes = self.is_quoted or self.text in _OPERATORS or self.text[0] in "-－"
        return f'"{self.text}"' if needs_quotes else self.text


@dataclass(frozen=True)
class Like:
    """Holds for a text whose share of the terms, by weight, is at least ``share``."""

    terms: Mapping[str, float]
    share: float

    def holds(self, has: Has) -> Any:
        return sum(weight * has(term) for term, weight in self.terms.items()) >= self.share * sum(self.terms.values())


@dataclass(frozen=True)
class Not:
    part: "Query"

    def holds(self, has: Has) -> Any:
        return np.logical_not(self.part.holds(has))

    def __str__(self) -> str:
        return f"-{self.part}" if isinstance(self.part, Word) else f"-({self.part})"


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Query", ...] = ()

    def holds(self, has: Has) -> Any:
        return reduce(np.logical_and, (part.holds(has) for part in self.parts), np.True_)

    def __str__(self) -> str:
        is_alone = len(self.parts) == 1
        return " ".join(f"({part})" if isinstance(part, AnyOf) and not is_alone else str(part) for part in self.parts)


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Query", ...]

    def holds(self, has: Has) -> Any:
        return reduce(np.logical_or, (part.holds(has) for part in self.parts))

    def __str__(self) -> str:
        return " OR ".join(f"({part})" if isinstance(part, AllOf) else str(part) for part in self.parts)


Query = Word | Like | Not | AllOf | AnyOf


def parse_query(typed: str, *, commas_are_or: bool = False) -> AllOf:
    """OR binds closer than a space, and that than a comma. A stray bracket or operator is passed over."""
    tokens = [
        (_OPERATORS.get(found["word"] or "", found.lastgroup or ""), found[found.lastgroup or 0])
        for found in _TOKEN.finditer(typed)
    ]
    return _bracket(iter([token for token in tokens if commas_are_or or token[0] != "comma"]), 0)


def _bracket(tokens: Iterator[tuple[str, str]], depth: int) -> AllOf:
    """Commas part alternatives. What any of them rules out is ruled out of all: "a, b -c" is a or b, without c."""
    if depth > MAX_DEPTH:
        raise UserError(f"Brackets may be nested {MAX_DEPTH} deep.")
    alternatives: list[list[Query]] = [[]]
    ruled_out: list[Query] = []
    is_negated = is_alternative = False
    for kind, text in tokens:
        if kind == "close" and depth:
            break
        alternatives += [[]] * (kind == "comma")
        is_negated, is_alternative = is_negated or kind == "minus", is_alternative or kind == "or"
        if not (found := _bracket(tokens, depth + 1) if kind == "open" else _words(kind, text)).parts:
            continue
        part, wanted = _joined(found.parts, AllOf), alternatives[-1]
        if is_negated:
            ruled_out.append(Not(part))
        else:
            wanted.append(_joined([wanted.pop(), part], AnyOf) if is_alternative and wanted else part)
        is_negated = is_alternative = False
    either = [_joined(wanted, AllOf) for wanted in alternatives if wanted]
    return AllOf(tuple(dict.fromkeys(_opened([_joined(either, AnyOf)] * bool(either) + ruled_out, AllOf))))


def _joined(parts: Sequence[Query], kind: type[AllOf | AnyOf]) -> Query:
    return parts[0] if len(parts) == 1 else kind(tuple(dict.fromkeys(_opened(parts, kind))))


def _opened(parts: Iterable[Query], kind: type[AllOf | AnyOf]) -> Iterator[Query]:
    for part in parts:
        yield from part.parts if isinstance(part, kind) else [part]


def _words(kind: str, text: str) -> AllOf:
    """Punctuation cannot be looked for, so it cuts a phrase too."""
    if kind == "phrase":
        return AllOf(tuple(Word(piece, is_quoted=True) for piece in search_phrases(text)))
    return AllOf(tuple(map(Word, search_words(text))) if kind == "word" else ())


def words_of(query: Query, *, wanted: bool = True) -> list[str]:
    """Those that speak for a text, or else those that speak against it."""
    match query:
        case Word():
            return [query.text] * wanted
        case Like():
            return []
        case Not():
            return words_of(query.part, wanted=not wanted)
    return list(dict.fromkeys(word for part in query.parts for word in words_of(part, wanted=wanted)))


def with_words(query: Query, change: Callable[[Word], Query]) -> Query:
    """With each wanted word replaced."""
    if isinstance(query, AllOf | AnyOf):
        return type(query)(tuple(with_words(part, change) for part in query.parts))
    return change(query) if isinstance(query, Word) else query


def widened(query: AllOf, other: Query) -> AllOf:
    """With ``other`` as an alternative to its first wanted part."""
    for place, part in enumerate(query.parts):
        if not isinstance(part, Not):
            return AllOf((*query.parts[:place], _joined([part, other], AnyOf), *query.parts[place + 1 :]))
    return AllOf((other, *query.parts))


def or_else(query: AllOf, other: Query) -> AllOf:
    """With ``other`` as an alternative to all that it wants. What it rules out stays out."""
    wanted = tuple(part for part in query.parts if not isinstance(part, Not))
    either = AnyOf((AllOf(wanted), other)) if wanted else other
    return AllOf((either, *(part for part in query.parts if isinstance(part, Not))))


def is_in(query: Query, text: str) -> bool:
    symbols = encode(text)[0]
    return bool(query.holds(cache(lambda word: len(find(encode(word)[0], symbols)) > 0)))
