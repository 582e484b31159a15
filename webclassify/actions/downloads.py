"""An export as one stream, for a user who is not at the server's disk."""

import shutil
import tempfile
from pathlib import Path
from typing import IO

from webclassify.actions.export import export
from webclassify.store.database import Database
from webclassify.store.listing import Filters


def export_stream(database: Database, kind: str, typed: str, filters: Filters) -> IO[bytes]:
    """``kind`` is xlsx, csv, jsonl, or zip for a corpus with its manifest. Closing the stream deletes its file."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"pages.{kind}")
        if kind == "zip":
            export(database, corpus := path.with_suffix(""), typed, filters, manifest=True)
            shutil.make_archive(str(corpus), "zip", corpus)
        else:
            export(database, path, typed, filters)
        stream = tempfile.TemporaryFile()  # noqa: SIM115
        with path.open("rb") as written:
            shutil.copyfileobj(written, stream)
    stream.seek(0)
    return stream
