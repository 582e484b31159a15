"""Text to terms: folding, segmenting and weighting."""

from webclassify.text.folding import fold
from webclassify.text.segmenters import SEGMENTERS, Segmenter

__all__ = ["SEGMENTERS", "Segmenter", "fold"]
