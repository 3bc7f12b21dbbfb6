"""numpy and pandas generate most of their C, so their own build system runs, with our compiler."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import compiler
import guestkit
import interpreter
import toolchain
import upstream
from compiler import Native
from sources import Edit

HERE = Path(__file__).resolve().parent
CROSS_FILE = """
[binaries]
c = [{wrapper}, 'c']
cpp = [{wrapper}, 'c++']
ar = ['{zig}/zig', 'ar']
cython = ['{python}', '-m', 'cython']
python = '{python}'
[host_machine]
system = 'linux'
cpu_family = 'wasm64'
cpu = 'wasm64'
endian = 'little'
[properties]
needs_exe_wrapper = true
skip_sanity_check = true
longdouble_format = 'IEEE_QUAD_LE'
"""


def with_parameter(files: str, functions: str) -> Edit:
    """A call through a pointer of another type traps, so functions that leave out their last parameter get it."""
    return Edit(files, rf"(?m)^((?:{functions})\(.*)\)", r"\1, void *)")


NUMPY_EDITS = [
    with_parameter(
        "numpy/_core/src/multiarray/*.*",
        "gentype___copy__|array_descr_set|_get_castingimpl|boundarraymethod__supports_unaligned"
        "|array_converter_get_scalar_input|array_converter_get_has_pyscalars",
    )
]
NUMPY_OPTIONS = [
    *("blas=none", "lapack=none", "optimization=2"),
    *(f"disable-{name}=true" for name in ("optimization", "highway", "threading")),
]


def build(name: str, source: Path, meson: Sequence[str | Path], options: Sequence[str], more: Sequence[str]) -> Native:
    """`more` are options for the compiler."""
    python, tools = upstream.python(), upstream.tools()
    common = [*compiler.python_options(), *more]
    settings = {"zig": compiler.zig(), "c": common, "c++": common + compiler.cxx_options()}
    key = guestkit.digest(source, options, settings, toolchain.system_options(compiler.zig()))

    def fill(output: Path) -> None:
        # Generated code names its folder, so only in the same one are the objects found in the cache again.
        work = guestkit.cached_folder(f"{name} work", guestkit.digest(source, options, HERE, tools), lambda _: None)
        # ninja does not see the headers that the compiler adds.
        for stale in work.rglob("*.o"):
            stale.unlink()
        environment = {
            **os.environ,
            "PATH": os.pathsep.join([str(tools / "bin"), str(python.parent), os.environ["PATH"]]),
            "PYTHONPATH": os.pathsep.join(map(str, [tools, upstream.wheels()])),
            "PYTHONPYCACHEPREFIX": str(guestkit.CACHE / "bytecode of tools"),
            "SUNABA_MESON": json.dumps({**settings, "libraries": interpreter.system()}, default=str),
        }
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        path = os.pathsep.join(str(Path(module.__file__).parents[up]) for module, up in ((toolchain, 0), (guestkit, 1)))
        wrapper = ", ".join(f"'{word}'" for word in ("env", f"PYTHONPATH={path}", sys.executable, HERE / "meson_cc.py"))
        (work / "cross.ini").write_text(CROSS_FILE.format(wrapper=wrapper, zig=compiler.zig(), python=python))
        folder = work / "build"
        if not (folder / "build.ninja").exists():
            defines = [f"-D{option}" for option in ("buildtype=plain", "b_ndebug=true", *options)]
            setup = ["setup", folder, source, "--cross-file", work / "cross.ini", "--wrap-mode=nodownload", *defines]
            run([python, *meson, *setup], environment)
        installed = json.loads((folder / "meson-info/intro-installed.json").read_text())
        modules = {
            re.search(r"site-packages/([^.]+)", place)[1].replace("/", "."): Path(built)
            for built, place in installed.items()
            if built.endswith(".so") and not re.search(r"_tests\.|/_simd\.", built)
        }
        targets = [path.relative_to(folder) for path in modules.values()]
        run([tools / "bin/ninja", "-C", folder, f"-j{os.cpu_count()}", "-k0", *targets], environment)
        for module, built in modules.items():
            (output / f"{module}.o").write_bytes(compiler.hide_symbols(built.read_bytes(), [module]))

    objects = sorted(guestkit.cached_folder(name, key, fill).glob("*.o"))
    return Native([path.stem for path in objects], objects)


def run(command: Sequence[str | Path], environment: dict[str, str]) -> None:
    """Shows the output only after a failure."""
    with tempfile.TemporaryFile("w+") as log:
        if subprocess.run(command, env=environment, stdout=log, stderr=log).returncode:
            log.seek(0)
            sys.exit(log.read())


def numpy() -> Native:
    source = upstream.release("numpy", NUMPY_EDITS)
    return build("numpy", source, [source / "vendored-meson/meson/meson.py"], NUMPY_OPTIONS, ["-msimd128"])


def pandas() -> Native:
    return build("pandas", upstream.release("pandas"), ["-m", "mesonbuild.mesonmain"], ["optimization=s"], [])
