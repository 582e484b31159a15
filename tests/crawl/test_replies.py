"""Replies that a browser reads, from servers of this test's own."""

import socketserver
import ssl
import threading
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import AuthorityInformationAccessOID
from hypothesis import given
from hypothesis import strategies as st

import webclassify
from tests.support.crawling import NO_DELAY
from tests.support.site import STORIES, Reply, article, redirect
from webclassify.crawling.network.heads import MAX_HEAD, mend

PAGE = article(STORIES[0]).encode()
OK, LENGTH = b"HTTP/1.1 200 OK\r\n", b"Content-Length: %d\r\n" % len(PAGE)
CHUNKS = b"%x\r\n%s\r\n0\r\n\r\n" % (len(PAGE), PAGE)
UNTRUSTED = "TLS certificate not trusted"


@pytest.fixture
def serve():
    """Start a server that sends, byte for byte, what ``answer`` gives for a request's head."""
    servers = []

    def start(answer, context=None, address="127.0.0.1"):
        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                with context.wrap_socket(self.request, server_side=True) if context else self.request as connection:
                    reply = answer(connection.recv(2**16))
                    for piece in (reply[:20], reply[20:]):
                        connection.sendall(piece)

        servers.append(server := socketserver.ThreadingTCPServer((address, 0), Handler))
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        return f"{'https' if context else 'http'}://{address}:{server.server_address[1]}/"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def crawl(crawls, *seeds, **settings):
    """The URLs that were stored whole."""
    settings |= NO_DELAY | {"ROBOTSTXT_OBEY": False, "RETRY_TIMES": 0}
    webclassify.crawl("topic", seeds=list(seeds), db=crawls.db, keep="all", settings=settings)
    return {row.url for row in crawls.rows() if row.text.split() == list(STORIES[0].paragraphs)}


def test_faulty_heads_that_a_browser_puts_up_with_are_read(serve, crawls):
    readable = [
        OK + b"X-XSS-Protection=1;\r\n" + LENGTH * 2 + b"\r\n" + PAGE,
        OK + b"Content-Type : text/html\r\nContent-Type: text/html\r\nA b: c\r\n: d\r\nE: \0\1\r\n f\r\n\r\n" + PAGE,
        OK + b"Content-Security-Policy: " + b"'self' " * 9000 + b"\r\n" + b"A: b\r\n" * 300 + b"\r\n" + PAGE,
        OK + b"Content-Length: 5\r\nTransfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n\r\n" + CHUNKS,
        OK + b"Content-Length: -1\r\n\r\n" + PAGE,
        OK + LENGTH + b"\r\n" + PAGE + b"<!-- a firewall's addition -->",
        b"\r\nHTTP/1.1 103 Early Hints\r\nLink\r\n\r\nHTTP/1.1  200\nServer : old\n\n" + PAGE,
    ]
    refused = [OK + LENGTH + b"Content-Length: 5\r\n\r\n" + PAGE, OK + b"A: " + b"b" * MAX_HEAD + b"\r\n\r\n" + PAGE]
    urls = [serve(lambda _, reply=reply: reply) for reply in readable + refused]

    assert crawl(crawls, *urls) == set(urls[: len(readable)])
    assert set(crawls.failures()) == set(urls[len(readable) :])


@given(st.lists(st.binary(max_size=20) | st.sampled_from([b"A : b", b" c", b"Content-Length: 3", b"\r", b"D:\0"])))
def test_a_mended_head_needs_no_mending(lines):
    head, length = mend(OK + b"\r\n".join(lines) + b"\r\n\r\n")

    assert mend(head) == (head, length)
    assert head.index(b"\r\n\r\n") == len(head) - 4


def test_gbk_cookie_goes_back_byte_for_byte(serve, crawls):
    cookie = "city=枫桥".encode("gbk")
    setting = b"HTTP/1.1 302 Found\r\nLocation: /story\r\nSet-Cookie: " + cookie + b"; Path=/\r\n\r\n"
    url = serve(lambda head: OK + b"\r\n" + PAGE if b"Cookie: " + cookie + b"\r\n" in head else setting)

    assert crawl(crawls, url) == {url + "story"}


