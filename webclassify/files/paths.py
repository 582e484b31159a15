"""Paths as people type them."""

import os.path
from pathlib import Path


def typed_path(text: str) -> Path:
    """With ``~`` expanded. ``Path.expanduser`` raises for an unknown user, where this is just a missing file."""
    return Path(os.path.expanduser(text))  # noqa: PTH111
