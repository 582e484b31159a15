"""The parts of a zipped document."""

import posixpath
import zipfile
from collections.abc import Iterator
from typing import IO, Any
from urllib.parse import unquote

from lxml import etree

_SAFE = {"resolve_entities": False, "no_network": True, "remove_comments": True, "remove_pis": True}
_PARSER = etree.XMLParser(**_SAFE)


class Package:
    """A part is named in lower case and with forward slashes, however the zip spells it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._archive = zipfile.ZipFile(file)
        self.parts = {resolve("", member.filename): member for member in self._archive.infolist()}

    def data(self, name: str) -> bytes:
        """Asking for the declared size bounds the work when that is a lie."""
        return self._archive.open(self.parts[name]).read(self.parts[name].file_size)

    def xml(self, name: str) -> Any:
        """The root element, with tags and attributes stripped of their namespaces, which differ between editions."""
        root = etree.fromstring(self.data(name), _PARSER)
        for element in root.iter(etree.Element):
            element.tag = element.tag.rpartition("}")[2]
            for key, value in element.items():
                if key[0] == "{":
                    element.set(key.rpartition("}")[2], value)
        return root

    def stream(self, name: str, tag: str) -> Iterator[Any]:
        """The elements with this tag, of a part that is too large to hold. Each is emptied after its turn."""
        for _, element in etree.iterparse(self._archive.open(self.parts[name]), tag=f"{{*}}{tag}", **_SAFE):
            yield element
            element.clear()

    def related(self, name: str = "") -> dict[str, str]:
        """The parts that one part, or the package, refers to: by each relation's id, and by its type's last word."""
        folder, own = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{own}.rels")
        found: dict[str, str] = {}
        for relation in self.xml(listing).iter("Relationship") if listing in self.parts else ():
            target = resolve(name, unquote(relation.get("Target", "")))
            if target in self.parts and relation.get("TargetMode") != "External":
                found |= dict.fromkeys((relation.get("Id"), relation.get("Type", "").rpartition("/")[2]), target)
        return found

    def main_part(self, usual: str) -> str:
        return self.related().get("officeDocument", usual)


def resolve(base: str, location: str) -> str:
    """The name of the part that the part ``base`` calls ``location``."""
    path = posixpath.join(posixpath.dirname(base), location.strip().replace("\\", "/"))
    return posixpath.normpath(path).lstrip("/").lower()
