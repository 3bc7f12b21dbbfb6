"""Compiles a module to machine code, and runs its start-up on a host that has just enough for that."""

from __future__ import annotations

import ctypes
import inspect
import os
import struct
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .cache import cached, digest
from .downloads import shared_tools
from .module import PAGE, split

if TYPE_CHECKING:
    import wasmtime


def engine(target: str | None = None) -> wasmtime.Engine:
    """The settings must agree with those in `src/guest.rs`, or the addon refuses the compiled code."""
    shared_tools()
    import wasmtime
    from wasmtime import _ffi as ffi

    config = wasmtime.Config()
    config.wasm_component_model = config.wasm_stack_switching = config.wasm_threads = False
    config.wasm_gc = config.wasm_function_references = False
    config.wasm_relaxed_simd = config.wasm_wide_arithmetic = config.wasm_custom_page_sizes = False
    config.wasm_exceptions = config.gc_support = config.epoch_interruption = True
    ffi.wasmtime_config_concurrency_support_set(config.ptr(), False)
    ffi.wasmtime_config_memory_init_cow_set(config.ptr(), False)
    if target:
        config.target = target  # Naming a target, even this machine's, selects its baseline processor.
    return wasmtime.Engine(config)


def precompile(module: bytes, target: str) -> bytes:
    """The machine code of a module that has no data segments."""

    def run() -> bytes:
        compiler = engine(target)
        import wasmtime

        return bytes(wasmtime.Module(compiler, module).serialize())

    return cached("machine code", digest(module, target, inspect.getsource(engine), shared_tools().name), run)


def prepare(module: bytes, target: str) -> tuple[bytes, bytes]:
    """The machine code of a linked module, and the memory that it begins with."""
    stripped, memory = split(module)
    return precompile(stripped, target), memory


class Machine:
    """An instance of `code` on `memory`. Each import is the method `host_NAME`, or must not be called."""

    def __init__(self, code: bytes, memory: bytes) -> None:
        compiler = engine()
        import wasmtime

        module = wasmtime.Module.deserialize(compiler, code)
        self.store = wasmtime.Store(compiler)
        self.store.set_epoch_deadline(1)
        imports = [wasmtime.Func(self.store, item.type, self._function(item.name)) for item in module.imports]
        self.exports = wasmtime.Instance(self.store, module, imports).exports(self.store)
        self.memory = self.exports["memory"]
        self.memory.grow(self.store, len(memory) // PAGE - self.memory.size(self.store))
        #: The memory has a reservation for all that it can grow to, so it never moves.
        self.base = ctypes.addressof(self.memory.data_ptr(self.store).contents)
        self.write(0, memory)

    def call(self, name: str, *arguments: float) -> Any:
        return self.exports[name](self.store, *arguments)

    def read(self, address: int, length: int) -> bytes:
        return ctypes.string_at(self.base + address, length)

    def read_string(self, address: int) -> bytes:
        return ctypes.string_at(self.base + address)

    def write(self, address: int, data: bytes) -> int:
        """Returns 0, which most imports answer next."""
        ctypes.memmove(self.base + address, data, len(data))
        return 0

    def buffers(self, address: int, count: int) -> list[tuple[int, int]]:
        """The addresses and lengths in an array of `struct iovec`."""
        return list(struct.iter_unpack("<II", self.read(address, 8 * count)))

    def snapshot(self) -> bytes:
        """An image, as `src/memory/image.rs` reads it. The guest's export `seal_heap` runs first, if there is one."""
        if self.exports.get("seal_heap"):
            self.call("seal_heap")
        stack = self.exports["stack_pointer"].value(self.store)
        if stack % PAGE or stack > self.memory.data_len(self.store):
            raise ValueError("the stack must come first in memory, and be whole pages")
        return self.read(stack, self.memory.data_len(self.store) - stack) + struct.pack("<I", stack)

    def _function(self, name: str) -> Callable[..., Any]:
        def absent(*_: int) -> int:
            raise RuntimeError(f"start-up may not call {name}")

        return getattr(self, f"host_{name}", absent)

    def host_fd_write(self, _fd: int, buffers: int, count: int, out: int) -> int:
        data = b"".join(self.read(start, size) for start, size in self.buffers(buffers, count))
        sys.stderr.buffer.write(data)
        return self.write(out, struct.pack("<I", len(data)))

    def host_fd_fdstat_get(self, _fd: int, out: int) -> int:
        return self.write(out, bytes(24))

    def host_clock_time_get(self, clock: int, _precision: int, out: int) -> int:
        return self.write(out, struct.pack("<Q", 0 if clock else time.time_ns()))

    def host_random_get(self, out: int, length: int) -> int:
        return self.write(out, os.urandom(length))

    def host_local_time(self, _seconds: int, out: int) -> None:
        self.write(out, struct.pack("<ii16s", 0, 0, b"UTC"))
