"""Serve the UI with waitress."""

import os
import socket
from ipaddress import ip_address
from typing import Any

import waitress

from webclassify.crawling.confinement import close_private_networks
from webclassify.errors import UserError
from webclassify.opening import lasting_key
from webclassify.web.app import MAX_UPLOAD_MIB, create_app

THREADS = 8


def create_server(database: object, host: str, port: int, password: str | None, host_names: tuple[str, ...]) -> Any:
    """Bind the port. ``run()`` then serves until Ctrl-C."""
    try:
        addresses = [answer[4][0] for answer in socket.getaddrinfo(host, port)]
        # A name of its own means a proxy in front, through which others come.
        is_shared = host_names or not all(ip_address(address).is_loopback for address in addresses)
        if is_shared and not password:
            raise UserError("Other machines could reach this server, so it needs a password: set WEBCLASSIFY_PASSWORD.")
        if is_shared:
            close_private_networks()
        app = create_app(
            database,
            password=password,
            token=os.environ.get("WEBCLASSIFY_TOKEN"),
            host_names=(host, *host_names),
            cookie_key=lasting_key(f"session:{port}:{password!r}"),  # a new password signs everyone out
        )
        limit = 2 * MAX_UPLOAD_MIB * 2**20  # above the app's own, which explains itself
        return waitress.create_server(app, host=addresses[0], port=port, threads=THREADS, max_request_body_size=limit)
    except OSError as error:
        raise UserError(f"Cannot serve on {host}, port {port}: {error.strerror}. See --host and --port.") from None
