"""TLS as a browser speaks it: an omitted issuer is fetched. Old protocols are spoken only to the hosts named."""

import ssl
import warnings
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509 import verification
from cryptography.x509.oid import AuthorityInformationAccessOID

MAX_ISSUERS = 3  # fetched for one host

_NO_ISSUER = (2, 20, 21)  # OpenSSL's X509_V_ERR_UNABLE_TO_…
_LEGACY_SERVER_CONNECT = 0x4  # the ssl module names it from Python 3.12
_TOO_OLD = {
    "UNSUPPORTED_PROTOCOL": "TLS older than 1.2",
    "TLSV1_ALERT_PROTOCOL_VERSION": "TLS older than 1.2",
    "UNSAFE_LEGACY_RENEGOTIATION_DISABLED": "TLS without secure renegotiation",
    "DH_KEY_TOO_SMALL": "TLS with a weak key exchange",
    "WRONG_SIGNATURE_TYPE": "TLS with a weak signature",
}
_FORMS: tuple[Callable[[bytes], list[x509.Certificate]], ...] = (
    lambda data: [x509.load_der_x509_certificate(data)],
    x509.load_pem_x509_certificates,
    pkcs7.load_der_pkcs7_certificates,
)


class _TellingHandshake(ssl.SSLObject):
    """Its error carries the certificates that the server sent, which saves a second, unverified connection."""

    def do_handshake(self) -> None:
        try:
            super().do_handshake()
        except ssl.SSLCertVerificationError as error:
            sent = self._sslobj.get_unverified_chain() or ()  # type: ignore[attr-defined]  # public from Python 3.13
            error.sent = "".join(certificate.public_bytes() for certificate in sent)  # type: ignore[attr-defined]
            raise


class Contexts:
    """The TLS context of each host. ``make`` gives a new one as the settings have it."""

    def __init__(self, make: Callable[[], ssl.SSLContext], old_hosts: Iterable[str] = ()) -> None:
        self._make, self._old_hosts = make, {host.strip().lower() for host in old_hosts}
        self._issuers: dict[str, bytes] = {}  # in DER, by the host that omits them
        self._context = lru_cache(maxsize=32)(self._new_context)  # each holds all the roots

    def of(self, host: str) -> ssl.SSLContext:
        return self._context(host in self._old_hosts, self._issuers.get(host, b""))

    async def complete(self, host: str, error: BaseException | None, fetch: Callable[[str], Awaitable[bytes]]) -> bool:
        """After a handshake has failed, fetch the issuers that its certificates name. Return whether to try again.

        They come by plain http from wherever the server says, so they count only if they lead to a trusted root.
        """
        if not isinstance(error, ssl.SSLCertVerificationError) or error.verify_code not in _NO_ISSUER:
            return False
        if not (chain := _certificates(getattr(error, "sent", "").encode())):
            return False
        roots = [root for data in self._context(False, b"").get_ca_certs(True) for root in _certificates(data)]
        asked: set[str] = set()
        while roots and len(asked) < MAX_ISSUERS and (url := next(_issuer_urls(chain, asked), None)):
            asked.add(url)
            chain += _certificates(await fetch(url))
            with suppress(verification.VerificationError, ValueError):
                verifier = (
                    verification.PolicyBuilder().store(verification.Store(roots)).build_server_verifier(_name(host))
                )
                between = verifier.verify(chain[0], chain[1:])[1:-1]
                self._issuers[host] = b"".join(issuer.public_bytes(Encoding.DER) for issuer in between)
                return True
        return False

    def _new_context(self, is_old: bool, issuers: bytes) -> ssl.SSLContext:
        context = self._make()
        context.sslobject_class = _TellingHandshake
        if issuers:
            context.verify_flags &= ~ssl.VERIFY_X509_PARTIAL_CHAIN  # a chain must still end in a root
            context.load_verify_locations(cadata=issuers)
        if is_old:
            context.minimum_version = ssl.TLSVersion.MINIMUM_SUPPORTED
            context.options |= _LEGACY_SERVER_CONNECT
            context.set_ciphers("DEFAULT:!aNULL:!eNULL:@SECLEVEL=0")
        return context


def too_old(error: BaseException | None) -> str | None:
    """What a failed handshake says of a server that only an old client can talk to."""
    return _TOO_OLD.get(getattr(error, "reason", "")) if isinstance(error, ssl.SSLError) else None


def _certificates(data: bytes) -> list[x509.Certificate]:
    for load in _FORMS:
        with suppress(Exception), warnings.catch_warnings(action="ignore"):  # some old roots break today's rules
            return load(data)
    return []


def _issuer_urls(chain: list[x509.Certificate], asked: set[str]) -> Iterator[str]:
    for certificate in reversed(chain):
        with suppress(x509.ExtensionNotFound, x509.DuplicateExtension, ValueError):
            for entry in certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess).value:
                url = str(entry.access_location.value)
                is_issuer = entry.access_method == AuthorityInformationAccessOID.CA_ISSUERS
                if is_issuer and url.startswith(("http://", "https://")) and url not in asked:
                    yield url


def _name(host: str) -> x509.DNSName | x509.IPAddress:
    try:
        return x509.IPAddress(ip_address(host))
    except ValueError:
        return x509.DNSName(host)
