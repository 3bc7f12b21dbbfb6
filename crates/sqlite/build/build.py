"""Builds the guest of the sqlite3 command: code.cwasm, and memory.bin with the library set up."""

from __future__ import annotations

from pathlib import Path

import guestkit
import sqlite_recipe
from guestkit import Files

STACK_BYTES = 1 << 20
#: What `src/engine` calls of the library itself.
INTERFACE = """
    backup_finish backup_init backup_step bind_double bind_int64 bind_null bind_parameter_count bind_parameter_name
    busy_timeout changes64 close column_count column_name complete db_readonly errcode errmsg error_offset errstr
    finalize free get_autocommit keyword_check libversion malloc open_v2 prepare_v2 reset sourceid step stmt_isexplain
    total_changes64
"""


def objects(*ours: str) -> Files:
    """The library, and those of our C files."""
    sources = {**sqlite_recipe.sources(), **guestkit.read_tree(sqlite_recipe.GUEST, "*.c")}
    headers = {name: data for name, data in sources.items() if name.endswith(".h")}
    library = {"sqlite3.c": sources["sqlite3.c"]}
    compiled = {
        "sqlite3.o": guestkit.compile_c(library, ["-O2", *guestkit.FAST, *sqlite_recipe.OPTIONS, "-c", "sqlite3.c"])
    }
    for name in ours:
        options = ["-O2", "-Wall", "-Werror", "-c", name]
        compiled[f"{name}.o"] = guestkit.compile_c({name: sources[name], **headers}, options)
    return compiled


def build(target: str) -> Files:
    exports = [f"-Wl,--export=sqlite3_{name}" for name in INTERFACE.split()]
    module = guestkit.link(objects("vfs.c", "command.c", "series.c"), STACK_BYTES, exports)
    code, memory = guestkit.prepare(module, target)
    machine = guestkit.Machine(code, memory)
    machine.call("_initialize")
    if machine.call("initialize"):
        raise RuntimeError("SQLite could not be set up")
    return {"code.cwasm": code, "memory.bin": machine.snapshot()}


if __name__ == "__main__":
    guestkit.main(build, [Path(__file__).resolve().parent, sqlite_recipe.GUEST])
