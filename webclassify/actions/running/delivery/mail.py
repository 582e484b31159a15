"""A digest as e-mail: HTML with a text part, sent over TLS with the certificate verified."""

import re
import smtplib
import ssl
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from datetime import datetime
from email.message import EmailMessage
from email.utils import formataddr, formatdate, make_msgid
from typing import Any, NamedTuple, Self
from urllib.parse import parse_qs, quote, unquote, urlsplit

from jinja2 import Environment, PackageLoader

from webclassify.actions.running.delivery.report import (
    DeliveryError,
    RefusedContentError,
    Report,
    is_web_link,
    one_line,
)
from webclassify.actions.running.delivery.wording import Wording
from webclassify.errors import Cause, UserError

MAX_RECIPIENTS = 50
ENTRIES_A_MAIL = 200
TIMEOUT_SECONDS = 30
_ADDRESS = re.compile(r"[A-Za-z0-9._%+'-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*")
_PORTS = {"smtps": 465, "smtp": 587}


class AccountError(UserError):
    """The account that is to send is not given, or not whole."""


class Account(NamedTuple):
    """``smtps://`` is TLS from the start, and ``smtp://`` turns to it by STARTTLS."""

    scheme: str
    host: str
    port: int
    user: str
    password: str
    sender: str

    @classmethod
    def parse(cls, url: str) -> Self:
        with suppress(ValueError):
            parts = urlsplit(url.strip())
            user, password = unquote(parts.username or ""), unquote(parts.password or "")
            sender = parse_qs(parts.query).get("from", [user])[0]
            is_plain = f"{parts.hostname}{user}{password}".isascii() and not (parts.fragment or parts.path.strip("/"))
            if parts.scheme in _PORTS and parts.hostname and is_plain and _ADDRESS.fullmatch(sender):
                return cls(parts.scheme, parts.hostname, parts.port or _PORTS[parts.scheme], user, password, sender)
        raise AccountError(
            "An e-mail needs the account that sends it: --smtp smtps://me@example.com:PASSWORD@smtp.example.com. "
            "Add ?from=ADDRESS if the user's name is no address, and write / ? # in a password as %2F %3F %23."
        )


def account_url(server: str, user: str, password: str) -> str:
    """From a form's fields. ``server`` may have a port, of which 25 and 587 are for STARTTLS."""
    server = server.strip()
    scheme = "" if "://" in server else "smtp://" if server.endswith((":25", ":587")) else "smtps://"
    return f"{scheme}{server}".replace("://", f"://{quote(user.strip(), '')}:{quote(password, '')}@", 1)


def recipients_in(target: str) -> list[str]:
    """None unless all of it is addresses."""
    words = [word for word in re.split(r"[\s,，;；、]+", target.removeprefix("mailto:")) if word]
    return list(dict.fromkeys(words)) if all(map(_ADDRESS.fullmatch, words)) else []


def split(report: Report) -> Iterator[Report]:
    items = report.for_a_reader().items
    for start in range(0, len(items) or 1, ENTRIES_A_MAIL):
        yield report.part(items[start : start + ENTRIES_A_MAIL], is_last=start + ENTRIES_A_MAIL >= len(items))


def send_mail(
    report: Report, account: Account, to: list[str], allows: Callable[[str], bool], *, is_patient: bool
) -> dict[str, str]:
    """Return why the server refused some of the recipients. If it took none, that is a ``DeliveryError``.

    If it ``is_patient``, so is a refusal for the time being, and then nobody gets the mail yet.
    """

    def checked(socket: Any) -> Any:
        if not allows(socket.getpeername()[0]):
            socket.close()
            raise OSError("private address")
        return socket

    context, is_tls = ssl.create_default_context(), account.scheme == "smtps"

    class Client(smtplib.SMTP):
        def _get_socket(self, host: str, port: int, timeout: float) -> Any:
            socket = checked(super()._get_socket(host, port, timeout))  # type: ignore[misc]
            return context.wrap_socket(socket, server_hostname=host) if is_tls else socket

        def rcpt(self, recip: str, options: Any = ()) -> tuple[int, bytes]:
            if 400 <= (reply := super().rcpt(recip, options))[0] < 500 and is_patient:
                raise smtplib.SMTPRecipientsRefused({recip: reply})
            return reply

    try:
        with closing(Client(account.host, account.port, "localhost", TIMEOUT_SECONDS)) as client:
            if not is_tls:
                client.starttls(context=context)
            if account.password:
                client.login(account.user, account.password)
            refused = client.send_message(_message(report, account.sender, to), account.sender, to)
            with suppress(OSError):  # it is delivered, however the server takes its leave
                client.quit()
    except OSError as error:
        cause = _cause(error).replace(account.password or "\0", "…")
        is_spam = isinstance(error, smtplib.SMTPDataError) and error.smtp_code >= 550
        kind = RefusedContentError if is_spam else DeliveryError
        raise kind(f"{account.host} {Cause.NOT_DELIVERED}: {one_line(cause, 300)}") from None
    return {address: _reply(*reply) for address, reply in refused.items()}


def _cause(error: OSError) -> str:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return "; ".join(f"{address}: {_reply(*reply)}" for address, reply in error.recipients.items())
    if isinstance(error, smtplib.SMTPResponseException):
        hint = " Many providers want an app password (授权码)." * isinstance(error, smtplib.SMTPAuthenticationError)
        return _reply(error.smtp_code, error.smtp_error) + hint
    return str(error) or type(error).__name__


def _reply(code: int, text: bytes | str) -> str:
    return f"{code} {text.decode(errors='replace') if isinstance(text, bytes) else text}"


def _message(report: Report, sender: str, to: list[str]) -> EmailMessage:
    message = EmailMessage()
    message["Subject"] = f"{report.title} {datetime.now().astimezone(report.zone):%m-%d} ({len(report.entries)})"
    message["From"], message["To"] = formataddr(("webclassify", sender)), ", ".join(to)
    message["Date"], message["Auto-Submitted"] = formatdate(), "auto-generated"
    message["Message-ID"] = make_msgid(domain=sender.partition("@")[2])
    message.set_content(as_text(report), cte="base64")
    message.add_alternative(_render("mail.html", report), subtype="html", cte="base64")
    return message


def as_text(report: Report) -> str:
    return _render("mail.txt", report)


def _render(name: str, report: Report) -> str:
    options: dict[str, Any] = {"autoescape": name.endswith(".html"), "trim_blocks": True, "lstrip_blocks": True}
    templates = Environment(loader=PackageLoader(__package__, "."), **options)
    return templates.get_template(name).render(
        report=report, say=Wording(report), is_web_link=is_web_link, one_line=one_line
    )
