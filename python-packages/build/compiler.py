"""Compiles the packages' C and C++, and joins the objects of a module as its shared library would have."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import cpython
import guestkit
import toolchain
import upstream
import wasm
from toolchain import Unit, units

#: C++ exceptions and `longjmp`
EXCEPTIONS = ["-fwasm-exceptions", "-mllvm=-wasm-enable-sjlj", "-mllvm=-wasm-use-legacy-eh=false"]
LIBCXX_HAS = "THREADS THREAD_API_PTHREAD MUSL_LIBC MONOTONIC_CLOCK TERMINAL RANDOM_DEVICE LOCALIZATION UNICODE"
LIBCXX_MACROS = [
    *("ABI_VERSION=1", "ABI_NAMESPACE=__1", "PSTL_BACKEND_SERIAL", "HAS_WIDE_CHARACTERS=1"),
    *(f"HAS_{name}=1" for name in LIBCXX_HAS.split()),
    *("HAS_FILESYSTEM=0", "HAS_VENDOR_AVAILABILITY_ANNOTATIONS=0", "HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE"),
    "ASSERTION_SEMANTIC_DEFAULT=_LIBCPP_ASSERTION_SEMANTIC_IGNORE",
]
LIBCXX = """
    algorithm any bind call_once chrono condition_variable condition_variable_destructor error_category exception
    functional future hash ios ios.instantiations iostream locale memory mutex mutex_destructor new new_handler
    new_helpers optional ostream shared_mutex stdexcept string system_error thread typeinfo variant vector verbose_abort
"""
NOT_LIBCXXABI = "cxa_noexception cxa_thread_atexit stdlib_new_delete"
#: Nothing else defines what C++ and `longjmp` throw.
TAGS = "".join(
    f'__asm__(".tagtype {tag} i64\\n.globl {tag}\\n{tag}:");\n' for tag in ("__cpp_exception", "__c_longjmp")
)

SYMBOL_TABLE, COMDATS = 8, 7
FUNCTION, DATA, SECTION = 0, 1, 3
WEAK, LOCAL, UNDEFINED, EXPLICIT_NAME = 0x01, 0x02, 0x10, 0x40


class Native(NamedTuple):
    """Built-in modules by their full names, and the objects and archives that have them."""

    modules: Sequence[str]
    files: Sequence[Path]


def zig() -> Path:
    return upstream.tools() / "ziglang"


def cxx_options() -> list[str]:
    headers = [f"-isystem{zig()}/lib/{name}/include" for name in ("libcxx", "libcxxabi")]
    macros = ["-D_GNU_SOURCE", f"-Dthread_local={toolchain.PER_THREAD}", *(f"-D_LIBCPP_{m}" for m in LIBCXX_MACROS)]
    # After preprocessing, the library's own headers would be held to the rules for programs.
    return [*EXCEPTIONS, *headers, *macros, "-Wno-everything"]


def python_options() -> list[str]:
    return ["-fwrapv", f"-I{cpython.headers()}"]


def library(name: str, files: Sequence[Unit]) -> Path:
    return toolchain.library(name, files, zig=zig())


def runtime() -> Path:
    """The C++ library, and what throws and jumps."""
    folder = zig() / "lib"
    options = ["-Os", "-std=c++23", "-fsized-deallocation", "-D_LIBCPP_BUILDING_LIBRARY", *cxx_options()]
    options += ["-Ilibcxx/src", "-Ilibcxx/libc", "-Ilibunwind/include", "-DLIBC_NAMESPACE=__llvm_libc_common_utils"]
    without = " ".join(f"libcxxabi/src/{name}.cpp" for name in NOT_LIBCXXABI.split())
    files = units(folder, "libcxxabi/src/*.cpp", [*options, "-D_LIBCXXABI_BUILDING_LIBRARY"], without)
    names = " ".join(f"libcxx/src/{name}.cpp" for name in LIBCXX.split())
    files += units(folder, names, [*options, "-DLIBCXX_BUILDING_LIBCXXABI"])
    names = "libunwind/src/Unwind-wasm.c libc/wasi/libc-top-half/musl/src/setjmp/wasm32/rt.c"
    files += units(folder, names, ["-Os", "-std=c11", "-D_LIBUNWIND_HIDE_SYMBOLS", "-Ilibunwind/include", *EXCEPTIONS])
    tags = toolchain.folder_of("exception tags", {"tags.c": TAGS.encode()})
    return library("c++ runtime", [*files, Unit(tags, "tags.c", EXCEPTIONS)])


def init_function(module: str) -> str:
    """Modules of different packages may have the same last name, so here the function has the whole one."""
    return "PyInit_" + module.replace(".", "__")


def _symbol(reader: wasm.Reader, public: Mapping[bytes, bytes]) -> bytes:
    kind, flags = reader.byte(), reader.number()
    index = b"" if kind == DATA else wasm.unsigned(reader.number())
    has_name = kind == DATA or (kind != SECTION and (not flags & UNDEFINED or flags & EXPLICIT_NAME))
    name = reader.sized() if has_name else None
    place = [reader.number() for _ in range(3 if kind == DATA and not flags & UNDEFINED else 0)]
    if kind in (FUNCTION, DATA) and not flags & UNDEFINED and name not in public:
        flags = flags & ~WEAK | LOCAL
    named = b"" if name is None else wasm.sized(public.get(name, name))
    return bytes([kind]) + wasm.unsigned(flags) + index + named + b"".join(map(wasm.unsigned, place))


def hide_symbols(joined: bytes, modules: Iterable[str]) -> bytes:
    """Makes all that an object defines private, but for the init functions. Packages do use the same names."""
    public = {f"PyInit_{module.rpartition('.')[2]}".encode(): init_function(module).encode() for module in modules}
    parts = wasm.sections(joined)
    for place, (kind, body) in enumerate(parts):
        reader = wasm.Reader(body)
        if kind == wasm.CUSTOM and reader.sized() == b"linking":
            reader.number()
            header, linking = body[: reader.position], dict(reader.parts())
            linking[SYMBOL_TABLE] = wasm.vector(wasm.Reader(linking[SYMBOL_TABLE]).vector(lambda r: _symbol(r, public)))
            linking.pop(COMDATS, None)
            parts[place] = kind, header + wasm.join(linking.items())
    return wasm.MAGIC + wasm.join(parts)


def join(objects: Iterable[str | Path], output: Path) -> None:
    toolchain.run_with_file([zig() / "zig", "wasm-ld"], ["-mwasm64", "--relocatable", *objects, "-o", output])


def extension(modules: str, files: Sequence[Unit], libraries: Sequence[Path] = ()) -> Native:
    """`files` make up `modules`, which are separated by spaces."""
    names = modules.split()

    def fill(folder: Path) -> None:
        with tempfile.NamedTemporaryFile() as joined:
            join(toolchain.compile_all(files, zig()), Path(joined.name))
            (folder / "module.o").write_bytes(hide_symbols(Path(joined.name).read_bytes(), names))

    key = guestkit.digest(names, files, toolchain.system_options(zig()))
    return Native(names, [guestkit.cached_folder(names[0], key, fill) / "module.o", *libraries])
