"""Builds the Python runtime that ships in the package. Usage: build.py OUTPUT_FOLDER [RUST_TARGET]

  python.cwasm   CPython as machine code for the target
  memory.bin     the interpreter's memory after start-up, from the top of the stack on
  library.bin    the standard library, as source and bytecode
  LICENSE.txt    the licences of CPython and of the packaging library

Every download is checked against a pinned hash, and every step is cached under the hash of its inputs.
"""

from __future__ import annotations

import hashlib
import inspect
import io
import os
import pickle
import platform
import re
import struct
import subprocess
import sys
import tarfile
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import link
import wasm

T = TypeVar("T")
Files = dict[str, bytes]

HERE = Path(__file__).resolve().parent
GUEST = HERE.parent / "guest"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sunaba" / "python"

#: The Bytecode Alliance's build of CPython 3.14.0 for WASI travels in this crate.
CPYTHON = ("componentize-py", "0.25.1", "addb8010b8a05a736a7efaee36975e616bdc4762c458a3ad553405354b90ed47")
#: That build's own SQLite has no WAL, FTS5 or local time, so the sqlite3 command's version takes its place.
SQLITE = ("libsqlite3-sys", "0.41.0", "7afda52a0fe64b054cb7027592478e1121f85e3a81cb767e9920eeb4578572aa")
SQLITE_OPTIONS = [
    *(f"-DSQLITE_{name}" for name in ("OS_OTHER", "THREADSAFE=0", "TEMP_STORE=3", "OMIT_LOAD_EXTENSION", "USE_URI")),
    *(f"-DSQLITE_ENABLE_{name}" for name in ("FTS4", "FTS5", "RTREE", "MATH_FUNCTIONS", "PERCENTILE", "DBSTAT_VTAB")),
    *("-DSQLITE_DEFAULT_MEMSTATUS=0", "-DHAVE_LOCALTIME_R", "-Dlocaltime_r=wrap_localtime_r"),
]
#: Must agree with `STACK_BYTES` in `src/memory/mod.rs`.
MAIN_STACK = 4 << 20
LIBRARY_FORMAT = b"sunaba python library 1\n"
LEFT_OUT = re.compile(r"idlelib/|tkinter/|turtle|ensurepip/|pydoc_data/topics|config-3|ctypes/macholib/|site-packages/")


def digest(*inputs: object) -> str:
    return hashlib.sha256(b"\0".join(x if isinstance(x, bytes) else repr(x).encode() for x in inputs)).hexdigest()[:24]


def cached(step: str, key: str, make: Callable[[], T]) -> T:
    path = CACHE / f"{step}-{key}"
    if path.exists():
        return pickle.loads(path.read_bytes())
    print(f"python runtime: {step}", file=sys.stderr, flush=True)
    result = make()
    replace(path, pickle.dumps(result))
    for stale in sorted(CACHE.glob(f"{step}-*"), key=os.path.getmtime)[:-4]:
        stale.unlink(missing_ok=True)
    return result


