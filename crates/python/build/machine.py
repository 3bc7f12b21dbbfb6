"""Runs the interpreter's start-up on a host that has just enough for that."""

from __future__ import annotations

import marshal
import posixpath
import stat
import struct

import guestkit

LIBRARY = "/usr/lib/python3.14"
EINVAL, ENOENT, ESPIPE = 28, 44, 70


class Machine(guestkit.Machine):
    """An interpreter that sees `files` at the place of the standard library."""

    def __init__(self, compiled: bytes, image: bytes, files: dict[str, bytes]) -> None:
        self.files = {f"{LIBRARY}/{path}": data for path, data in files.items()}
        self.directories: dict[str, set[str]] = {}
        for path in self.files:
            while path != "/":
                path, name = posixpath.split(path)
                self.directories.setdefault(path, set()).add(name)
        self.opened: list[tuple[bytes, int]] = [(b"", 0)] * 3
        self.reply = b""
        #: What the guest handed to `call`.
        self.received: list[bytes] = []
        super().__init__(compiled, image)

    def start(self, entry_module: str) -> None:
        name = self.exports["malloc"](self.store, len(entry_module) + 1)
        self.write(name, entry_module.encode() + b"\0")
        if self.exports["initialize"](self.store, name):
            raise RuntimeError(f"the interpreter could not import {entry_module}")

    def _path(self, address: int) -> str:
        return self.read_string(address).decode()

    def _answer(self, reply: bytes) -> int:
        self.reply = reply
        return len(reply)

    def host_take(self, out: int) -> None:
        self.write(out, self.reply)

    def host_call(self, request: int, length: int) -> int:
        self.received.append(self.read(request, length))
        return self._answer(marshal.dumps(None))

    def host_thread_self(self) -> int:
        return 0

    def host_open(self, _directory: int, path: int, _flags: int, _mode: int) -> int:
        if self._path(path) not in self.files:
            return -ENOENT
        self.opened.append((self.files[self._path(path)], 0))
        return len(self.opened) - 1

    def host_stat(self, fd: int, path: int, _follow: int, out: int) -> int:
        contents = self.files.get(self._path(path)) if path else self.opened[fd][0]
        if contents is None and self._path(path) not in self.directories:
            return -ENOENT
        mode = stat.S_IFDIR | 0o755 if contents is None else stat.S_IFREG | 0o644
        return self.write(out, struct.pack("<10q", 0, 1, 1, mode, 0, 0, len(contents or b""), 0, 0, 0))

    def host_access(self, _directory: int, path: int, _mode: int) -> int:
        return 0 if self._path(path) in self.files or self._path(path) in self.directories else -ENOENT

    def host_list(self, path: int) -> int:
        if self._path(path) not in self.directories:
            return -ENOENT
        entries = [struct.pack("<QB", 1, 0) + name.encode() for name in sorted(self.directories[self._path(path)])]
        return self._answer(b"".join(entry.ljust(len(entry) + 8 & ~7, b"\0") for entry in entries))

    def host_readlink(self, _directory: int, _path: int) -> int:
        return -EINVAL

    def host_realpath(self, path: int) -> int:
        return self._answer(posixpath.normpath(posixpath.join("/", self._path(path))).encode())

    def host_poll(self, _descriptors: int, _count: int, _nanoseconds: int) -> int:
        return 0

    def host_fd_read(self, fd: int, buffers: int, count: int, out: int) -> int:
        contents, offset = self.opened[fd]
        address, room = next(buffer for buffer in self.buffers(buffers, count) if buffer[1])
        data = contents[offset : offset + room]
        self.opened[fd] = contents, offset + len(data)
        self.write(address, data)
        return self.write(out, struct.pack("<I", len(data)))

    def host_fd_seek(self, fd: int, _offset: int, _whence: int, out: int) -> int:
        return self.host_fd_tell(fd, out)

    def host_fd_tell(self, fd: int, out: int) -> int:
        """Standard input is an empty file, and the rest are pipes: `fits_snapshot` in src/calls/mod.rs must agree."""
        return ESPIPE if fd else self.write(out, bytes(8))

    def host_fd_close(self, _fd: int) -> int:
        return 0

    def host_clock_res_get(self, _clock: int, out: int) -> int:
        return self.write(out, struct.pack("<Q", 1))

    def host_environ_sizes_get(self, count: int, size: int) -> int:
        return self.write(count, bytes(4)) or self.write(size, bytes(4))
