"""Back up MySQL or MariaDB with the server's own program."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from webclassify.errors import UserError

_OPTIONS = (
    *("--single-transaction", "--no-tablespaces", "--hex-blob", "--default-character-set=utf8mb4"),
    *("--max-allowed-packet=1G", "--loose-set-gtid-purged=OFF", "--loose-column-statistics=0"),  # MySQL's own
)


def find_mysqldump(*, for_mariadb: bool = False) -> str | None:
    names = ["mysqldump", "mariadb-dump"]
    return next(filter(None, map(shutil.which, reversed(names) if for_mariadb else names)), None)


def dump(connection: sa.Connection, target: Path, location: str) -> None:
    """For the ``mysql`` program. The password goes by the environment, as every user can see a command line."""
    own: Any = connection.connection.driver_connection
    if not (program := find_mysqldump(for_mariadb="MariaDB" in own.server_version)):
        raise UserError(
            "A MySQL or MariaDB database is backed up with mysqldump, which is not on the PATH. Install the server's "
            "client programs (apt-get install mariadb-client, or mysql-client)."
        )
    url = connection.engine.url
    way = [f"--socket={own.unix_socket}"] if own.unix_socket else ["--protocol=tcp", f"-h{own.host}", f"-P{own.port}"]
    way += [f"--ssl-{name}={url.query[f'ssl_{name}']}" for name in ("ca", "cert", "key") if f"ssl_{name}" in url.query]
    command = [program, "--no-defaults", *way, f"--user={os.fsdecode(own.user)}", *_OPTIONS]
    environment = os.environ | {"MYSQL_PWD": os.fsdecode(own.password)}
    with tempfile.TemporaryFile("w+", errors="replace") as said, target.open("wb") as file:
        with subprocess.Popen(
            [*command, "--", str(url.database)], env=environment, stdout=subprocess.PIPE, stderr=said
        ) as process:
            # Only an administrator could restore a view that names its maker.
            file.writelines(line for line in process.stdout or () if not line.startswith(b"/*!50013 DEFINER="))
        if process.returncode:
            said.seek(0)
            cause = " ".join(line.strip() for line in said if "unknown variable" not in line)
            raise UserError(f"mysqldump could not copy {location}: {cause}")
