"""Users' files, read as people really save them."""

from webclassify.files.plain import UnreadableFileError, read_bytes, read_text, write_bytes
from webclassify.files.rows import read_rows
from webclassify.files.tables import is_table, read_records, read_table

__all__ = [
    "UnreadableFileError",
    "is_table",
    "read_bytes",
    "read_records",
    "read_rows",
    "read_table",
    "read_text",
    "write_bytes",
]
