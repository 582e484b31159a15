"""The facts of official documents and procurement notices, each with the passage that states it."""

from webclassify.facts.model import KINDS, NAMES, Fact, Facts, File, Number
from webclassify.facts.reader import read_facts, with_files

__all__ = ["KINDS", "NAMES", "Fact", "Facts", "File", "Number", "read_facts", "with_files"]
