"""The text of doc, wps and rtf files, which LibreOffice turns into docx."""

import io
import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from olefile import OleFileIO

from webclassify.attachments import limits
from webclassify.attachments.docx import read_docx
from webclassify.attachments.limits import UnreadError
from webclassify.attachments.reading import unsupported

_USUAL_FOLDERS = ("/Applications/LibreOffice.app/Contents/MacOS", r"C:\Program Files\LibreOffice\program")
_ENCRYPTION_BYTE = 11  # of the WordDocument stream; its lowest bit
# A crawled document must not run macros, or make requests. Word's import asks for linked pictures even when links
# are blocked, so the profile also takes away LibreOffice's means to: its http, WebDAV, ftp, CMIS and GIO providers.
_NETWORK_PROVIDERS = ("3", "4", "4a", "6", "12", "12a", "12b", "43", "999")
_PROFILE = f"""<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="DisableMacrosExecution"><value>true</value></prop>
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop></item>
<item oor:path="/org.openoffice.ucb.Configuration/ContentProviders/Local/SecondaryKeys/Office/ProviderData">
{"".join(f'<node oor:name="Provider{number}" oor:op="remove"/>' for number in _NETWORK_PROVIDERS)}
</item></oor:items>"""


def read_doc(file: IO[bytes]) -> Iterator[str]:
    if OleFileIO(file).openstream("WordDocument").read()[_ENCRYPTION_BYTE] & 1:
        raise UnreadError(limits.ENCRYPTED)
    return read_docx(_convert(file, "MS Word 97"))


def read_rtf(file: IO[bytes]) -> Iterator[str]:
    return read_docx(_convert(file, "Rich Text Format"))


def refuse_container(file: IO[bytes]) -> Iterator[str]:
    """Say why an OLE file of no known kind is unread. A docx or xlsx with a password is one."""
    locked = OleFileIO(file).exists("EncryptedPackage")
    raise UnreadError(limits.ENCRYPTED if locked else unsupported("ole"))


def _convert(file: IO[bytes], import_filter: str) -> IO[bytes]:
    program = find_libreoffice()
    if not program:
        raise UnreadError(limits.NEEDS_LIBREOFFICE)
    # A profile of its own lets several run at once, and beside the user's LibreOffice.
    profile, source, target = Path("profile").resolve(), Path("source"), Path("source.docx")
    if not profile.exists():
        (profile / "user").mkdir(parents=True)
        (profile / "user" / "registrymodifications.xcu").write_text(_PROFILE)
    file.seek(0)
    with source.open("wb") as copy:
        shutil.copyfileobj(file, copy)
    target.unlink(missing_ok=True)
    options = [f"-env:UserInstallation={profile.as_uri()}", "--headless", f"--infilter={import_filter}"]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run(
        [program, *options, "--convert-to", "docx", source], capture_output=True, env=environment, check=True
    )
    return io.BytesIO(target.read_bytes())


def find_libreoffice() -> str | None:
    return shutil.which("soffice", path=os.pathsep.join([*os.get_exec_path(), *_USUAL_FOLDERS]))
