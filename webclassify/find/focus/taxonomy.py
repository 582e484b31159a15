"""A tree of concepts, each with the words that describe it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Self

from webclassify.errors import UserError
from webclassify.files import read_text
from webclassify.text.folding import fold

HEADER = "# webclassify concepts, version 1"
KIN_WEIGHTS = {"concept": 1.0, "child": 0.6, "parent": 0.25, "sibling": 0.1}
_PATHS_NAMED = 8


@dataclass(frozen=True, slots=True)
class Concept:
    path: str  # names from the root down, joined by /
    description: str = ""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2].replace("_", " ")

    @property
    def parent(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def line(self) -> str:
        return " ".join(self.path.split()) + "\t" + " ".join(self.description.split())


class Taxonomy:
    def __init__(self, concepts: Iterable[Concept]) -> None:
        self.concepts = {concept.path: concept for concept in concepts}
        for concept in list(self.concepts.values()):
            while concept.parent:
                concept = self.concepts.setdefault(concept.parent, Concept(concept.parent))
        self._children: dict[str, list[Concept]] = defaultdict(list)
        for concept in self.concepts.values():
            self._children[concept.parent].append(concept)

    @classmethod
    def parse(cls, text: str) -> Self:
        """A line holds a path and then, after a tab or a colon, the concept's words."""
        lines = (line.strip(" ") for line in text.splitlines())
        return cls(filter(None, (_concept(line) for line in lines if not line.startswith("#"))))

    def find(self, name: str) -> Concept | None:
        """The concept whose path is ``name``, or ends with it."""
        if name in self.concepts:
            return self.concepts[name]
        ending = _spelling(name)
        found = [concept for path, concept in self.concepts.items() if _spelling(path).endswith(ending)]
        if len(found) > 1:
            paths = ", ".join(sorted((concept.path for concept in found), key=len)[:_PATHS_NAMED])
            raise UserError(f"{len(found)} concepts are called {name!r}. Give more of the path: {paths}.")
        return found[0] if found else None

    def similar(self, name: str) -> list[str]:
        return get_close_matches(name, {concept.name for concept in self.concepts.values()}, cutoff=0.5)

    def kin(self, concept: Concept) -> Iterator[tuple[str, list[Concept]]]:
        """The concept and its relatives, under the names in ``KIN_WEIGHTS``. Roots are not each other's siblings."""
        yield "concept", [concept]
        yield "child", self._children[concept.path]
        if concept.parent:
            yield "parent", [self.concepts[concept.parent]]
            yield "sibling", [other for other in self._children[concept.parent] if other is not concept]


def _concept(line: str) -> Concept | None:
    path, _, description = line.partition("\t") if "\t" in line else line.replace("：", ":").partition(":")
    names = [name for name in map(str.strip, path.split("/")) if name]
    return Concept("/".join(names), description.strip()) if names else None


def _spelling(path: str) -> str:
    return "/" + fold(path).replace(" ", "_").strip("/")


def open_taxonomy(path: Path | None = None) -> Taxonomy:
    """The tree in a file, or the one that ships with the package."""
    if path is None:
        return _shipped()
    text = read_text(path)
    if text.startswith(HEADER.rstrip("1")) and text.splitlines()[0].strip() != HEADER:
        raise UserError(f"{path} was written by a newer webclassify. Upgrade, or import the dump again.")
    if text.lstrip().startswith("<"):
        raise UserError(f"{path} is not a concept tree. Convert a dump first: webclassify topic import {path}")
    taxonomy = Taxonomy.parse(text)
    if not taxonomy.concepts:
        raise UserError(f"{path} holds no concept. Write one a line, such as: 体育/足球: 中超 世界杯")
    return taxonomy


@cache
def _shipped() -> Taxonomy:
    return Taxonomy.parse(files(__package__).joinpath("concepts.txt").read_text(encoding="utf-8"))
