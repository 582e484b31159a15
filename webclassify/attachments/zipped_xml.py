"""The XML parts of a zipped document."""

import zipfile
from typing import Any

from lxml import etree

_PARSER = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)


def read_part(archive: zipfile.ZipFile, name: str) -> Any:
    """The root element of a part, with tags stripped of their namespaces, which differ between editions."""
    member = next(member for member in archive.infolist() if member.filename.lower() == name.lower())
    root = etree.fromstring(archive.open(member).read(member.file_size), _PARSER)
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]
    return root
