"""E-mail, to a real SMTP server."""

import email
import ssl
from dataclasses import replace

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from parsel import Selector

from tests.support.news import find
from tests.support.servers import free_port
from webclassify.actions.running import digests
from webclassify.actions.running.delivery import sending
from webclassify.actions.running.delivery.mail import account_url
from webclassify.actions.running.delivery.report import DeliveryError
from webclassify.entities import Digest
from webclassify.errors import UserError

HOSTILE = "<script>x</script>通知\r\nBcc: c@example.com"
PASSWORD = "s3cret/#?@"


class Mailbox(list):
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody"):
            return "550 no such user"
        if address.startswith("later"):
            return "450 try later"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        if "违禁" in message.get_body("plain").get_content():
            return "554 spam"
        self.append((envelope.rcpt_tos, message))
        return "250 OK"


@pytest.fixture
def mail_server(tmp_path, monkeypatch):
    """Start one, and get its mailbox and the URL of an account on it."""
    authority, running = trustme.CA(), []
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))

    def check(server, session, envelope, mechanism, login):
        return AuthResult(
            success=(login.login, login.password) == (b"me@example.com", PASSWORD.encode()), handled=False
        )

    def start(scheme="smtps", *, certified="127.0.0.1", password=PASSWORD):
        context, mailbox, port = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), Mailbox(), free_port()
        authority.issue_cert(certified or "unused").configure_cert(context)
        tls = {"ssl_context" if scheme == "smtps" else "tls_context": context} if certified else {}
        options = {"authenticator": check, "auth_require_tls": False, "server_hostname": "localhost", **tls}
        running.append(Controller(mailbox, "127.0.0.1", port, ready_timeout=60, **options))
        running[-1].start()
        return mailbox, account_url(f"{scheme}://127.0.0.1:{port}", "me@example.com", password)

    yield start
    for controller in running:
        controller.stop()


@pytest.mark.parametrize("scheme", ["smtps", "smtp"])
def test_mail_has_html_and_text_and_crawled_text_stays_text(db, mail_server, scheme):
    mailbox, account = mail_server(scheme)
    digests.create_digest(db, Digest("日报", "a@example.com；b@example.com", secret=account, language="zh"))
    find(db, HOSTILE)

    assert [sending.send_digest(db, "日报") for _ in range(2)] == [1, 0]
    [(recipients, message)] = mailbox
    text, html = (message.get_body(kind).get_content() for kind in ("plain", "html"))
    assert (recipients, message["Subject"][:2], message["Bcc"]) == (["a@example.com", "b@example.com"], "日报", None)
    assert f"[新增] {' '.join(HOSTILE.split())}" in text
    assert (Selector(html).css("a::text").get(), Selector(html).css("script")) == (" ".join(HOSTILE.split()), [])


@pytest.mark.parametrize(
    ("server", "to", "cause"),
    [
        ({"password": "wrong-s3cret"}, "a@example.com", "535 .*授权码"),
        ({"certified": "other.example"}, "a@example.com", "certificate"),
        ({"scheme": "smtp", "certified": None}, "a@example.com", "STARTTLS"),
        ({}, "nobody@example.com", "550 no such user"),
        ({}, "a@example.com, later@example.com", "450 try later"),
    ],
)
def test_mail_that_cannot_go_safely_stays_owed(db, mail_server, server, to, cause):
    mailbox, account = mail_server(**server)
    digests.create_digest(db, Digest("d", to, secret=account))
    find(db, "一")

    with pytest.raises(DeliveryError, match=cause):
        sending.send_digest(db, "d")
    assert (mailbox, len(sending.preview_digest(db, "d").entries)) == ([], 1)
    assert "s3cret" not in repr(digests.list_digests(db))


def test_refused_recipient_is_named_and_the_others_get_it_once(db, mail_server):
    mailbox, account = mail_server()
    digests.create_digest(db, Digest("d", "a@example.com, nobody@example.com", secret=account))
    find(db, "一")

    with pytest.raises(DeliveryError, match=r"nobody@example\.com: 550"):
        sending.send_digest(db, "d")
    assert (sending.send_digest(db, "d"), [recipients for recipients, _ in mailbox]) == (0, [["a@example.com"]])


def test_entry_that_is_taken_for_spam_is_set_aside(db, mail_server):
    mailbox, account = mail_server()
    digests.create_digest(db, Digest("d", "a@example.com", secret=account))
    find(db, "违禁的通知", "停水通知")

    with pytest.raises(DeliveryError, match="set aside: 违禁的通知"):
        sending.send_digest(db, "d")
    assert "停水通知" in mailbox[-1][1].get_body("plain").get_content()
    assert sending.send_digest(db, "d") == 0


def test_mail_needs_an_account_and_a_visitors_may_not_be_private(db, mail_server):
    with pytest.raises(UserError, match="needs the account"):
        digests.create_digest(db, Digest("d", "a@example.com"))
    mailbox, account = mail_server()
    digests.create_digest(db, Digest("d", "a@example.com", secret=account))
    digests.edit_digest(db, "d", lambda digest: replace(digest, public_only=True))

    with pytest.raises(DeliveryError, match="private"):
        sending.send_trial(db, "d")
    assert mailbox == []