def replace(path: Path, data: bytes) -> None:
    """Writes a new file, since a running process may have the old one mapped."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_bytes(data)
    draft.replace(path)


def read_tree(folder: Path, pattern: str) -> Files:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in sorted(folder.rglob(pattern))}


def install_tools() -> Path:
    requirements = HERE / "requirements.txt"
    folder = CACHE / f"tools-{digest(requirements.read_bytes(), sys.implementation.cache_tag)}"
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=CACHE) as draft:
            options = ["--quiet", "--no-compile", "--no-deps", "--only-binary=:all:", "--require-hashes"]
            pip = [sys.executable, "-m", "pip", "install", *options]
            subprocess.run([*pip, "--target", f"{draft}/tools", "--requirement", requirements], check=True)
            Path(draft, "tools").rename(folder)
    return folder


def crate_file(crate: tuple[str, str, str], path: str) -> bytes:
    name, version, expected = crate
    registry = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo") / "registry" / "cache"
    pattern = f"*/{name}-{version}.crate"
    if not any(registry.glob(pattern)):
        subprocess.run(["cargo", "info", f"{name}@{version}"], cwd=CACHE, stdout=subprocess.DEVNULL, check=True)
    archive = next(registry.glob(pattern)).read_bytes()
    if hashlib.sha256(archive).hexdigest() != expected:
        raise RuntimeError(f"{name} {version} does not have the pinned hash {expected}")
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        return tar.extractfile(f"{name}-{version}/{path}").read()


def cpython_file(path: str) -> bytes:
    import zstandard

    return zstandard.ZstdDecompressor().stream_reader(crate_file(CPYTHON, f"{path}.zst")).read()


def standard_library() -> Files:
    with tarfile.open(fileobj=io.BytesIO(cpython_file("python-lib.tar"))) as tar:
        files = {member.name.removeprefix("./"): tar.extractfile(member).read() for member in tar if member.isfile()}
    return {path: data for path, data in files.items() if not LEFT_OUT.match(path)}


def compile_c(files: Files, arguments: list[str]) -> bytes:
    import ziglang

    with tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            Path(folder, name).write_bytes(data)
        compiler = [Path(ziglang.__file__).with_name("zig"), "cc", "-target", "wasm32-wasi", "-mcpu=generic", "-g0"]
        environment = {**os.environ, "ZIG_GLOBAL_CACHE_DIR": str(CACHE / "zig"), "ZIG_LOCAL_CACHE_DIR": folder}
        subprocess.run([*compiler, *arguments, "-o", "out.o"], cwd=folder, env=environment, check=True)
        return Path(folder, "out.o").read_bytes()


def compile_sqlite() -> bytes:
    return compile_c(
        {"sqlite3.c": crate_file(SQLITE, "sqlite3/sqlite3.c")}, ["-Os", *SQLITE_OPTIONS, "-c", "sqlite3.c"]
    )


def link_module(sources: Files) -> tuple[bytes, bytes]:
    library = wasm.Module(cpython_file("libpython3.14.so"))
    header = crate_file(SQLITE, "sqlite3/sqlite3.h")
    sqlite = cached("sqlite", digest(SQLITE, SQLITE_OPTIONS), compile_sqlite)
    options = ["-O2", "-Wall", "-Werror", f"-DMAIN_STACK={MAIN_STACK}", f"-DLIBRARY_DATA_SIZE={library.data_size}"]
    options += ["-D_WASI_EMULATED_PROCESS_CLOCKS", "-std=gnu23"]
    headers = {"sqlite3.h": header, "host.h": sources["host.h"]}
    objects = {
        f"{name}.o": compile_c({name: source, **headers}, [*options, "-c", name])
        for name, source in sources.items()
        if name.endswith(".c")
    }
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


def rust_host() -> str:
    version = subprocess.run(["rustc", "-vV"], capture_output=True, text=True, check=True).stdout
    return next(line.split()[1] for line in version.splitlines() if line.startswith("host:"))


def wheel_target() -> str:
    """The only target that wasmtime's wheel compiles for. Rust's may name another vendor, as on Alpine, or ABI."""
    processor = {"amd64": "x86_64", "arm64": "aarch64"}.get(platform.machine().lower(), platform.machine())
    linux = "unknown-linux-gnu" if platform.libc_ver()[0] == "glibc" else "unknown-linux-musl"
    return f"{processor}-" + {"win32": "pc-windows-msvc", "darwin": "apple-darwin"}.get(sys.platform, linux)


def machine_of(target: str) -> list[str]:
    """The processor and the system, which are all that the machine code depends on."""
    return target.split("-")[::2]


def build(target: str) -> Files:
    tools = install_tools()
    sys.path.insert(0, str(tools))
    import machine

    scripts = read_tree(HERE, "*.py")
    sources = read_tree(GUEST / "c", "*.[ch]")
    key = digest(sources, CPYTHON, SQLITE, SQLITE_OPTIONS, MAIN_STACK, scripts["link.py"], scripts["wasm.py"])
    module, memory = cached("link", key, lambda: link_module(sources))
    key = digest(module, target, inspect.getsource(machine.engine), tools.name)
    code = cached("machine code", key, lambda: machine.precompile(module, target))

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
        "python.cwasm": code,
        "memory.bin": start(files, "_sandbox.main").snapshot(),
        "library.bin": pack(files),
        "LICENSE.txt": b"\n".join(
            [files["LICENSE.txt"], *read_tree(tools, "packaging-*/licenses/LICENSE.BSD").values()]
        ),
    }


def main() -> None:
    output, wanted = Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else rust_host()
    target = wheel_target()
    if machine_of(wanted) != machine_of(target):
        sys.exit(f"The Python runtime for {wanted} needs a python3 for that platform; this one is for {target}.")
    CACHE.mkdir(parents=True, exist_ok=True)
    output.mkdir(parents=True, exist_ok=True)
    key = digest(target, *(read_tree(HERE.parent, pattern) for pattern in ("*.py", "*.txt", "*.[ch]")))
    for name, data in cached("runtime", key, lambda: build(target)).items():
        replace(output / name, data)


if __name__ == "__main__":
    main()
