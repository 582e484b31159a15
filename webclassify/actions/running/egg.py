"""Pack the installed package as the egg that scrapyd wants, with no need of its source or of setuptools."""

from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from webclassify import __version__
from webclassify.errors import UserError
from webclassify.files.writing import replacing

_METADATA = {
    "PKG-INFO": f"Metadata-Version: 1.1\nName: webclassify\nVersion: {__version__}\n",
    "entry_points.txt": "[scrapy]\nsettings = webclassify.settings\n",
    "top_level.txt": "webclassify\n",
}


def build_egg(path: Path) -> None:
    """It holds the code and all its data, and not the libraries that they need."""
    if path.suffix != ".egg":
        raise UserError(f"An egg's name ends in .egg, such as webclassify.egg, and {path} does not.")
    with replacing(path) as draft, ZipFile(draft, "w", ZIP_DEFLATED) as egg:
        for name, content in _contents(files("webclassify"), "webclassify"):
            egg.writestr(name, content)
        for name, text in _METADATA.items():
            egg.writestr(f"EGG-INFO/{name}", text)


def _contents(folder: Traversable, name: str) -> Iterator[tuple[str, bytes]]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name == "__pycache__" or entry.name.startswith("."):
            continue
        inside = f"{name}/{entry.name}"
        yield from _contents(entry, inside) if entry.is_dir() else [(inside, entry.read_bytes())]
