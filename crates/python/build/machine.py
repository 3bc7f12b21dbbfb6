"""Runs the interpreter's start-up on a host that has just enough for that."""

from __future__ import annotations

import marshal
import posixpath
import stat
import struct

import guestkit
from guestkit import Files

ENOENT, EINVAL, ESPIPE, EROFS = 2, 22, 29, 30
WRITING = 0o3


class Machine(guestkit.Machine):
    """An interpreter that has imported `entry_module`. It sees `files`, by their absolute paths, and cannot write."""

    def __init__(self, code: bytes, memory: bytes, files: Files, entry_module: str) -> None:
        # Some modules look for the user's home as they are imported.
        self.files = {**files, "/etc/passwd": b"user:x:1000:1000:user:/home/workspace:/bin/bash\n"}
        self.directories: dict[str, set[str]] = {}
        for path in self.files:
            while path != "/":
                path, name = posixpath.split(path)
                self.directories.setdefault(path, set()).add(name)
        #: The path and the position of each descriptor.
        self.opened = dict.fromkeys(range(3), ("", 0))
        self.reply = b""
        #: What the guest handed to `call`.
        self.received: list[bytes] = []
        super().__init__(code, memory)
        self.write(self.call("entry_name"), entry_module.encode())
        if self.call("initialize"):
            raise RuntimeError(f"the interpreter could not import {entry_module}")

    def snapshot(self) -> bytes:
        if left_open := [path for path, _ in self.opened.values() if path]:
            raise RuntimeError(f"a snapshot cannot keep files open: {left_open}")
        return super().snapshot()

    def _path(self, address: int) -> str:
        return posixpath.normpath(posixpath.join("/", self.read_string(address).decode()))

    def _answer(self, reply: bytes) -> int:
        self.reply = reply
        return len(reply)

    def host_take(self, out: int) -> None:
        self.write(out, self.reply)

    def host_call(self, request: int, length: int) -> int:
        self.received.append(self.read(request, length))
        return self._answer(marshal.dumps(None))

    def host_float_flags(self, _clear: int) -> int:
        return 0

    def host_open(self, _directory: int, path: int, flags: int, _mode: int) -> int:
        if flags & WRITING:
            return -EROFS
        if self._path(path) not in self.files:
            return -ENOENT
        fd = max(self.opened) + 1
        self.opened[fd] = self._path(path), 0
        return fd

    def host_mkdir(self, _directory: int, _path: int, _mode: int) -> int:
        return -EROFS

    def host_stat(self, fd: int, path: int, _follow: int, out: int) -> int:
        contents = self.files.get(self._path(path)) if path else self.files.get(self.opened[fd][0], b"")
        if contents is None and self._path(path) not in self.directories:
            return -ENOENT
        mode = stat.S_IFDIR | 0o755 if contents is None else stat.S_IFREG | 0o644
        return self.write(out, struct.pack("<10q", 0, 1, 1, mode, 0, 0, len(contents or b""), 0, 0, 0))

    def host_access(self, _directory: int, path: int, _mode: int) -> int:
        return 0 if self._path(path) in self.files or self._path(path) in self.directories else -ENOENT

    def host_list(self, _directory: int, path: int) -> int:
        if self._path(path) not in self.directories:
            return -ENOENT
        return self._answer(b"".join(b"\0%b\0" % name.encode() for name in sorted(self.directories[self._path(path)])))

    def host_readlink(self, _directory: int, _path: int) -> int:
        return -EINVAL

    def host_realpath(self, _directory: int, path: int) -> int:
        return self._answer(self._path(path).encode())

    def host_poll(self, _descriptors: int, _count: int, _nanoseconds: int) -> int:
        return 0

    def host_fd_read(self, fd: int, buffers: int, count: int, out: int) -> int:
        path, position = self.opened[fd]
        ((address, room),) = self.buffers(buffers, count)
        data = self.files.get(path, b"")[position : position + room]
        self.opened[fd] = path, position + len(data)
        self.write(address, data)
        return self.write(out, struct.pack("<I", len(data)))

    def host_fd_seek(self, fd: int, offset: int, whence: int, out: int) -> int:
        """Standard input is an empty file, and the other two are pipes: `fits_snapshot` in src/calls must agree."""
        if fd in (1, 2):
            return ESPIPE
        path, position = self.opened[fd]
        self.opened[fd] = path, offset + (0, position, len(self.files.get(path, b"")))[whence]
        return self.write(out, struct.pack("<Q", self.opened[fd][1]))

    def host_fd_close(self, fd: int) -> int:
        del self.opened[fd]
        return 0
