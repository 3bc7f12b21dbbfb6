"""Stream sockets made of pipes.

A socket can reach a listener in the same interpreter. Any other address leads to `relay`, which speaks HTTP only.
"""

import _socket
import collections
import errno
import itertools
import os
import select
from collections.abc import Buffer, Callable
from typing import Any

from .host import call, failure, provide

type Address = tuple[str, int]

LOCAL_HOSTS = ("", "0.0.0.0", "127.0.0.1", "localhost", "::", "::1")
listeners: dict[int, Connection] = {}
#: Connections on their way from `_accept` or `detach` to the socket that is made from their number.
detached: dict[int, Connection] = {}
#: The ports that have had a listener here, and so do not mean the host's.
closed_ports: set[int] = set()
ports = itertools.count(32768)
#: Set by `relay`, which needs modules that need this one.
connect_outside: Callable[[Connection, Address], None] | None = None


class Connection:
    """What the sockets that share a descriptor have in common. `incoming` is that descriptor."""

    def __init__(self) -> None:
        self.incoming, self.feed = os.pipe()
        self.outgoing = -1
        self.name: Address = ("0.0.0.0", 0)
        self.peer: Address | None = None
        self.backlog: collections.deque[Connection] = collections.deque()
        self.options: dict[tuple[int, int], object] = {}
        self.secure = self.unverified = False
        #: Why the other side went away.
        self.error: OSError | None = None

    def join(self, other: Connection) -> None:
        self.outgoing, other.outgoing, self.feed, other.feed = other.feed, self.feed, -1, -1
        self.peer, other.peer = other.name, self.name
        for each in self, other:
            call("send_through", each.incoming, each.outgoing)

    def close(self, *ends: str) -> None:
        for end in ends:
            if (fd := getattr(self, end)) != -1:
                setattr(self, end, -1)
                os.close(fd)


