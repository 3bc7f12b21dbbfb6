"""The compiler that meson sees. Usage: meson_cc.py c|c++ [OPTION]... [FILE]...

It puts the sandbox's Python headers in place of those of the Python that runs meson, and makes a "shared library" one
object. What meson links to probe for a function is linked against the real libc.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import toolchain

SETTINGS = json.loads(os.environ["SUNABA_MESON"])
ZIG = Path(SETTINGS["zig"])
DROPPED = re.compile(r"-pthread|-fPIC|-fvisibility|-fdiagnostics|-MD$|-g$|-l|-Wl,|-I.*/include/python3[.\d]*/?$")
TAKE_A_VALUE = ("-isystem", "-include", "-I", "-D", "-U", "-o", "-MQ", "-MF")


def parse(words: list[str]) -> tuple[list[str], list[str], str]:
    """The options, the input files and the output."""
    options, inputs, output = [], [], ""
    for word in (remaining := iter(words)):
        word += next(remaining) if word in TAKE_A_VALUE else ""
        if word.startswith("-o"):
            output = word[2:]
        elif word.startswith("-MF"):
            Path(word[3:]).touch()
        elif not word.startswith("-") or word == "-":
            inputs.append(word)
        elif not DROPPED.match(word) and not word.startswith("-MQ"):
            options.append(word)
    return options, inputs, output


def main(language: str, words: list[str]) -> int:
    linker = [ZIG / "zig", "wasm-ld", "-mwasm64"]
    if "-Wl,--version" in words:
        return print("LLD 22.0.0 (compatible with GNU linkers)") or 0
    options, inputs, output = parse(words)
    if "-shared" in options:
        return subprocess.run([*linker, "--relocatable", *inputs, "-o", output]).returncode
    options += SETTINGS[language]
    if "-MD" in words:
        options = [option for option in options if option != "-c" and not option.startswith("-Werror")]
        shutil.copy(toolchain.compile_unit(toolchain.Unit(Path.cwd(), inputs[0], options), ZIG), output)
        return 0
    clang = [ZIG / "zig", "clang", "-Qunused-arguments", *options, *toolchain.system_options(ZIG), *inputs]
    if not output or "-c" in options or "-E" in options:
        return subprocess.run([*clang, *(["-o", output] if output else [])]).returncode
    with tempfile.TemporaryDirectory() as folder:
        probe = Path(folder, "probe.o")
        link = [*linker, "--no-entry", probe, *SETTINGS["libraries"], "-o", output]
        link += [f"--export-if-defined={name}" for name in ("main", "__original_main", "__main_argc_argv")]
        return subprocess.run([*clang, "-c", "-o", probe]).returncode or subprocess.run(link).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
