"""The standard library with our additions, as source and bytecode, and the file that it ships in."""

from __future__ import annotations

import pprint
import re
import struct
import zlib
from pathlib import Path

import cpython
import guestkit
import toolchain
from cpython import LIBRARY, VERSION
from guestkit import Files, read_tree
from machine import Machine

HERE = Path(__file__).resolve().parent
GUEST = HERE.parent / "guest"
FORMAT = b"sunaba python library 2\n"
#: Programs read these here and there, and should not have to wait for all of one to be unpacked.
NOT_COMPRESSED = (".ttc", ".ttf")


def build_settings() -> bytes:
    """The module that `sysconfig` reads."""
    header = (toolchain.GUEST / "include/pyconfig.h").read_text()
    settings = {name: int(value) for name, value in re.findall(r"#define (\w+) (\d+)", header)}
    tag = f"cpython-{VERSION.replace('.', '')}-wasm64-linux"
    settings |= {"VERSION": VERSION, "LDVERSION": VERSION, "SOABI": tag, "EXT_SUFFIX": f".{tag}.so", "MACHDEP": "linux"}
    settings |= {
        "prefix": "/usr",
        "exec_prefix": "/usr",
        "BINDIR": "/usr/bin",
        "LIBDIR": "/usr/lib",
        "LIBDEST": LIBRARY,
    }
    settings |= {"INCLUDEPY": f"/usr/include/python{VERSION}", "HOST_GNU_TYPE": "wasm64-unknown-linux-musl"}
    settings |= dict.fromkeys(["ABIFLAGS", "EXE", "TZPATH", "CFLAGS", "LDFLAGS", "CONFIG_ARGS", "PYTHONFRAMEWORK"], "")
    settings |= dict.fromkeys(["Py_DEBUG", "Py_ENABLE_SHARED", "Py_GIL_DISABLED", "WITH_PYMALLOC"], 0)
    return f"build_time_vars = {pprint.pformat(settings)}\n".encode()


def tools() -> Path:
    return guestkit.install(HERE / "requirements.txt")


def pip() -> Files:
    """Without what belongs to Windows, or to the way that it was installed here."""
    found = read_tree(tools(), "*").items()
    kept = {path: data for path, data in found if re.fullmatch(r"pip/.*(?<!\.exe)|pip-.*/METADATA", path)}
    kept["pip/_internal/cli/main.py"] += b"\n\nimport _sandbox.installer\n"
    # The commands that sunaba 0.1 put into virtual environments call this.
    kept["pip/__main__.py"] += b"\nfrom pip._internal.cli.main import cli as main\n"
    return kept


def additions() -> Files:
    return {**read_tree(GUEST / "python", "*.py"), "_sysconfigdata__linux_.py": build_settings()}


def placed(folder: str, files: Files) -> Files:
    return {f"{folder}/{path}": data for path, data in files.items()}


def files(code: bytes, memory: bytes) -> Files:
    """`code` and `memory` are the interpreter that compiles the bytecode."""
    script = (HERE / "compile_library.py").read_bytes()

    def with_bytecode(step: str, present: Files, wanted: Files) -> Files:
        def compile_all() -> Files:
            visible = {**present, **wanted, "compile_library.py": script, "wanted": "\n".join(wanted).encode()}
            messages = Machine(code, memory, placed(LIBRARY, visible), "compile_library").received
            return {path.decode(): compiled for path, compiled in (message.split(b"\0", 1) for message in messages)}

        key = guestkit.digest(cpython.RELEASE, script, *wanted, *wanted.values())
        return {**present, **wanted, **guestkit.cached(step, key, compile_all)}

    standard = with_bytecode("bytecode", {}, cpython.standard_library())
    return with_bytecode("pip bytecode", with_bytecode("our bytecode", standard, additions()), pip())


def fingerprint() -> bytes:
    """Stands for all that the host and the library expect of an interpreter. Windows may check out other line ends."""
    sources = {**read_tree(GUEST, "*"), **read_tree(HERE.parents[1] / "sqlite/guest", "vfs.*")}
    texts = [sources[path].replace(b"\r", b"") for path in sorted(sources)]
    return guestkit.digest(cpython.RELEASE, *texts).encode()


def pack(contents: Files) -> bytes:
    """The format's name, the length of the index, the index, and the files. Those that it shortens are compressed."""

    def shortest(path: str, data: bytes) -> bytes:
        return data if path.endswith(NOT_COMPRESSED) else min(data, zlib.compress(data), key=len)

    stored = {path: shortest(path, data) for path, data in sorted(contents.items())}
    index = "".join(f"{len(data)} {len(contents[path])} {path}\n" for path, data in stored.items()).encode()
    return FORMAT + struct.pack("<I", len(index)) + index + b"".join(stored.values())


def licences() -> bytes:
    zig = toolchain.zig_folder()
    paths = [cpython.source() / "LICENSE", cpython.source() / "Doc/license.rst", zig / "lib/libc/musl/COPYRIGHT"]
    paths += [
        zig / "LICENSE",
        cpython.zlib_source() / "LICENSE",
        *sorted(path for path in tools().glob("pip-*/licenses/**/*") if path.is_file() and "AUTHORS" not in path.name),
    ]
    return b"\n\n".join(path.read_bytes() for path in paths)
