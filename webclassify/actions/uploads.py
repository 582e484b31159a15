"""A place for an uploaded file while it is read."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from webclassify.attachments.names import safe_name
from webclassify.errors import UserError
from webclassify.files.remarks import Tell


@contextmanager
def upload_path(name: str, tell: Tell) -> Iterator[tuple[Path, Tell]]:
    """A temporary path, with a ``tell`` for its reader. Remarks and errors give the file's name, and not its folder."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            yield Path(folder, safe_name(name)), lambda remark: tell(remark.replace(folder + os.sep, ""))
        except UserError as error:
            raise UserError(str(error).replace(folder + os.sep, "")) from None
