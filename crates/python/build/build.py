"""Builds the Python runtime that ships in the package.

code.cwasm     CPython as machine code for the target
memory.bin     the interpreter's memory after start-up
library.bin    the standard library, as source and bytecode
LICENSE.txt    the licences of CPython and of the packaging library
"""

from __future__ import annotations

import io
import re
import struct
import sys
import tarfile
import zlib
from pathlib import Path

import guestkit
import link
import machine
import wasm
from guestkit import Files, cached, compile_c, crate_file, digest, read_tree

HERE = Path(__file__).resolve().parent
SQLITE = HERE.parents[1] / "sqlite"
sys.path.append(str(SQLITE / "build"))
import sqlite_recipe  # noqa: E402

GUEST = HERE.parent / "guest"

#: The Bytecode Alliance's build of CPython 3.14.0 for WASI travels in this crate.
CPYTHON = ("componentize-py", "0.25.1", "addb8010b8a05a736a7efaee36975e616bdc4762c458a3ad553405354b90ed47")
MAIN_STACK = 4 << 20
LIBRARY_FORMAT = b"sunaba python library 1\n"
LEFT_OUT = re.compile(r"idlelib/|tkinter/|turtle|ensurepip/|pydoc_data/topics|config-3|ctypes/macholib/|site-packages/")


def cpython_file(path: str) -> bytes:
    import zstandard

    return zstandard.ZstdDecompressor().stream_reader(crate_file(CPYTHON, f"{path}.zst")).read()


def standard_library() -> Files:
    with tarfile.open(fileobj=io.BytesIO(cpython_file("python-lib.tar"))) as tar:
        files = {member.name.removeprefix("./"): tar.extractfile(member).read() for member in tar if member.isfile()}
    return {path: data for path, data in files.items() if not LEFT_OUT.match(path)}


def link_module(sources: Files) -> tuple[bytes, bytes]:
    library = wasm.Module(cpython_file("libpython3.14.so"))
    recipe = sqlite_recipe.sources()
    header = recipe["sqlite3.h"]
    sqlite = compile_c({"sqlite3.c": recipe["sqlite3.c"]}, ["-O2", *sqlite_recipe.OPTIONS, "-c", "sqlite3.c"])
    options = ["-O2", "-Wall", "-Werror", f"-DMAIN_STACK={MAIN_STACK}", f"-DLIBRARY_DATA_SIZE={library.data_size}"]
    options += ["-D_WASI_EMULATED_PROCESS_CLOCKS", "-std=gnu23"]
    headers = {"sqlite3.h": header, "host.h": sources["host.h"]}
    objects = {
        f"{name}.o": compile_c({name: source, **headers}, [*options, "-c", name])
        for name, source in sources.items()
        if name.endswith(".c")
    }
    objects["vfs.o"] = compile_c(recipe, ["-O2", "-c", "vfs.c"])
    replaced = {name.decode() for data in objects.values() for name in re.findall(rb"__wrap_(\w+)", data)}
    interface = set(re.findall(r"^SQLITE_API .*?(sqlite3_\w+)\(", header.decode(), re.MULTILINE))
    exports = link.needed_symbols(library, replaced) + sorted(interface.intersection(library.names.values()))
    options = ["-O2", "-mexec-model=reactor", "-lwasi-emulated-signal", f"-Wl,-z,stack-size={MAIN_STACK}"]
    options += [f"-Wl,--export={name}" for name in [*exports, "library_data", "malloc", "sbrk", "__heap_base"]]
    ours = compile_c({**objects, "sqlite3.o": sqlite}, [*objects, "sqlite3.o", *options])
    linker = link.Linker(library, wasm.Module(ours))
    return linker.module(), linker.memory()


def pack(files: Files) -> bytes:
    """The format's name, the length of the index, the index, and the files, each compressed by itself."""
    stored = {path: zlib.compress(data) for path, data in sorted(files.items())}
    index = "".join(f"{len(data)} {len(files[path])} {path}\n" for path, data in stored.items()).encode()
    return LIBRARY_FORMAT + struct.pack("<I", len(index)) + index + b"".join(stored.values())


def build(target: str) -> Files:
    tools = guestkit.install(HERE / "requirements.txt")
    scripts = read_tree(HERE, "*.py")
    sources = read_tree(GUEST / "c", "*.[ch]")
    key = digest(
        sources,
        CPYTHON,
        sqlite_recipe.sources(),
        sqlite_recipe.OPTIONS,
        MAIN_STACK,
        scripts["link.py"],
        scripts["wasm.py"],
    )
    module, memory = cached("link", key, lambda: link_module(sources))
    code = guestkit.precompile(module, target)

    def start(files: Files, entry_module: str) -> machine.Machine:
        running = machine.Machine(code, memory, files)
        running.start(entry_module)
        return running

    def with_bytecode(step: str, files: Files, wanted: Files) -> Files:
        def compile_all() -> Files:
            script = {"compile_library.py": scripts["compile_library.py"], "wanted": "\n".join(wanted).encode()}
            messages = start({**files, **wanted, **script}, "compile_library").received
            return {path.decode(): code for path, code in (message.split(b"\0", 1) for message in messages)}

        return {**files, **wanted, **cached(step, digest(wanted, scripts["compile_library.py"]), compile_all)}

    packaging = read_tree(tools / "packaging", "*.py")
    ours = read_tree(GUEST / "python", "*.py")
    ours |= {
        f"pip/_packaging/{path}": data for path, data in packaging.items() if not path.startswith(("licenses", "meta"))
    }
    files = with_bytecode("bytecode", {}, cached("sources", digest(CPYTHON, LEFT_OUT.pattern), standard_library))
    files = with_bytecode("our bytecode", files, ours)
    return {
        "code.cwasm": code,
        "memory.bin": start(files, "_sandbox.main").snapshot(),
        "library.bin": pack(files),
        "LICENSE.txt": b"\n".join(
            [files["LICENSE.txt"], *read_tree(tools, "packaging-*/licenses/LICENSE.BSD").values()]
        ),
    }


if __name__ == "__main__":
    guestkit.main(build, [HERE, GUEST, SQLITE / "build", SQLITE / "guest"])
