"""Write a table as Parquet, some rows at a time."""

import json
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from webclassify.errors import UserError
from webclassify.files.writing import Written, replacing

NEEDS_PYARROW = "Parquet needs webclassify's 'parquet' extra: pip install '.[parquet]' in its folder"
_GROUP_ROWS, _GROUP_CHARACTERS = 1000, 5_000_000


def write_parquet(path: Path, types: Mapping[str, str], rows: Iterable[Mapping[str, Any]]) -> Written:
    """``types`` gives each column one of text, json, integer, number, day, time (on no clock) and moment (in UTC)."""
    if not find_spec("pyarrow"):
        raise UserError(NEEDS_PYARROW)
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    known = {"integer": pa.int64(), "number": pa.float64(), "day": pa.date32()}
    known |= {"time": pa.timestamp("ms"), "moment": pa.timestamp("us", "UTC")}
    schema, written = pa.schema({name: known.get(kind, pa.string()) for name, kind in types.items()}), Written()
    with replacing(path) as draft, ParquetWriter(draft, schema, compression="zstd") as writer:
        group, size = [], 0
        for row in rows:
            group.append({name: _as_json(row[name]) if kind == "json" else row[name] for name, kind in types.items()})
            size, written.rows = size + sum(len(v) for v in group[-1].values() if isinstance(v, str)), written.rows + 1
            if len(group) >= _GROUP_ROWS or size > _GROUP_CHARACTERS:
                writer.write_table(pa.Table.from_pylist(group, schema))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_pylist(group, schema))
    return written


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