@provide(_socket)
class socket:  # noqa: N801
    __slots__ = "_connection", "_family", "_timeout"
    proto = 0

    def __init__(self, family: int = -1, type: int = -1, proto: int = -1, fileno: int | None = None) -> None:
        self._connection = None
        if type not in (-1, _socket.SOCK_STREAM):
            raise failure(errno.EPROTONOSUPPORT, "only stream sockets are available in this sandbox")
        if fileno is not None and fileno not in detached:
            raise failure(errno.ENOTSOCK)
        self._family = _socket.AF_INET if family == -1 else family
        self._timeout = _socket.getdefaulttimeout()
        self._connection = Connection() if fileno is None else detached.pop(fileno)

    family = property(lambda self: self._family)
    type = property(lambda self: _socket.SOCK_STREAM)
    timeout = property(lambda self: self._timeout)

    @property
    def _open(self) -> Connection:
        if self._connection is None:
            raise failure(errno.EBADF)
        return self._connection

    def fileno(self) -> int:
        return self._connection.incoming if self._connection else -1

    def detach(self) -> int:
        connection, self._connection = self._open, None
        detached[connection.incoming] = connection
        return connection.incoming

    def close(self) -> None:
        connection, self._connection = getattr(self, "_connection", None), None
        if connection:
            if listeners.get(connection.name[1]) is connection:
                del listeners[connection.name[1]]
                closed_ports.add(connection.name[1])
            for each in connection, *connection.backlog:
                each.close("incoming", "outgoing", "feed")

    __del__ = close

    def shutdown(self, how: int) -> None:
        if how != _socket.SHUT_RD:
            call("send_through", self._open.incoming, None)
            self._open.close("outgoing")

    def settimeout(self, timeout: float | None) -> None:
        self._timeout = None if timeout is None else float(timeout)

    def gettimeout(self) -> float | None:
        return self._timeout

    def setblocking(self, flag: bool) -> None:
        self._timeout = None if flag else 0.0

    def getblocking(self) -> bool:
        return self._timeout != 0

    def setsockopt(self, level: int, option: int, value: object) -> None:
        self._open.options[level, option] = value

    def getsockopt(self, level: int, option: int) -> object:
        return self._open.options.get((level, option), 0)

    def getsockname(self) -> Address:
        return self._open.name

    def getpeername(self) -> Address:
        if self._open.peer is None:
            raise failure(errno.ENOTCONN)
        return self._open.peer

    def bind(self, address: Address) -> None:
        host, port = address[:2]
        if host not in LOCAL_HOSTS:
            raise failure(errno.EADDRNOTAVAIL)
        if port in listeners:
            raise failure(errno.EADDRINUSE)
        self._open.name = {"": "0.0.0.0", "localhost": "127.0.0.1"}.get(host, host), port or next(ports)

    def listen(self, backlog: int = 0) -> None:
        if not self._open.name[1]:
            self.bind(("", 0))
        listeners[self._open.name[1]] = self._open

    def _accept(self) -> tuple[int, Address]:
        self.recv(1)
        connection = self._open.backlog.popleft()
        detached[connection.incoming] = connection
        return connection.incoming, connection.peer

    def connect(self, address: Address) -> None:
        host, port = address[:2]
        ours = self._open
        ours.name = "127.0.0.1", ours.name[1] or next(ports)
        if listener := host in LOCAL_HOSTS and listeners.get(port):
            theirs = Connection()
            theirs.name = "127.0.0.1", port
            ours.join(theirs)
            listener.backlog.append(theirs)
            os.write(listener.feed, b"\0")
        else:
            connect_outside(ours, (host, port))

    def connect_ex(self, address: Address) -> int:
        """A port scan gets no answer but from listeners here: only a whole HTTP request ever leaves."""
        if address[0] not in LOCAL_HOSTS:
            return errno.ENETUNREACH
        if address[1] not in listeners:
            return errno.ECONNREFUSED
        self.connect(address)
        return 0

    def _expired(self) -> OSError:
        return TimeoutError("timed out") if self._timeout else failure(errno.EAGAIN)

    def recv(self, size: int, flags: int = 0) -> bytes:
        connection = self._open
        if flags:
            raise failure(errno.ENOTSUP, "recv takes no flags in this sandbox")
        if connection.peer is None and connection.name[1] not in listeners:
            raise failure(errno.ENOTCONN)
        if self._timeout is not None and not select.select([connection.incoming], [], [], self._timeout)[0]:
            raise self._expired()
        data = os.read(connection.incoming, min(size, 1 << 16))
        if size and not data and connection.error:
            raise connection.error
        return data

    def recv_into(self, buffer: Buffer, nbytes: int = 0, flags: int = 0) -> int:
        view = memoryview(buffer).cast("B")
        data = self.recv(nbytes or len(view), flags)
        view[: len(data)] = data
        return len(data)

    def send(self, data: Buffer, flags: int = 0) -> int:
        connection = self._open
        if connection.outgoing == -1:
            raise failure(errno.EPIPE)
        if self._timeout and not select.select([], [connection.outgoing], [], self._timeout)[1]:
            raise self._expired()
        try:
            os.set_blocking(connection.outgoing, self._timeout is None)
            return os.write(connection.outgoing, data)
        except BrokenPipeError as error:
            raise connection.error or error from None

    def sendall(self, data: Buffer, flags: int = 0) -> None:
        view = memoryview(data).cast("B")
        while view:
            view = view[self.send(view) :]


_socket.SocketType = socket
_socket.AF_UNIX = 3
_socket.has_ipv6 = False


@provide(_socket)
def socketpair(family: int = -1, type: int = -1, proto: int = 0) -> tuple[socket, socket]:
    pair = socket(family, type), socket(family, type)
    pair[0]._open.join(pair[1]._open)
    return pair


@provide(_socket)
def gethostname() -> str:
    return os.uname().nodename


@provide(_socket)
def getaddrinfo(host: str | bytes | None, port: str | int | None, *_: int) -> list[tuple[Any, ...]]:
    """The name stands for itself: the host resolves it when it sends a request, under the network policy."""
    name = os.fsdecode(host or "localhost")
    address = "127.0.0.1" if name == "localhost" else name, int({"http": 80, "https": 443}.get(port, port or 0))
    return [(_socket.AF_INET, _socket.SOCK_STREAM, _socket.IPPROTO_TCP, "", address)]


@provide(_socket)
def gethostbyname(host: str) -> str:
    if host in ("localhost", gethostname()):
        return "127.0.0.1"
    try:
        return _socket.inet_ntoa(_socket.inet_aton(host))
    except OSError:
        raise _socket.gaierror(_socket.EAI_FAIL, "name lookup is not available in this sandbox") from None
