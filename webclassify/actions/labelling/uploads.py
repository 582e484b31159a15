"""Read a corpus that was uploaded as one file."""

import re
import shutil
import zipfile
import zlib
from pathlib import Path
from typing import IO

from webclassify.actions.uploads import upload_path
from webclassify.attachments.names import decode_name, safe_name
from webclassify.errors import UserError
from webclassify.files import is_table
from webclassify.files.remarks import Tell, log_remark
from webclassify.labelling.corpus import Text, read_corpus

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".et", ".jsonl", ".json", ".txt", ".zip")
MAX_UNPACKED_MIB = 500
MAX_FILES = 200_000
_MAX_DEPTH = 20
_UTF8_NAME = 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


def read_upload(stream: IO[bytes], name: str, tell: Tell = log_remark) -> list[Text]:
    """A table, or a zip of one table or of a folder a label. No message shows where it was put meanwhile."""
    name = safe_name(name)
    if (suffix := Path(name).suffix.lower()) not in SUFFIXES:
        raise UserError(f"{name} is not a csv, xlsx, jsonl or zip file. Save it as one of these.")
    with upload_path(name, tell) as (path, tell_here):
        try:
            if suffix in (".zip", ".xlsx") or zipfile.is_zipfile(stream):
                _check_size(stream, name)
            if suffix == ".zip":
                return read_corpus(_unpack(stream, path), tell=tell_here)
            stream.seek(0)
            with path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
            return read_corpus(path, tell=tell_here)
        except _DAMAGE as error:
            cause = getattr(error, "strerror", None) or "it is damaged, or has a password"
            raise UserError(f"Cannot unpack {name}: {cause}.") from None


def _check_size(stream: IO[bytes], name: str) -> None:
    members = zipfile.ZipFile(stream).infolist()
    if len(members) > MAX_FILES or sum(member.file_size for member in members) > MAX_UNPACKED_MIB * 2**20:
        raise UserError(f"{name} unpacks to more than {MAX_UNPACKED_MIB} MiB or {MAX_FILES:,} files. Use a part.")
    # Only with these does zipfile stop at the size that a member declares.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise UserError(f"{name} is compressed by an unusual method. Pack it again as an ordinary zip.")


def _unpack(stream: IO[bytes], root: Path) -> Path:
    """Return the corpus: ``root``, or the lone table in it."""
    root.mkdir()
    archive, files = zipfile.ZipFile(stream), []
    for member in archive.infolist():
        written = (
            member.filename if member.flag_bits & _UTF8_NAME else decode_name(member.orig_filename.encode("cp437"))
        )
        parts = [part for part in re.split(r"[/\\]", written) if part not in ("", ".")]
        if len(parts) > _MAX_DEPTH:
            raise UserError(f"{root} has folders more than {_MAX_DEPTH} deep.")
        if any(part.startswith((".", "__MACOSX")) for part in parts):
            continue
        path = root.joinpath(*map(safe_name, parts))
        if written.endswith(("/", "\\")):
            path.mkdir(parents=True, exist_ok=True)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(member) as packed, path.open("xb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
        files.append(path)
    if len(files) == 1 and is_table(files[0]):
        if files[0].suffix.lower() not in (".csv", ".tsv", ".jsonl", ".json"):  # packed itself, to a size unchecked
            raise UserError(f"Upload {files[0].name} by itself, not in a zip.")
        return files[0]
    return root
