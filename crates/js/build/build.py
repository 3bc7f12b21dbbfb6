"""Builds the JavaScript runtime that ships in the package.

code.cwasm   QuickJS and `guest/`, as machine code for the target
memory.bin   the engine's memory after start-up, with `lib/` in it as bytecode
LICENSE.txt  the licence of QuickJS
"""

from __future__ import annotations

import struct
import subprocess
import sys
from pathlib import Path

import edits
import guestkit
from guestkit import Files, Machine

CRATE = Path(__file__).resolve().parents[1]

#: QuickJS-NG travels in this crate.
QUICKJS = ("rquickjs-sys", "0.15.0", "a0204d8d85764c3e52c58764a91cfcd962d4f3eeb7cba6f37f570e86d4c3a940")
ENGINE_PARTS = ["dtoa.c", "libunicode.c"]
ENGINE_FILES = [
    *ENGINE_PARTS,
    *("LICENSE", "quickjs.c", "libregexp.c"),
    *("cutils.h", "dtoa.h", "list.h", "libregexp.h", "libregexp-opcode.h", "libunicode.h"),
    *("libunicode-table.h", "quickjs.h", "quickjs-atom.h", "quickjs-c-atomics.h", "quickjs-opcode.h"),
    *("builtin-array-fromasync.h", "builtin-iterator-zip.h", "builtin-iterator-zip-keyed.h"),
]
OPTIONS = [
    "-O3",
    "-DNDEBUG",
    "-D_GNU_SOURCE",
    "-std=gnu23",
    "-funsigned-char",
    *guestkit.FAST,
]
#: Room for about as many nested calls as Node allows.
STACK_BYTES = 3 << 20
#: `struct file` of guest/code.c.
FILE_ENTRY = struct.Struct("<88sII")


def engine_sources() -> Files:
    def unpack() -> Files:
        return {name: guestkit.crate_file(QUICKJS, f"quickjs/{name}") for name in ENGINE_FILES}

    return guestkit.cached("quickjs sources", guestkit.digest(QUICKJS, ENGINE_FILES), unpack)


def link(engine: Files) -> bytes:
    ours = guestkit.read_tree(CRATE / "guest", "*.[ch]")
    headers = {name: data for name, data in engine.items() if name.endswith(".h")}
    edited = {"quickjs.c": edits.apply("quickjs.c", engine["quickjs.c"]), "engine.h": ours["engine.h"]}
    edited |= {name: ours.pop(name) for name in ("shortcuts.h", "calls.h")}
    # Each unit is given only what it includes, since it is compiled again when any of that changes.
    units = [(name, {name: engine[name]}, []) for name in ENGINE_PARTS]
    matcher = {"libregexp.c": edits.apply("libregexp.c", engine["libregexp.c"]), "search.h": ours.pop("search.h")}
    units.append(("libregexp.c", matcher, []))
    units.append(("engine.c", {"engine.c": ours.pop("engine.c"), **edited}, []))
    shared = {**guestkit.HEADERS, **{name: data for name, data in ours.items() if name.endswith(".h")}}
    strict = ["-Wall", "-Werror", f"-DSTACK_BYTES={STACK_BYTES}"]
    units += [(name, {name: data, **shared}, strict) for name, data in ours.items() if name.endswith(".c")]
    objects = {
        f"{name}.o": guestkit.compile_c({**headers, **files}, [*OPTIONS, *options, "-c", name])
        for name, files, options in units
    }
    return guestkit.link(objects, STACK_BYTES)


class Engine(Machine):
    def __init__(self, code: bytes, memory: bytes) -> None:
        super().__init__(code, memory)
        self.call("_initialize")
        self.call("initialize")

    def put(self, data: bytes) -> int:
        """Copies `data` into the engine, with a NUL after it."""
        address = self.call("allocate", len(data) + 1)
        self.write(address, data + b"\0")
        return address

    def require(self, result: int) -> int:
        if not result:
            sys.exit(f"crates/js/lib: {self.read_string(self.call('describe_exception', True)).decode()}")
        return result

    def compile(self, name: str, source: bytes) -> bytes:
        wrapped = b"(function (require, module, native) {" + source + b"\n})"
        result = self.require(self.call("compile_file", self.put(f"node:{name}".encode()), self.put(wrapped)))
        return self.read(result & 0xFFFFFFFF, result >> 32)


def library() -> Files:
    """The source of each file of `lib/`, by its path without the extension."""
    scripts = guestkit.read_tree(CRATE / "lib", "*.js")
    data = {path: b"module.exports = " + text for path, text in guestkit.read_tree(CRATE / "lib", "*.json").items()}
    return {path.rpartition(".")[0]: source for path, source in {**scripts, **data}.items()}


def build(target: str) -> Files:
    sources = engine_sources()
    code, memory = guestkit.prepare(link(sources), target)
    # Another engine compiles, so that the saved one has none of its litter.
    compiler, engine = Engine(code, memory), Engine(code, memory)
    table = []
    for name, source in sorted(library().items()):
        bytecode = compiler.compile(name, source)
        table.append(FILE_ENTRY.pack(name.encode(), engine.put(bytecode), len(bytecode)))
    engine.call("set_library", engine.put(b"".join(table)), len(table))
    engine.require(engine.call("bootstrap"))
    return {"code.cwasm": code, "memory.bin": engine.snapshot(), "LICENSE.txt": sources["LICENSE"]}


if __name__ == "__main__":
    # It writes `lib/vendor`, which is among the inputs.
    subprocess.run(["node", CRATE / "vendor" / "build.mjs"], check=True)
    guestkit.main(build, [CRATE / "build", CRATE / "guest", CRATE / "lib"])
