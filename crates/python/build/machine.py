"""Compiles the module, and runs its start-up on a host that has just enough for that."""

from __future__ import annotations

import ctypes
import marshal
import os
import posixpath
import stat
import struct
import sys
import time
from collections.abc import Callable

import wasmtime
from link import PAGE
from wasmtime import _ffi as ffi

LIBRARY = "/usr/lib/python3.14"
EINVAL, ENOENT, ESPIPE = 28, 44, 70


def engine(target: str | None = None) -> wasmtime.Engine:
    """The settings must agree with those in `src/runtime.rs`, or the addon refuses the compiled code."""
    config = wasmtime.Config()
    config.wasm_component_model = config.wasm_stack_switching = config.wasm_exceptions = False
    config.wasm_gc = config.gc_support = config.wasm_function_references = False
    config.wasm_relaxed_simd = config.wasm_wide_arithmetic = config.wasm_custom_page_sizes = False
    ffi.wasmtime_config_concurrency_support_set(config.ptr(), False)
    config.wasm_threads = True
    config.shared_memory = True
    config.epoch_interruption = True
    if target:
        config.target = target  # Naming a target, even this machine's, selects its baseline processor.
    return wasmtime.Engine(config)


def precompile(module: bytes, target: str) -> bytes:
    return bytes(wasmtime.Module(engine(target), module).serialize())


class SharedMemory(wasmtime.SharedMemory):
    """The package's own class cannot be given to an instance: it passes a pointer to its pointer."""

    def _as_extern(self) -> ffi.wasmtime_extern_t:
        union = ffi.wasmtime_extern_union(sharedmemory=self.ptr())
        return ffi.wasmtime_extern_t(ffi.WASMTIME_EXTERN_SHAREDMEMORY, union)


class Machine:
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

        shared = engine()
        module = wasmtime.Module.deserialize(shared, compiled)
        limits = wasmtime.Limits(len(image) // PAGE, PAGE)
        self.memory = SharedMemory(shared, wasmtime.MemoryType(limits, shared=True))
        self.base = ctypes.addressof(self.memory.data_ptr().contents)
        self._write(0, image)
        self.store = wasmtime.Store(shared)
        self.store.set_epoch_deadline(1)
        imports = [
            self.memory if item.name == "memory" else wasmtime.Func(self.store, item.type, self._function(item.name))
            for item in module.imports
        ]
        self.exports = wasmtime.Instance(self.store, module, imports).exports(self.store)

    def start(self, entry_module: str) -> None:
        name = self.exports["malloc"](self.store, len(entry_module) + 1)
        self._write(name, entry_module.encode() + b"\0")
        if self.exports["initialize"](self.store, name):
            raise RuntimeError(f"the interpreter could not import {entry_module}")

    def snapshot(self) -> bytes:
        self.exports["seal_heap"](self.store)
        stack = self.exports["stack_pointer"].value(self.store)
        return ctypes.string_at(self.base + stack, self.memory.data_len() - stack)

    def _function(self, name: str) -> Callable[..., int | None]:
        def absent(*_: int) -> int:
            raise RuntimeError(f"start-up may not call {name}")

        return getattr(self, f"host_{name}", absent)

    def _write(self, address: int, data: bytes) -> int:
        ctypes.memmove(self.base + address, data, len(data))
        return 0

    def _path(self, address: int) -> str:
        return ctypes.string_at(self.base + address).decode()

    def _buffers(self, address: int, count: int) -> list[tuple[int, int]]:
        return list(struct.iter_unpack("<II", ctypes.string_at(self.base + address, 8 * count)))

    def _answer(self, reply: bytes) -> int:
        self.reply = reply
        return len(reply)

    def host_take(self, out: int) -> None:
        self._write(out, self.reply)

    def host_call(self, request: int, length: int) -> int:
        self.received.append(ctypes.string_at(self.base + request, length))
        return self._answer(marshal.dumps(None))

    def host_grow(self, pages: int) -> int:
        return self.memory.grow(pages)

    def host_thread_self(self) -> int:
        return 0

    def host_local_time(self, _seconds: int, out: int) -> None:
        self._write(out, struct.pack("<ii16s", 0, 0, b"UTC"))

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
        return self._write(out, struct.pack("<10q", 0, 1, 1, mode, 0, 0, len(contents or b""), 0, 0, 0))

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
        address, room = next(buffer for buffer in self._buffers(buffers, count) if buffer[1])
        data = contents[offset : offset + room]
        self.opened[fd] = contents, offset + len(data)
        self._write(address, data)
        return self._write(out, struct.pack("<I", len(data)))

    def host_fd_write(self, _fd: int, buffers: int, count: int, out: int) -> int:
        data = b"".join(ctypes.string_at(self.base + start, size) for start, size in self._buffers(buffers, count))
        sys.stderr.buffer.write(data)
        return self._write(out, struct.pack("<I", len(data)))

    def host_fd_seek(self, fd: int, _offset: int, _whence: int, out: int) -> int:
        return self.host_fd_tell(fd, out)

    def host_fd_tell(self, fd: int, out: int) -> int:
        """Standard input is an empty file, and the rest are pipes: `fits_snapshot` in src/calls/mod.rs must agree."""
        return ESPIPE if fd else self._write(out, bytes(8))

    def host_fd_fdstat_get(self, _fd: int, out: int) -> int:
        return self._write(out, bytes(24))

    def host_fd_close(self, _fd: int) -> int:
        return 0

    def host_clock_time_get(self, clock: int, _precision: int, out: int) -> int:
        return self._write(out, struct.pack("<Q", 0 if clock else time.time_ns()))

    def host_clock_res_get(self, _clock: int, out: int) -> int:
        return self._write(out, struct.pack("<Q", 1))

    def host_random_get(self, out: int, length: int) -> int:
        return self._write(out, os.urandom(length))

    def host_environ_sizes_get(self, count: int, size: int) -> int:
        return self._write(count, bytes(4)) or self._write(size, bytes(4))
