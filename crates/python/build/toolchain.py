"""Compiles C for 64-bit WebAssembly, against the headers of musl for Linux.

Objects are kept under the hash of their preprocessed source, so a change to a header costs only the files that use it.
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import guestkit

GUEST = Path(__file__).resolve().parent.parent / "guest" / "c"
OBJECTS = guestkit.CACHE / "objects"
KEPT_SECONDS = 30 * 86400

#: Without bulk memory a copy calls our `memcpy`, which is quicker for short ones than the engine's.
TARGET = ["--target=wasm64-unknown-unknown", "-mcpu=generic", "-mno-bulk-memory", "-mno-bulk-memory-opt"]
#: Leaves the making of code to the linker, which can inline across files.
BITCODE = "-flto=thin"
#: threads.c swaps this section when another thread gets its turn.
PER_THREAD = '__attribute__((section("per_thread")))'
#: RISC-V has the generic Linux types and numbers, and the same `long double` as WebAssembly.
HEADERS = ["riscv64-linux-musl", "generic-musl", "riscv-linux-any", "any-linux-any"]


class Unit(NamedTuple):
    """A source file. Paths in it and in its options are relative to `folder`."""

    folder: Path
    source: str
    options: Sequence[str]


def zig_folder() -> Path:
    return guestkit.downloads.shared_tools() / "ziglang"


def system_options(zig: Path) -> list[str]:
    """What every file is compiled with. `zig` has the compiler; the C library is always the pinned zig's."""
    folders = [zig / "lib/include", *(zig_folder() / "lib/libc/include" / name for name in HEADERS)]
    macros = ["__linux__", "__unix__", "NDEBUG", f"_Thread_local={PER_THREAD}", f"__thread={PER_THREAD}"]
    return [*TARGET, "-nostdinc", *(f"-isystem{folder}" for folder in folders), *(f"-D{macro}" for macro in macros)]


def units(folder: Path, patterns: str, options: Sequence[str], without: str = "") -> list[Unit]:
    """`patterns` and `without` are globs, separated by spaces."""
    left_out = {path for pattern in without.split() for path in folder.glob(pattern)}
    found = []
    for pattern in patterns.split():
        paths = sorted(folder.glob(pattern))
        if not paths:
            raise RuntimeError(f"{folder} has no {pattern}")
        found += [Unit(folder, path.relative_to(folder).as_posix(), options) for path in paths if path not in left_out]
    return found


def is_for_preprocessor(option: str) -> bool:
    return option.startswith(("-I", "-D", "-U", "-isystem", "-include", "-nostdinc"))


def compile_unit(unit: Unit, zig: Path) -> Path:
    clang, options = [zig / "zig", "clang"], [*unit.options, *system_options(zig)]
    preprocess = [*clang, *options, "-w", "-E", "-P", unit.source]
    text = subprocess.run(preprocess, cwd=unit.folder, stdout=subprocess.PIPE, check=True).stdout
    if BITCODE in options:
        text = f'# 1 "{unit.source}"\n'.encode() + text  # The linker tells static functions apart by their file's name.
    language = "cpp-output" if unit.source.endswith(".c") else "c++-cpp-output"
    options = [option for option in options if not is_for_preprocessor(option)]
    version = next(zig.parent.glob("ziglang-*")).name
    result = OBJECTS / f"{hashlib.sha256(repr((version, language, options)).encode() + text).hexdigest()[:32]}.o"
    if result.exists():
        result.touch()
        return result
    OBJECTS.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=OBJECTS) as draft:
        command = [
            *clang,
            *options,
            *([] if "-Werror" in options else ["-w"]),
            "-c",
            "-x",
            language,
            "-",
            "-o",
            "out.o",
        ]
        if subprocess.run(command, input=text, cwd=draft, check=False).returncode:
            raise RuntimeError(f"{unit.folder / unit.source} does not compile")
        Path(draft, "out.o").replace(result)
    return result


def compile_all(files: Iterable[Unit], zig: Path | None = None) -> list[Path]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        pending = [pool.submit(compile_unit, unit, zig or zig_folder()) for unit in files]
    return [each.result() for each in pending]


def run_with_file(command: Sequence[str | Path], arguments: Iterable[str | Path]) -> None:
    """Passes `arguments` in a file, since Windows allows only short command lines."""
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "arguments")
        words = (word.as_posix() if isinstance(word, Path) else word for word in arguments)
        listing.write_text("\n".join(f'"{word}"' for word in words), encoding="utf-8")
        subprocess.run([*command, f"@{listing}"], check=True)


def archive(objects: Iterable[Path], output: Path) -> None:
    run_with_file([zig_folder() / "zig", "ar"], ["qcs", "--format=gnu", output, *objects])
    for path in OBJECTS.glob("*.o"):
        if path.stat().st_mtime < time.time() - KEPT_SECONDS:
            path.unlink(missing_ok=True)


def library(name: str, files: Sequence[Unit], *inputs: object, zig: Path | None = None) -> Path:
    """An archive of `files`. Their folders are named after their contents; `inputs` is whatever else they read."""
    key = guestkit.digest(files, system_options(zig or zig_folder()), *inputs)
    return guestkit.cached_folder(name, key, lambda out: archive(compile_all(files, zig), out / "lib.a")) / "lib.a"


def write_tree(folder: Path, files: guestkit.Files) -> None:
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)


def folder_of(step: str, files: guestkit.Files) -> Path:
    """A folder with `files`, which is named after them."""
    key = guestkit.digest(*files, *files.values())
    return guestkit.cached_folder(step, key, lambda folder: write_tree(folder, files))


def own_headers(name: str) -> Path:
    return folder_of("python headers", guestkit.read_tree(GUEST / name, "*.h"))
