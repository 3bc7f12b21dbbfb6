"""Enough of `ssl` for HTTPS clients. The host does the TLS, and verifies the server against its own roots.

Wrapping a socket only marks it, so that its requests are sent over HTTPS.
"""

import enum
import socket
from typing import Any, NoReturn

# Clients choose their code paths by these, and expect the ones of a current OpenSSL.
OPENSSL_VERSION = "OpenSSL 3.0.0 (interface only: the sandbox's host does the TLS)"
OPENSSL_VERSION_INFO = (3, 0, 0, 0, 0)
OPENSSL_VERSION_NUMBER = 0x30000000
HAS_SNI = HAS_ALPN = HAS_ECDH = HAS_TLSv1_2 = HAS_TLSv1_3 = HAS_NEVER_CHECK_COMMON_NAME = True


class SSLError(OSError):
    pass


class SSLCertVerificationError(SSLError, ValueError):
    pass


CertificateError = SSLCertVerificationError
for _name in "ZeroReturn", "WantRead", "WantWrite", "Syscall", "EOF":
    globals()[f"SSL{_name}Error"] = type(f"SSL{_name}Error", (SSLError,), {})

VerifyMode = enum.IntEnum("VerifyMode", "CERT_NONE CERT_OPTIONAL CERT_REQUIRED", start=0)
VerifyFlags = enum.IntFlag("VerifyFlags", "VERIFY_X509_STRICT VERIFY_X509_TRUSTED_FIRST VERIFY_X509_PARTIAL_CHAIN")
Options = enum.IntFlag(
    "Options", "OP_ALL OP_NO_SSLv2 OP_NO_SSLv3 OP_NO_TLSv1 OP_NO_TLSv1_1 OP_NO_COMPRESSION OP_NO_TICKET"
)
_SSLMethod = enum.IntEnum(
    "_SSLMethod", {"PROTOCOL_TLS": 2, "PROTOCOL_TLSv1_2": 5, "PROTOCOL_TLS_CLIENT": 16, "PROTOCOL_TLS_SERVER": 17}
)
for _constants in VerifyMode, VerifyFlags, Options, _SSLMethod:
    globals().update(_constants.__members__)
PROTOCOL_SSLv23 = _SSLMethod.PROTOCOL_TLS
SSL_ERROR_EOF = 8
Purpose = enum.Enum("Purpose", "SERVER_AUTH CLIENT_AUTH")


class TLSVersion(enum.IntEnum):
    MINIMUM_SUPPORTED = -2
    MAXIMUM_SUPPORTED = -1
    TLSv1 = 0x301
    TLSv1_1 = 0x302
    TLSv1_2 = 0x303
    TLSv1_3 = 0x304


def _unavailable(what: str) -> NoReturn:
    raise SSLError(f"{what} is not available in this sandbox")


class SSLSocket(socket.socket):
    def do_handshake(self) -> None:
        """The host shakes hands when it sends the request."""

    def getpeercert(self, binary_form: bool = False) -> NoReturn:
        _unavailable("the server's certificate")

    def selected_alpn_protocol(self) -> str:
        return "http/1.1"

    def pending(self) -> int:
        return 0


class SSLObject:
    def __init__(self, *_: object) -> None:
        _unavailable("TLS over memory buffers, which asyncio uses,")


MemoryBIO = SSLObject


class SSLContext:
    def __init__(self, protocol: int = _SSLMethod.PROTOCOL_TLS_CLIENT) -> None:
        self.protocol = protocol
        self.check_hostname, self.verify_mode = True, VerifyMode.CERT_REQUIRED
        self.minimum_version, self.maximum_version = TLSVersion.TLSv1_2, TLSVersion.MAXIMUM_SUPPORTED
        self.options, self.verify_flags = Options.OP_ALL, VerifyFlags.VERIFY_X509_TRUSTED_FIRST
        self.post_handshake_auth = self.hostname_checks_common_name = False

    def load_default_certs(self, *_: object, **__: object) -> None:
        """Roots, ciphers and protocols are the host's choice."""

    load_verify_locations = set_default_verify_paths = set_ciphers = set_alpn_protocols = load_default_certs

    def load_cert_chain(self, *_: object, **__: object) -> NoReturn:
        _unavailable("a client or server certificate")

    def wrap_socket(self, sock: socket.socket, server_side: bool = False, **options: Any) -> SSLSocket:
        if server_side:
            _unavailable("a TLS server")
        timeout = sock.gettimeout()
        wrapped = SSLSocket(sock.family, sock.type, sock.proto, sock.detach())
        wrapped.settimeout(timeout)
        wrapped._open.secure, wrapped._open.unverified = True, self.verify_mode == VerifyMode.CERT_NONE
        wrapped.context, wrapped.server_hostname = self, options.get("server_hostname")
        return wrapped


def create_default_context(purpose: Purpose = Purpose.SERVER_AUTH, **_: object) -> SSLContext:
    return SSLContext()


def _create_unverified_context(*_: object, **__: object) -> SSLContext:
    context = SSLContext()
    context.check_hostname, context.verify_mode = False, VerifyMode.CERT_NONE
    return context


_create_default_https_context = create_default_context
