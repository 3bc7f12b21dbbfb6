"""Sockets on the sandbox's own loopback. An address outside it leads to `relay`, which speaks HTTP only."""

from __future__ import annotations

import _socket
import contextlib
import errno
import ipaddress
import os
import select
import struct
import time
from collections.abc import Buffer, Callable
from typing import Any

from . import names
from .host import call, failure, provide

type Address = tuple[Any, ...] | str | bytes

#: What a connection holds in each direction.
BUFFERED = 1 << 20


class Route:
    """What a socket keeps when another takes over its descriptor, as `ssl` has one do."""

    def __init__(self) -> None:
        self.options: dict[tuple[int, int], object] = {}
        #: Where it leads, if that is out of the sandbox.
        self.outside: tuple[str, int] | None = None
        self.secure = self.unverified = False
        #: Why the other side went away.
        self.error: OSError | None = None


#: On their way from `detach` to the socket that is made from their number.
detached: dict[int, Route] = {}
#: Set by `relay`, which needs modules that need this one.
connect_outside: Callable[[int, Route, tuple[str, int]], None] | None = None


@provide(_socket)
class socket:  # noqa: N801
    __slots__ = "_family", "_fd", "_open", "_proto", "_timeout", "_type"

    def __init__(self, family: int = -1, type: int = -1, proto: int = -1, fileno: int | None = None) -> None:
        self._fd, self._proto = -1, max(proto, 0)
        is_nonblocking = type != -1 and type & _socket.SOCK_NONBLOCK
        if fileno is None:
            self._family = _socket.AF_INET if family == -1 else int(family)
            self._type = _socket.SOCK_STREAM if type == -1 else type & ~(_socket.SOCK_NONBLOCK | _socket.SOCK_CLOEXEC)
            if self._family not in (_socket.AF_INET, _socket.AF_INET6, _socket.AF_UNIX):
                raise failure(errno.EAFNOSUPPORT)
            if self._type not in names.PROTOCOLS:
                raise failure(errno.EPROTONOSUPPORT, "only stream and datagram sockets are available in this sandbox")
            self._fd, self._open = call("socket", self._type == _socket.SOCK_DGRAM), Route()
        else:
            is_datagram, local, _ = call("socket_names", fileno)
            self._family = family_of(local) if family == -1 else int(family)
            self._type = _socket.SOCK_DGRAM if is_datagram else _socket.SOCK_STREAM
            self._fd, self._open = fileno, detached.pop(fileno, None) or Route()
        socket.settimeout(self, 0 if is_nonblocking else _socket.getdefaulttimeout())

    family = property(lambda self: self._family)
    type = property(lambda self: self._type)
    proto = property(lambda self: self._proto)
    timeout = property(lambda self: self._timeout)

    def fileno(self) -> int:
        return self._fd

    def _number(self) -> int:
        if self._fd == -1:
            raise failure(errno.EBADF)
        return self._fd

    def detach(self) -> int:
        fd, self._fd = self._fd, -1
        if self._open.outside or self._open.secure:
            detached[fd] = self._open
        return fd

    def close(self, close: Callable[[int], None] = os.close) -> None:
        fd, self._fd = getattr(self, "_fd", -1), -1
        if fd != -1:
            close(fd)

    def __del__(self) -> None:
        with contextlib.suppress(OSError):
            socket.close(self)

    def shutdown(self, how: int) -> None:
        call("shutdown", self._number(), how != _socket.SHUT_WR, how != _socket.SHUT_RD)

    def settimeout(self, timeout: float | None) -> None:
        if timeout is not None and timeout < 0:
            raise ValueError("Timeout value out of range")
        self._timeout = None if timeout is None else float(timeout)
        os.set_blocking(self._number(), timeout is None)

    def gettimeout(self) -> float | None:
        return self._timeout

    def setblocking(self, flag: bool) -> None:
        self.settimeout(None if flag else 0)

    def getblocking(self) -> bool:
        return self._timeout != 0

    def setsockopt(self, level: int, option: int, value: object, length: int = 0) -> None:
        """Options are only remembered: the loopback has no delays, buffers to size or ports that linger."""
        self._number()
        self._open.options[level, option] = value

    def getsockopt(self, level: int, option: int, length: int | None = None) -> object:
        self._number()
        fixed = {_socket.SO_TYPE: self._type, _socket.SO_RCVBUF: BUFFERED, _socket.SO_SNDBUF: BUFFERED}
        value = self._open.options.get((level, option), fixed.get(option, 0) if level == _socket.SOL_SOCKET else 0)
        return struct.pack("i", value)[:length] if length and isinstance(value, int) else value

    def _encode(self, address: Address) -> object:
        """A path, or an IP address's bytes and a port. None for a name that would have to be looked up."""
        if self._family == _socket.AF_UNIX:
            return os.fsencode(address)
        if not isinstance(address, tuple):
            raise TypeError(f"AF_INET address must be tuple, not {type(address).__name__}")
        if not 0 <= address[1].__index__() <= 0xFFFF:
            raise OverflowError("port must be 0-65535.")
        found = names.literal(address[0], self._family)
        return found and [found.packed, int(address[1])]

    def _decode(self, address: Any) -> Address:
        if self._family == _socket.AF_UNIX:
            return address if address and address[0] == 0 else os.fsdecode(address or b"")
        is_v6 = self._family == _socket.AF_INET6
        packed, port = address if isinstance(address, list) else (bytes(16 if is_v6 else 4), 0)
        host = str(ipaddress.ip_address(packed))
        return (f"::ffff:{host}" if len(packed) == 4 else host, port, 0, 0) if is_v6 else (host, port)

    def _known(self, address: Address) -> object:
        if (encoded := self._encode(address)) is None:
            raise names.unknown()
        return encoded

    def getsockname(self) -> Address:
        return self._decode(call("socket_names", self._number())[1])

    def getpeername(self) -> Address:
        if (peer := call("socket_names", self._number())[2]) is None:
            raise failure(errno.ENOTCONN)
        return self._open.outside or self._decode(peer)

    def bind(self, address: Address) -> None:
        call("bind", self._number(), self._known(address))

    def listen(self, backlog: int = 0) -> None:
        call("listen", self._number())

    def _accept(self) -> tuple[int, Address]:
        fd, peer = self._attempt(select.POLLIN, call, "accept", self._number())
        return fd, self._decode(peer)

    def connect(self, address: Address) -> None:
        encoded = self._encode(address)
        try:
            if encoded is None:
                raise failure(errno.ENETUNREACH)
            call("connect", self._number(), encoded)
        except OSError as error:
            may_leave = self._family != _socket.AF_UNIX and self._type == _socket.SOCK_STREAM
            if not (may_leave and error.errno in (errno.ENETUNREACH, errno.ECONNREFUSED)):
                raise
            connect_outside(self._number(), self._open, (os.fsdecode(address[0]), address[1]))
            self.settimeout(self._timeout)

    def connect_ex(self, address: Address) -> int:
        """A port scan gets no answer but from listeners here: only a whole HTTP request ever leaves."""
        try:
            call("connect", self._number(), self._known(address))
        except _socket.gaierror:
            return errno.ENETUNREACH
        except OSError as error:
            return error.errno
        return 0

    def _attempt[T](self, event: int, work: Callable[..., T], *arguments: object, flags: int = 0) -> T:
        """Runs `work`, and again while the socket is not ready for `event` and the timeout has not passed."""
        if flags & _socket.MSG_DONTWAIT and not self._await(event, 0):
            raise failure(errno.EAGAIN)
        deadline = self._timeout and time.monotonic() + self._timeout
        while True:
            try:
                return work(*arguments)
            except BlockingIOError:
                if deadline == 0:
                    raise
            # Without a timeout, another socket on the descriptor has made it non-blocking.
            if not self._await(event, deadline and max(0, deadline - time.monotonic()) * 1000):
                raise TimeoutError("timed out")

    def _await(self, event: int, milliseconds: float | None) -> bool:
        waiter = select.poll()
        waiter.register(self._number(), event)
        return bool(waiter.poll(milliseconds))

    def recvfrom(self, size: int, flags: int = 0) -> tuple[bytes, Address | None]:
        if self._type == _socket.SOCK_STREAM:
            return socket.recv(self, size, flags), None
        if flags & ~_socket.MSG_DONTWAIT:
            raise failure(errno.ENOTSUP, "of the flags for datagrams, only MSG_DONTWAIT is available in this sandbox")
        data, sender = self._attempt(select.POLLIN, call, "receive_from", self._number(), flags=flags)
        return data[:size], self._decode(sender)

    def recv(self, size: int, flags: int = 0) -> bytes:
        if size < 0:
            raise ValueError("negative buffersize in recv")
        if self._type == _socket.SOCK_DGRAM:
            return socket.recvfrom(self, size, flags)[0]
        if flags & ~(_socket.MSG_DONTWAIT | _socket.MSG_PEEK | _socket.MSG_WAITALL):
            raise failure(errno.ENOTSUP)
        read = (call, "peek") if flags & _socket.MSG_PEEK else (os.read,)
        data = self._attempt(select.POLLIN, *read, self._number(), min(size, BUFFERED), flags=flags) if size else b""
        if size and not data and self._open.error:
            raise self._open.error
        while flags == _socket.MSG_WAITALL and len(data) < size and (more := socket.recv(self, size - len(data))):
            data += more
        return data

    def recvfrom_into(self, buffer: Buffer, nbytes: int = 0, flags: int = 0) -> tuple[int, Address | None]:
        view = memoryview(buffer).cast("B")
        data, sender = socket.recvfrom(self, nbytes or len(view), flags)
        view[: len(data)] = data
        return len(data), sender

    def recv_into(self, buffer: Buffer, nbytes: int = 0, flags: int = 0) -> int:
        return socket.recvfrom_into(self, buffer, nbytes, flags)[0]

    def send(self, data: Buffer, flags: int = 0) -> int:
        if self._open.secure and not self._open.outside:
            raise failure(errno.EPROTO, "servers inside the sandbox speak plain HTTP: use an http:// URL")
        if flags & _socket.MSG_DONTWAIT and self._type == _socket.SOCK_STREAM:
            data = memoryview(data).cast("B")[: select.PIPE_BUF]
        try:
            return self._attempt(select.POLLOUT, os.write, self._number(), data, flags=flags)
        except BrokenPipeError as error:
            raise self._open.error or error from None

    def sendall(self, data: Buffer, flags: int = 0) -> None:
        view = memoryview(data).cast("B")
        while view:
            view = view[socket.send(self, view, flags) :]

    def sendto(self, data: Buffer, *flags_and_address: Any) -> int:
        if self._type == _socket.SOCK_STREAM:
            return socket.send(self, data, *flags_and_address[:-1])
        data = bytes(memoryview(data))
        call("send_to", self._number(), data, self._known(flags_and_address[-1]))
        return len(data)


def family_of(address: object) -> int:
    if isinstance(address, bytes):
        return _socket.AF_UNIX
    return _socket.AF_INET6 if address and len(address[0]) == 16 else _socket.AF_INET


_socket.SocketType, _socket.dup, _socket.close = socket, os.dup, os.close
# Libraries take these to mean that descriptors can be sent.
for name in "CMSG_LEN", "CMSG_SPACE", "SCM_RIGHTS":
    vars(_socket).pop(name, None)


@provide(_socket)
def socketpair(family: int = -1, type: int = -1, proto: int = 0) -> tuple[socket, socket]:
    if type not in (-1, _socket.SOCK_STREAM):
        raise failure(errno.EPROTONOSUPPORT, "only pairs of stream sockets are available in this sandbox")
    first, second = call("socket_pair")
    return socket(fileno=first), socket(fileno=second)