class Party:
    """A key and its certificate: a server's if it has an ``address``, else an authority's."""

    def __init__(self, name, issuer=None, issuer_url=None, address=None):
        self.key, self.name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={name}")
        issuer, now = issuer or self, datetime.now(UTC)
        draft = x509.CertificateBuilder(
            issuer.name, self.name, self.key.public_key(), 1, now - timedelta(1), now + timedelta(1)
        ).add_extension(x509.BasicConstraints(not address, None), critical=True)
        draft = draft.add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer.key.public_key()), False)
        if address:
            draft = draft.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))]), False)
        else:
            draft = draft.add_extension(x509.KeyUsage(*[False] * 5, True, *[False] * 3), critical=True)
        if issuer_url:
            place = x509.UniformResourceIdentifier(issuer_url)
            access = x509.AccessDescription(AuthorityInformationAccessOID.CA_ISSUERS, place)
            draft = draft.add_extension(x509.AuthorityInformationAccess([access]), critical=False)
        certificate = draft.sign(issuer.key, hashes.SHA256())
        self.pem, self.der = map(certificate.public_bytes, (serialization.Encoding.PEM, serialization.Encoding.DER))

    def context(self, folder):
        forms = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        (folder / "server.pem").write_bytes(self.key.private_bytes(*forms) + self.pem)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(folder / "server.pem")
        return context


@pytest.fixture
def root(tmp_path, monkeypatch):
    (tmp_path / "root.pem").write_bytes((trusted := Party("root")).pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))
    return trusted


@pytest.fixture
def serve_tls(serve, tmp_path):
    def start(address, issuer, issuer_url=None, adjust=lambda context: None):
        adjust(context := Party("server", issuer, issuer_url, address).context(tmp_path))
        return serve(lambda _: OK + LENGTH + b"\r\n" + PAGE, context, address)

    return start


def test_omitted_issuers_are_fetched_and_count_only_under_a_trusted_root(root, serve_tls, site, crawls):
    upper, stranger = Party("upper", root), Party("stranger")
    lower = Party("lower", upper, site.url("/upper"))
    site["/upper"], site["/lower"], site["/moved"] = Reply(upper.pem), Reply(lower.der), redirect("/lower")
    site["/stranger"], site["/junk"] = Reply(stranger.der), "<p>gone"
    good = serve_tls("127.0.0.2", lower, site.url("/moved"))
    bad = [serve_tls("127.0.0.3", stranger, site.url("/stranger")), serve_tls("127.0.0.4", upper, site.url("/junk"))]

    assert crawl(crawls, good, *bad, DEFAULT_REQUEST_HEADERS={"X-Key": "secret"}) == {good}
    assert crawls.failures() == dict.fromkeys(bad, UNTRUSTED)
    assert not any("X-Key" in hit.headers for hit in site.hits)


def test_issuer_is_not_fetched_from_a_private_address(root, serve_tls, site, make_site, crawls):
    """127.0.5.0/24 plays the public web."""
    middle, public = Party("middle", root), make_site("127.0.5.1")
    site["/middle"], public["/bounce"] = Reply(middle.der), redirect(site.url("/middle"))
    public["/middle"] = Reply(middle.der)
    places = public.url("/middle"), site.url("/middle"), public.url("/bounce")
    good, *bad = (serve_tls(f"127.0.5.{n}", middle, url) for n, url in enumerate(places, 2))

    assert crawl(crawls, good, *bad, WEBCLASSIFY_ALLOWED_NETWORKS="127.0.5.0/24", WEBCLASSIFY_TRUST_SEEDS=0) == {good}
    assert (site.hits, crawls.failures()) == ([], dict.fromkeys(bad, UNTRUSTED))


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion.TLSv1 is deprecated")
def test_old_tls_is_named_as_the_cause_and_spoken_only_to_the_hosts_given(root, serve_tls, crawls):
    def make_old(context):
        context.set_ciphers("DEFAULT:@SECLEVEL=0")
        context.minimum_version = context.maximum_version = ssl.TLSVersion.TLSv1

    named, other = (serve_tls(address, root, adjust=make_old) for address in ("127.0.0.2", "127.0.0.3"))
    forged = serve_tls("127.0.0.2", Party("stranger"), adjust=make_old)

    assert crawl(crawls, named, other, forged, WEBCLASSIFY_OLD_TLS_HOSTS="127.0.0.2") == {named}
    assert crawls.failures() == {other: "TLS older than 1.2 (see WEBCLASSIFY_OLD_TLS_HOSTS)", forged: UNTRUSTED}


def test_server_without_secure_renegotiation_is_named_so(serve, crawls):
    hello = b"\x16\x03\x03\x00\x2a\x02\x00\x00\x26\x03\x03" + bytes(32) + b"\x00\xc0\x2f\x00"  # with no extensions
    named, other = (serve(lambda _: hello, address=f"127.0.0.{n}").replace("http", "https") for n in (2, 3))

    with pytest.raises(webclassify.UserError):
        crawl(crawls, named, other, WEBCLASSIFY_OLD_TLS_HOSTS="127.0.0.2")

    assert crawls.failures()[other].startswith("TLS without secure renegotiation")
    assert "renegotiation" not in crawls.failures()[named]  # it got further, to where this server stops
