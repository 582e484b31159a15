"""Back up a database and its files."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from webclassify.errors import UserError
from webclassify.progress import Track, untracked, working
from webclassify.store.database import Database
from webclassify.store.file_folders import is_there
from webclassify.store.snapshots import take_snapshot

FILES = "webclassify.files"


@dataclass(frozen=True)
class Backup:
    database: Path
    files: int
    missing: list[Path]  # files that the database names, and that were not there to copy


def backup(database: Database, folder: Path, track: Track = untracked) -> Backup:
    """Crawls may go on meanwhile. The database's copy appears last, so a backup that has one is whole."""
    target = folder.resolve() / database.dialect.snapshot_name
    # SQLite would apply another database's log to the copy.
    if taken := [name for name in (target.name, f"{target.name}-wal", FILES) if is_there(folder, name)]:
        raise UserError(f"{folder / taken[0]} exists, and a backup replaces nothing. Name a new folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=target.parent) as scratch:
            draft, copies, missing = Path(scratch, target.name), Path(scratch, FILES), []
            with working(track, "Copying the database"):
                files = take_snapshot(database, draft, FILES)
            for file in track(files, "Copying files"):
                if is_there(file.folder, file.path):
                    (copies / file.path).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(Path(file.folder, file.path), copies / file.path)
                else:
                    missing.append(Path(file.folder, file.path))
            if copies.exists():
                copies.rename(target.with_name(FILES))
            draft.rename(target)
    except OSError as error:
        raise UserError(f"Cannot back up into {folder}: {error.strerror} ({error.filename}).") from None
    return Backup(target, len(files) - len(missing), missing)
