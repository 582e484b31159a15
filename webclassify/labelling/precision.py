"""Estimating a share from a random sample."""

from math import sqrt

_Z = 1.959964  # for 95% confidence


def wilson_interval(right: int, marked: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval. Unlike ``p ± z·σ``, it holds for few marks, and for no wrong ones."""
    centre = right + _Z**2 / 2
    margin = _Z * sqrt(right * (marked - right) / marked + _Z**2 / 4)
    return max(0.0, (centre - margin) / (marked + _Z**2)), min(1.0, (centre + margin) / (marked + _Z**2))
