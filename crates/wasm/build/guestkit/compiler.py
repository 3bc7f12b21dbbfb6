"""C to 32-bit WebAssembly, with zig's clang and libc."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from .cache import CACHE, Files, cached, digest, read_tree
from .downloads import shared_tools

GUEST = Path(__file__).resolve().parents[2] / "guest"
#: For a guest's own C to include.
HEADERS = read_tree(GUEST, "*.h")
#: For code that `link` gets. It leaves short copies to `guest/bulk.c`.
FAST = ["-mno-bulk-memory", "-mno-bulk-memory-opt", "-mnontrapping-fptoint"]


def compile_c(files: Files, arguments: list[str]) -> bytes:
    """What `zig cc` makes of `arguments`, in a folder with `files`."""
    tools = shared_tools()

    def run() -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            for name, data in files.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(data)
            compiler = [tools / "ziglang" / "zig", "cc", "-target", "wasm32-wasi", "-mcpu=generic", "-g0"]
            environment = {**os.environ, "ZIG_GLOBAL_CACHE_DIR": str(CACHE / "zig"), "ZIG_LOCAL_CACHE_DIR": folder}
            subprocess.run([*compiler, *arguments, "-o", "out.o"], cwd=folder, env=environment, check=True)
            return Path(folder, "out.o").read_bytes()

    return cached("compile", digest(tools.name, arguments, *files, *files.values()), run)


def link(objects: Files, stack_bytes: int, arguments: Iterable[str] = ()) -> bytes:
    """A module of `objects`, libc and the C files of `guest/`. Its export `_initialize` runs the constructors."""
    bulk = {"bulk.c": (GUEST / "bulk.c").read_bytes()}
    # First, or the linker has taken libc's `memset` before it sees ours.
    objects = {"guest-bulk.o": compile_c(bulk, ["-O3", *FAST, "-Wall", "-Werror", "-c", "bulk.c"]), **objects}
    heap = {"heap.c": (GUEST / "heap.c").read_bytes(), **HEADERS}
    objects = {**objects, "guest-heap.o": compile_c(heap, ["-O2", "-Wall", "-Werror", "-c", "heap.c"])}
    return compile_c(objects, [*objects, "-O2", "-mexec-model=reactor", f"-Wl,-z,stack-size={stack_bytes}", *arguments])
