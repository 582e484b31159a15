"""The parts of a best-first crawl. Each can be switched off, so that its worth can be measured."""

from dataclasses import dataclass

STRATEGIES = ("best-first", "bfs", "dfs")
PARTS = (
    "lists",
    "blocks",
    "grades",
    "structure",
    "tunnel",
    "learning",
    "widening",
    "rescoring",
    "paging",
    "aliases",
    "traps",
)
OFF_BY_DEFAULT = ("grades",)  # it adds no harvest, and a dropped link may be the only way to a part of a site


@dataclass(frozen=True)
class Policy:
    """How a best-first crawl goes about its work."""

    parts: frozenset[str] = frozenset(PARTS).difference(OFF_BY_DEFAULT)
    tunnel_depth: int = 6  # off-topic pages that may be crossed in a row
    tunnel_width: int = 2000  # links of one site that may wait in the tunnel queue
    thorough: bool = False  # what would be dropped goes last instead
