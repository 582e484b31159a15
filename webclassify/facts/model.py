"""What reading a notice gives."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

Kind = Literal["policy", "tender", "award", "correction", "other"]
Role = Literal["project", "own", "cites", "repeals"]

KINDS: tuple[Kind, ...] = get_args(Kind)
NAMES = ("doc_number", "issuer", "issued_on", "project_number", "purchaser", "winner", "budget", "award", "deadline")


class Fact(NamedTuple):
    """``file`` names the attachment that has the passage. ``was`` is the value that a correction says it replaces."""

    value: Any
    passage: str
    file: str | None = None
    was: Any = None


class Number(NamedTuple):
    """A project number or 文号 by which pages are linked, in the one spelling in which it is compared."""

    role: Role
    key: str
    passage: str
    file: str | None = None


class File(NamedTuple):
    name: str
    text: str


@dataclass
class Facts:
    """``found`` has only what the notice states, by the names in ``NAMES``."""

    kind: Kind = "other"
    found: dict[str, Fact] = field(default_factory=dict)
    numbers: list[Number] = field(default_factory=list)

    @property
    def values(self) -> dict[str, Any]:
        return {"kind": self.kind} | {name: self.found[name].value for name in NAMES if name in self.found}

    @property
    def passages(self) -> dict[str, dict[str, Any]]:
        """For each fact its ``passage``, and its ``file`` and ``was`` where it has them."""
        return {
            name: {key: part for key, part in fact._asdict().items() if part and key != "value"}
            for name, fact in self.found.items()
        }
