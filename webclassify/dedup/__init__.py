"""Tell a repost from a different text: MinHash LSH finds candidates, and a comparison decides."""

from webclassify.dedup.compare import is_duplicate
from webclassify.dedup.sketch import SCHEME, Sketch

__all__ = ["SCHEME", "Sketch", "is_duplicate"]
