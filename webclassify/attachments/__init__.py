"""The files that pages link to: their names, kinds and text."""

from webclassify.attachments.names import attachment_name
from webclassify.attachments.reading import Reading, read_attachment

__all__ = ["Reading", "attachment_name", "read_attachment"]
