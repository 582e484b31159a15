"""Word lists: our stop words, and the tables that come with jieba."""

from collections.abc import Iterator
from functools import cache
from importlib import resources
from importlib.util import find_spec
from pathlib import Path


@cache
def stop_words() -> frozenset[str]:
    """Chinese and English words that say nothing about a text's subject."""
    return packaged_words("stop_words.txt")


def packaged_words(name: str) -> frozenset[str]:
    return frozenset(resources.files("webclassify.text").joinpath(name).read_text("utf-8").split())


def jieba_file(name: str) -> Path:
    """One of jieba's data files. Importing jieba, or its ``analyse``, would cost a second."""
    spec = find_spec("jieba")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'jieba'")
    return Path(spec.origin).parent / name


def jieba_table(name: str) -> Iterator[list[str]]:
    with jieba_file(name).open(encoding="utf-8") as lines:
        yield from map(str.split, lines)
