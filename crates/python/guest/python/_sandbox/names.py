"""The lookups of `socket`. Only the sandbox's own names have an address: the host resolves the others itself."""

import _socket
import ipaddress
import os
from typing import Any

from .host import provide

SERVICES = {"ftp": 21, "ssh": 22, "smtp": 25, "domain": 53, "http": 80, "https": 443}
PROTOCOLS = {_socket.SOCK_STREAM: _socket.IPPROTO_TCP, _socket.SOCK_DGRAM: _socket.IPPROTO_UDP}


@provide(_socket)
def gethostname() -> str:
    return os.uname().nodename


def literal(host: str | bytes, family: int) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """The address that `host` is or stands for without a lookup. An empty one is the wildcard."""
    name, is_v6 = os.fsdecode(host).lower(), family == _socket.AF_INET6
    if name.rstrip(".").rpartition(".")[2] == "localhost" or name == gethostname():
        name = "::1" if is_v6 else "127.0.0.1"
    elif name in ("", "0"):
        name = "::" if is_v6 else "0.0.0.0"
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def unknown() -> OSError:
    return _socket.gaierror(_socket.EAI_NONAME, "Name or service not known: there is no name lookup in this sandbox")


@provide(_socket)
def getaddrinfo(
    host: str | bytes | None,
    port: str | bytes | int | None,
    family: int = 0,
    type: int = 0,
    proto: int = 0,
    flags: int = 0,
) -> list[tuple[Any, ...]]:
    """An outside name stands for itself."""
    if host is None:
        host = "" if flags & _socket.AI_PASSIVE else "localhost"
    service = os.fsdecode(port) if isinstance(port, bytes) else str(port or 0)
    if not service.isdigit() and service not in SERVICES:
        raise _socket.gaierror(_socket.EAI_SERVICE, "Servname not supported for ai_socktype")
    address, number = literal(host, family), SERVICES.get(service) or int(service)
    if address is None and flags & _socket.AI_NUMERICHOST:
        raise unknown()
    place = str(address or os.fsdecode(host)), number
    found = (_socket.AF_INET6, (*place, 0, 0)) if address and address.version == 6 else (_socket.AF_INET, place)
    return [(found[0], kind, protocol, "", found[1]) for kind, protocol in PROTOCOLS.items() if type in (0, kind)]


@provide(_socket)
def gethostbyname(host: str) -> str:
    if (address := literal(host, _socket.AF_INET)) is None:
        raise unknown()
    return str(address)


@provide(_socket)
def gethostbyname_ex(host: str) -> tuple[str, list[str], list[str]]:
    return host, [], [gethostbyname(host)]


@provide(_socket)
def gethostbyaddr(host: str) -> tuple[str, list[str], list[str]]:
    address = literal(host, _socket.AF_INET)
    if address is None or not address.is_loopback:
        raise _socket.herror(1, "Unknown host")
    return host if host == gethostname() else "localhost", [], [str(address)]


@provide(_socket)
def getnameinfo(address: tuple[Any, ...], flags: int) -> tuple[str, str]:
    return address[0], str(address[1])


@provide(_socket)
def getservbyname(name: str, protocol: str = "tcp") -> int:
    if name not in SERVICES:
        raise OSError("service/proto not found")
    return SERVICES[name]
