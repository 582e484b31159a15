"""A text's shingles, and the LSH bands under which it is indexed."""

import sys
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from webclassify.page.sentences import letters
from webclassify.text import fold

SHINGLE_LENGTH = 4
# A pair with Jaccard similarity J shares a band with probability 1 - (1 - J**ROWS)**BANDS: 0.99 at J = 0.7.
BANDS, ROWS = 16, 4
_PERMUTATIONS, _SEED = "affine32", 1
SCHEME = f"1: {SHINGLE_LENGTH}-character shingles, MinHash {_PERMUTATIONS} seed {_SEED}, {BANDS} bands of {ROWS}"

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_BATCH = 20_000  # bounds the shingles-by-permutations matrix of a very long text


@dataclass(frozen=True)
class Sketch:
    """What dedup needs of a text. Case, width, punctuation and traditional forms play no part."""

    title: str
    text: str

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def shingles(self) -> NDArray[np.uint32]:
        """The sorted hashes of the text's runs of letters."""
        codes = np.frombuffer(letters(self.folded).ljust(SHINGLE_LENGTH).encode("utf-32-le"), dtype="<u4")
        runs = [codes[start : len(codes) - SHINGLE_LENGTH + 1 + start] for start in range(SHINGLE_LENGTH)]
        hashes: NDArray[np.uint32] = np.sort((_hash_columns(runs) >> np.uint64(32)).astype(np.uint32))
        return hashes.compress(np.append(True, hashes[1:] != hashes[:-1]))  # np.unique takes several times as long

    @cached_property
    def bands(self) -> list[int]:
        """Signed 64-bit keys. Similar texts are likely to share one."""
        signature = _blank_signature().copy()
        for start in range(0, len(self.shingles), _BATCH):
            signature.update_batch([self.shingles[start : start + _BATCH]])  # one by one, it takes twice as long
        numbered = [np.arange(BANDS, dtype=np.uint32), *signature.hashvalues.reshape(BANDS, ROWS).T]
        keys: list[int] = _hash_columns(numbered).view(np.int64).tolist()
        return keys


def _hash_columns(columns: list[NDArray[np.uint32]]) -> NDArray[np.uint64]:
    """One hash for each row."""
    hashes = np.zeros(len(columns[0]), dtype=np.uint64)
    for column in columns:
        hashes = (hashes + column) * _MIXER
    return hashes


@cache
def _blank_signature() -> Any:
    minhash = _import_alone("datasketch", "minhash")
    return minhash.MinHash(num_perm=BANDS * ROWS, seed=_SEED, scheme=_PERMUTATIONS, hashfunc=np.asarray)


def _import_alone(package: str, module: str) -> ModuleType:
    """Import a module without running its package's ``__init__``, and leave the package to be imported as usual.

    That of datasketch loads Redis and much of SciPy, for indexes that we do not use: 36 MiB and 0.4 s in every crawl.
    """
    if package in sys.modules or not (spec := find_spec(package)):
        return import_module(f"{package}.{module}")
    sys.modules[package] = module_from_spec(spec)
    try:
        return import_module(f"{package}.{module}")
    finally:
        for name in [name for name in list(sys.modules) if name.partition(".")[0] == package]:
            del sys.modules[name]
