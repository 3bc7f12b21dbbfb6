"""Links CPython, SQLite, libc and guest/c into one module. python-packages/ has it add more built-in modules."""

from __future__ import annotations

import re
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import cpython
import guestkit
import hot
import libc
import lower
import toolchain
from toolchain import Unit, units

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[1] / "sqlite" / "build"))
import sqlite_recipe  # noqa: E402

MAIN_STACK = 4 << 20
#: The files of guest/c that stand in for the kernel and for parts of libc. The rest use CPython.
SYSTEM = "absent.c builtins.c errors.c files.c kernel.c mappings.c memory.c threads.c time.c zone.c"
#: Those that are off would come from headers and macros, which the compiler cannot tell apart after preprocessing.
WARNINGS = ["-Wall", "-Werror", *(f"-Wno-{name}" for name in ("parentheses", "unused", "initializer-overrides"))]
#: The modules that are part of CPython's core, and what makes each.
CORE_MODULES = {
    **{name: f"PyInit_{name}" for name in ("_ast", "_imp", "_string", "_tokenize")},
    **{"marshal": "PyMarshal_Init", "_warnings": "_PyWarnings_Init", "builtins": None, "sys": None},
}


def own_source() -> Path:
    shared = {**guestkit.HEADERS, **guestkit.read_tree(HERE.parents[1] / "wasm" / "guest", "heap.c")}
    files = {**guestkit.read_tree(toolchain.GUEST, "*.[ch]"), **shared}
    return toolchain.folder_of("python guest source", files)


def system() -> list[Path]:
    """All that a C program needs to link."""
    folder, options = own_source(), ["-O2", "-std=gnu23", "-D_GNU_SOURCE", "-fno-builtin", *WARNINGS]
    files = units(folder, SYSTEM, options, "threads.c") + units(folder, "threads.c", options + libc.internal_options())
    return [toolchain.library("python system", files), *libc.build()]


def sqlite_adapters(header: str) -> bytes:
    """SQLite's VFS declares its imports with pointers. Each gets a function that narrows them and resumes."""
    lines = ['#include "kernel.h"']
    for name, parameters in re.findall(r"^VFS\(int, (\w+), (.*)\);", header, re.MULTILINE):
        narrow = re.sub(r"[\w ]+\*", "address ", parameters)
        arguments = ", ".join(
            f"AT({word})" if star else word for star, word in re.findall(r"(\*?)(\w+)(?:,|$)", parameters)
        )
        lines += [
            f'IMPORT("sqlite", {name}) int narrow_{name}({narrow});',
            f"int vfs_host_{name}({parameters}) {{ uintptr_t thread = running_thread;",
            f"  int result = narrow_{name}({arguments}); return resume(thread), result; }}",
        ]
    return "\n".join(lines).encode()


def sqlite_source() -> Path:
    files = {**sqlite_recipe.sources(), **guestkit.read_tree(toolchain.GUEST, "[hk]*.h")}
    files["adapters.c"] = sqlite_adapters(files["vfs.h"].decode())
    return toolchain.folder_of("python sqlite source", files)


def archives() -> list[Path]:
    sqlite = sqlite_source()
    header = toolchain.folder_of("python sqlite header", {"sqlite3.h": (sqlite / "sqlite3.h").read_bytes()})
    options = ["-O2", "-std=gnu23", "-DPy_BUILD_CORE", f'-DLIBRARY="{cpython.LIBRARY}"', *cpython.include_options()]
    busy, rest = hot.split(cpython.files(header))
    return [
        toolchain.library("python entry points", units(own_source(), "*.c", options + WARNINGS, f"{SYSTEM} heap.c")),
        hot.build(busy),
        toolchain.library("cpython", rest),
        toolchain.library("python sqlite", units(sqlite, "*.c", ["-Os", *sqlite_recipe.OPTIONS])),
    ]


def module_table(more: Mapping[str, str]) -> Path:
    """`more` maps the names of modules to their init functions."""
    names = ["_sandbox_native", *cpython.module_names()]
    modules = {**{name: f"PyInit_{name}" for name in names}, **CORE_MODULES, **more}
    lines = [f"void *{function}(void);" for function in modules.values() if function]
    lines.append("struct { const char *name; void *(*function)(void); } _PyImport_Inittab[] = {")
    lines += [*(f'{{"{name}", {function or 0}}},' for name, function in modules.items()), "{0}};"]
    folder = toolchain.folder_of("python module table", {"modules.c": "\n".join(lines).encode()})
    return toolchain.compile_unit(Unit(folder, "modules.c", []), toolchain.zig_folder())


def link(modules: Mapping[str, str] = {}, more: Sequence[Path] = (), zig: Path | None = None) -> bytes:
    """`more` are objects and archives, at paths that are named after their contents. `zig` has the linker."""
    ours, *rest = archives()
    kernel, *libraries = system()
    inputs = [module_table(modules), "--whole-archive", ours, kernel, "--no-whole-archive", *more, *rest, *libraries]
    options = ["-mwasm64", "--no-entry", "--stack-first", "-z", f"stack-size={MAIN_STACK}", "--fatal-warnings"]
    # Addresses 0 and 1 of functions mean SIG_DFL and SIG_IGN.
    options += ["--table-base=2", "--strip-debug", "--compress-relocations", "--error-limit=100"]
    options += ["--export=__heap_base", "--export=function_count"]

    def run() -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "python.wasm")
            linker = [(zig or toolchain.zig_folder()) / "zig", "wasm-ld"]
            toolchain.run_with_file(linker, [*options, *inputs, "-o", output])
            return lower.lower(output.read_bytes())

    scripts = [(HERE / name).read_bytes() for name in ("lower.py", "wasm.py")]
    return guestkit.cached("python link", guestkit.digest(inputs, options, *scripts), run)
