"""Builds the Python runtime that ships in the package.

code.cwasm       CPython as machine code for the target
memory.bin       the interpreter's memory after start-up
library.bin      the standard library, as source and bytecode
fingerprint.txt  what sunaba-python-packages must have been built from
LICENSE.txt      the licences of CPython and of what is linked with it
"""

from __future__ import annotations

from pathlib import Path

import cpython
import guestkit
import interpreter
import library
from guestkit import Files
from machine import Machine

CRATE = Path(__file__).resolve().parents[1]


def build(target: str) -> Files:
    code, memory = guestkit.prepare(interpreter.link(), target)
    files = library.files(code, memory)
    return {
        "code.cwasm": code,
        "memory.bin": Machine(code, memory, library.placed(cpython.LIBRARY, files), "_sandbox.main").snapshot(),
        "library.bin": library.pack(files),
        "fingerprint.txt": library.fingerprint(),
        "LICENSE.txt": library.licences(),
    }


if __name__ == "__main__":
    guestkit.main(build, [crate / name for crate in (CRATE, CRATE.parent / "sqlite") for name in ("build", "guest")])
