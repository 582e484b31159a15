"""What makes an export citable: which pages it has, and how they were crawled and labelled."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path, PureWindowsPath
from typing import Any

from webclassify import __version__
from webclassify.files import write_bytes
from webclassify.store.database import Database
from webclassify.store.harmless import CITED_SETTINGS, HIDDEN
from webclassify.store.provenance import describe_crawls
from webclassify.store.selection import run_ids
from webclassify.store.tables.base import now

VERSION = 1
# A manifest is published, so it shows only what is known to be harmless. Of a path, that is the file's name.
_ARGUMENTS = frozenset(
    {"exclude", "keep", "keywords", "max_pages", "media", "quick", "render", "reread_days", "scope", "since"}
    | {"strategy", "topic", "tunnel_depth", "tunnel_width", "until", "using", "without", "allow", "deny"}
)
_PATHS = frozenset({"model", "taxonomy", "template", "WEBCLASSIFY_WEIGHTS"})
_PLACE_IN_A_SITE = re.compile(
    r"(cat|cate|category|channel|class|col|column|forum|node|page|section|site|tree|type|wbtree)"
    r"[_-]?(id|index|name|no|num|size)?|[cft]?id|p|lang|mod|sort|urltype|year",
    re.IGNORECASE,
)
_USER_INFO = re.compile(r"(?<=://)[^/\s]*@")
_PARAMETER = re.compile(r"(?<=[?&;#])(?:(?P<name>[^=?&;#]*)=)?[^?&;#]+")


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
            "crawls": [_citable_crawl(crawl) for crawl in crawls],
        }
        text = json.dumps(content, ensure_ascii=False, indent=2, default=_moment)
        write_bytes(path, f"{text}\n".encode(errors="backslashreplace"))


def citable_settings(settings: Mapping[str, str]) -> dict[str, str]:
    return {name: _citable(name, value) for name, value in settings.items() if name in CITED_SETTINGS}


def _citable_crawl(crawl: Mapping[str, Any]) -> dict[str, Any]:
    known = _ARGUMENTS | _PATHS
    return {
        **crawl,
        "seeds": [_PARAMETER.sub(_citable_parameter, _USER_INFO.sub(f"{HIDDEN}@", url)) for url in crawl["seeds"]],
        "arguments": {
            name: _citable(name, text) if name in known else HIDDEN for name, text in crawl["arguments"].items()
        },
        "runs": [run | {"settings": run["settings"] and citable_settings(run["settings"])} for run in crawl["runs"]],
    }


def _citable(name: str, value: str) -> str:
    return PureWindowsPath(value).name if name in _PATHS else value  # it knows both kinds of slash


def _citable_parameter(parameter: re.Match[str]) -> str:
    if not (name := parameter["name"]):
        return HIDDEN
    return parameter[0] if _PLACE_IN_A_SITE.fullmatch(name) else f"{name}={HIDDEN}"


def _moment(value: datetime) -> str:
    return value.isoformat(timespec="seconds")
