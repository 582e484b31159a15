"""A connection to MySQL or MariaDB that behaves the same whatever the server's defaults are."""

import math
import os
import re
import sys
from typing import Any

import pymysql
from pymysql.constants import ER, FIELD_TYPE

from webclassify.errors import UserError
from webclassify.store.dialects.base import CONNECT_SECONDS, TooLargeError
from webclassify.store.dialects.mysql import IDLE_SECONDS

LEAST_PACKET = 4 * 2**20  # a crawl's own state and a job's log must always fit
_PACKET_OVERHEAD = 16
_SESSION = {
    "sql_mode": "'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION,PIPES_AS_CONCAT'",  # never cut a value short
    "time_zone": "'+00:00'",
    "foreign_key_checks": 1,
    "sql_safe_updates": 0,
    "sql_select_limit": 2**64 - 1,
    **dict.fromkeys(("wait_timeout", "net_write_timeout", "innodb_lock_wait_timeout"), IDLE_SECONDS),
}


def collation(*, is_mariadb: bool) -> str:
    """By code point, as the other databases compare. With utf8mb4_bin, "a" would equal "a "."""
    return "utf8mb4_nopad_bin" if is_mariadb else "utf8mb4_0900_bin"


class Connection(pymysql.connections.Connection):  # type: ignore[misc]
    largest_statement = LEAST_PACKET

    def query(self, sql: str | bytes, unbuffered: bool = False) -> Any:
        """The server would hang up on a statement that is too large, which looks like an outage."""
        statement = sql.encode() if isinstance(sql, str) else sql
        if len(statement) + _PACKET_OVERHEAD > self.largest_statement:
            raise TooLargeError(
                f"It is too large for the database's max_allowed_packet of {self.largest_statement / 2**20:g} MiB. "
                "Set that to 1G in the server's settings."
            )
        try:
            return super().query(statement, unbuffered)
        except pymysql.DataError as error:
            if error.args[0] == ER.DATA_TOO_LONG:
                raise TooLargeError(f"A name is too long for the database: {error.args[1]}.") from None
            raise


def connect(_dialect: object, _record: object, _arguments: object, options: dict[str, Any]) -> Connection:
    """SQLAlchemy's ``do_connect``."""
    password = options.get("password") or os.environ.get("MYSQL_PWD", "")
    own = {
        "password": password.encode(),  # PyMySQL would take it for Latin-1
        "charset": "utf8mb4",
        "collation": None,
        "conv": pymysql.converters.conversions | {float: _finite, FIELD_TYPE.NEWDECIMAL: _number},
        "read_timeout": CONNECT_SECONDS,  # another kind of server may never greet
    }
    try:
        connection = Connection(**{"connect_timeout": CONNECT_SECONDS} | options | own)
    except (TypeError, OSError, NotImplementedError) as error:
        raise UserError(f"An option of the database's URL cannot be read: {error}.") from None
    try:
        _configure(connection)
    except BaseException:
        if connection.open:
            connection.close()
        raise
    connection._read_timeout = options.get("read_timeout")
    return connection


def _configure(connection: Connection) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT version(), @@max_allowed_packet")
        version, connection.largest_statement = cursor.fetchone()
        is_mariadb = "mariadb" in version.lower()
        if tuple(map(int, re.findall(r"\d+", version)[:3])) < ((10, 6) if is_mariadb else (8, 0, 17)):
            raise UserError(f"The server's version is {version}, and webclassify needs MySQL 8.0.17 or MariaDB 10.6.")
        if connection.largest_statement < LEAST_PACKET:
            raise UserError("The server's max_allowed_packet is under 4 MiB. Set it to 64M in the server's settings.")
        settings = ", ".join(f"{name} = {value}" for name, value in _SESSION.items())
        cursor.execute(f"SET NAMES utf8mb4 COLLATE {collation(is_mariadb=is_mariadb)}, {settings}")


def _finite(value: float, _: object = None) -> str:
    """There is no infinity here. What is not a number is null, as in SQLite."""
    largest = sys.float_info.max
    return "NULL" if math.isnan(value) else str(pymysql.converters.escape_float(max(-largest, min(value, largest))))


def _number(text: str) -> float:
    """A sum would be a ``Decimal``."""
    return float(text) if "." in text else int(text)
