"""What makes an export citable: which pages it has, and how they were crawled and labelled."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from webclassify import __version__
from webclassify.files import write_bytes
from webclassify.store.database import Database
from webclassify.store.listing import run_ids
from webclassify.store.provenance import describe_crawls
from webclassify.store.tables.base import now

VERSION = 1
HIDDEN = "***"
_SECRET_NAME = r"passw|pwd|secret|token|api_?key|access_?key|session|cookie|header|proxy|credential|auth(?!or\b)"
_USER_INFO = re.compile(r"(?<=://)[^/\s]*@")
_SECRET_PARAMETER = re.compile(rf"([?&;](?:[\w-]*(?:{_SECRET_NAME})[\w-]*|key|pass|sign)=)[^&#\s]*", re.IGNORECASE)


class Manifest:
    """Counts the pages as they are written."""

    def __init__(self) -> None:
        self._runs: set[int | None] = set()
        self._labels: Counter[str | None] = Counter()
        self._models: Counter[tuple[str, str]] = Counter()

    def count(self, page: Mapping[str, Any]) -> None:
        self._runs.add(page["run_id"])
        self._labels[page["label"]] += 1
        if page["model_fingerprint"]:
            self._models[page["model_name"], page["model_fingerprint"]] += 1

    def write(self, path: Path, database: Database, table: Path, selection: Mapping[str, Any]) -> None:
        """``table`` is the exported file, or a corpus's index."""
        with table.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        with database.read() as connection:
            chosen = run_ids(connection, selection["crawl"]) if selection["crawl"] else []
            crawls = describe_crawls(connection, self._runs.union(chosen))
        content = {
            "format": "webclassify-manifest",
            "version": VERSION,
            "webclassify": __version__,
            "exported_at": now(),
            "file": table.name,
            "sha256": digest,
            "pages": self._labels.total(),
            "selection": selection,
            "labels": [{"label": label, "pages": pages} for label, pages in self._labels.most_common()],
            "models": [
                {"name": name, "fingerprint": fingerprint, "pages": pages}
                for (name, fingerprint), pages in self._models.most_common()
            ],
            "crawls": without_secrets(crawls),
        }
        text = json.dumps(content, ensure_ascii=False, indent=2, default=_moment)
        write_bytes(path, f"{text}\n".encode(errors="backslashreplace"))


def without_secrets(value: Any) -> Any:
    """Hide values whose names suggest a secret, and such parts of URLs."""
    if isinstance(value, dict):
        return {
            name: HIDDEN if re.search(_SECRET_NAME, str(name), re.IGNORECASE) else without_secrets(inner)
            for name, inner in value.items()
        }
    if isinstance(value, list):
        return [without_secrets(inner) for inner in value]
    if isinstance(value, str):
        return _SECRET_PARAMETER.sub(rf"\1{HIDDEN}", _USER_INFO.sub(f"{HIDDEN}@", value))
    return value


def _moment(value: datetime) -> str:
    return value.isoformat(timespec="seconds")
