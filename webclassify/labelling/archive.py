"""The model file: a zip of one JSON header and NumPy arrays. Nothing in it is ever executed."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.lib.format import read_array

from webclassify.errors import UserError
from webclassify.labelling.space import Array

FORMAT = 2
MAX_BYTES = 4 * 2**30
_HEADER = "model.json"

# What a damaged or foreign file makes zipfile, json and NumPy raise.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, RuntimeError, MemoryError)


class ModelFileError(UserError):
    """The bytes are not a model that this version can read."""


def pack(header: Mapping[str, Any], arrays: Mapping[str, Array]) -> bytes:
    """Floats are stored at half precision, which halves the file. Members carry no date, so the bytes repeat."""
    members = {_HEADER: json.dumps({"format": FORMAT, **header}, ensure_ascii=False).encode(errors="replace")}
    for name, array in arrays.items():
        np.save(buffer := io.BytesIO(), _floats_as(np.float16, array), allow_pickle=False)
        members[f"{name}.npy"] = buffer.getvalue()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def unpack(data: bytes) -> tuple[dict[str, Any], dict[str, Array]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise ModelFileError(f"The model unpacks to more than {MAX_BYTES // 2**30} GiB.")
        header = json.loads(archive.read(_HEADER))
        if header["format"] not in range(1, FORMAT + 1):
            raise ModelFileError(
                f"The model has format {header['format']!r}, and this version reads formats 1 to {FORMAT}. "
                "Upgrade webclassify, or train the model again."
            )
        arrays = {
            name.removesuffix(".npy"): _floats_as(np.float32, read_array(archive.open(name), allow_pickle=False))
            for name in archive.namelist()
            if name.endswith(".npy")
        }
    return header, arrays


def _floats_as(kind: type, array: Array) -> Array:
    return array.astype(kind) if array.dtype.kind == "f" else array
