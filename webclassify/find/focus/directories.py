"""Read the category trees of the Open Directory (DMOZ) and of Curlie."""

import gzip
import html
import re
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

from webclassify.errors import UserError
from webclassify.find.focus.taxonomy import Concept

LONGEST_LINE = 2**20
LONGEST_DESCRIPTION = 500
_CURLIE_CATEGORIES = "-s.tsv"
# The Open Directory's dumps are not always well-formed XML, so they are not given to an XML parser.
_TOPIC = re.compile(r'<Topic r:id="([^"]*)"')
_DESCRIPTION = re.compile(r"<d:Description>(.*?)</d:Description>", re.DOTALL)
_TAG = re.compile(r"<[^<>]*>")


def read_dump(path: Path) -> Iterator[Concept]:
    """Stream ``structure.rdf.u8``, a Curlie ``-s.tsv`` file, either gzipped, or Curlie's archive or its folder."""
    try:
        if path.is_dir():
            for file in sorted(path.rglob("*" + _CURLIE_CATEGORIES)):
                yield from read_dump(file)
        elif path.name.lower().endswith((".tar", ".tar.gz", ".tgz")):
            with tarfile.open(path, "r|*") as archive:
                for member in archive:
                    if member.name.endswith(_CURLIE_CATEGORIES) and (stream := archive.extractfile(member)):
                        yield from _concepts(stream)
        else:
            with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as opened:
                yield from _concepts(opened)
    except (OSError, EOFError, tarfile.TarError, zlib.error) as error:
        raise UserError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


def _concepts(stream: IO[bytes] | gzip.GzipFile) -> Iterator[Concept]:
    lines = (line.decode("utf-8-sig", "replace") for line in iter(partial(stream.readline, LONGEST_LINE), b""))
    for line in lines:
        if line.lstrip().startswith("<"):
            yield from _open_directory(lines)
        elif len(cells := line.split("\t")) > 1 and cells[0].isdigit():  # id, path, number of sites, description
            yield from _concept(cells[1], "".join(cells[3:4]))


def _open_directory(lines: Iterable[str]) -> Iterator[Concept]:
    path, element = "", ""
    for line in lines:
        if opening := _TOPIC.search(line):
            path, element = html.unescape(opening[1]), ""
        if path and len(element) < LONGEST_LINE and (element or "<d:Description>" in line):
            element += line
        if path and "</Topic>" in line:
            described = _DESCRIPTION.match(element, element.find("<d:Description>"))
            yield from _concept(path, described[1] if described else "")
            path = ""


def _concept(path: str, description: str) -> Iterator[Concept]:
    if (path := path.strip().removeprefix("Top/")) not in ("", "Top"):
        yield Concept(path, html.unescape(_TAG.sub(" ", html.unescape(description)))[:LONGEST_DESCRIPTION].strip())
