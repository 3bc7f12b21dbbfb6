"""Builds the runtime of sunaba-python-packages: CPython with the packages' native code linked in.

code.cwasm       the interpreter as machine code for the target
memory.bin       its memory after start-up
imported.bin     the same with the big packages imported
imported.txt     the words in a program that call for that
library.bin      the packages and the fonts
fingerprint.txt  which sunaba it belongs to
LICENSE.txt      every licence
module.wasm      what code.cwasm is made from; it does not ship

Only code.cwasm depends on the platform. SUNABA_PACKAGES_FROM names a folder of these files to take the rest from.
"""

from __future__ import annotations

import os
from pathlib import Path

import compiler
import contents
import cpython
import extensions
import guestkit
import interpreter
import library
from guestkit import Files
from machine import Machine

ROOT = Path(__file__).resolve().parents[2]
IMPORTS = """
    numpy numpy.fft numpy.polynomial numpy.random pandas pandas.io.formats.style pandas.plotting._matplotlib
    matplotlib.pyplot matplotlib.backends.backend_agg matplotlib.backends.backend_pdf matplotlib.backends.backend_svg
    seaborn PIL.ImageDraw PIL.ImageEnhance PIL.ImageFilter PIL.ImageFont PIL.ImageOps lxml.etree lxml.html
    openpyxl xlsxwriter docx pptx pptx.chart.data pypdf reportlab.pdfbase.ttfonts reportlab.platypus sympy networkx
"""
#: These import some of those, or run programs that do.
OTHER_WORDS = "mpl_toolkits pylab qrcode qr pdftotext pytest"


def link() -> bytes:
    parts = extensions.build()
    modules = {name: compiler.init_function(name) for part in parts for name in part.modules}
    files = dict.fromkeys([*(path for part in parts for path in part.files), compiler.runtime()])
    return interpreter.link(modules, list(files), compiler.zig())


def build(target: str) -> Files:
    module = link()
    code, memory = guestkit.prepare(module, target)
    folders = {"site-packages": contents.packages(), "fonts": contents.fonts()}
    visible, stored = library.placed(cpython.LIBRARY, library.files(code, memory)), {}
    for name, files in folders.items():
        visible |= library.placed(contents.MOUNTS[name], files)
        stored |= library.placed(name, files)

    def snapshot(imports: str) -> bytes:
        return Machine(code, memory, {**visible, "/imports": imports.encode()}, "_sandbox.main").snapshot()

    words = {name.partition(".")[0] for name in IMPORTS.split()} | set(OTHER_WORDS.split())
    return {
        "code.cwasm": code,
        "memory.bin": snapshot(""),
        "imported.bin": snapshot(IMPORTS),
        "imported.txt": "\n".join(sorted(words)).encode(),
        "library.bin": guestkit.cached(
            "packages", guestkit.digest(*stored, *stored.values()), lambda: library.pack(stored)
        ),
        "fingerprint.txt": library.fingerprint(),
        "LICENSE.txt": library.licences() + contents.licences(folders["site-packages"]),
        "module.wasm": module,
    }


def retarget(folder: Path, target: str) -> Files:
    files = guestkit.read_tree(folder, "*")
    return {**files, "code.cwasm": guestkit.prepare(files["module.wasm"], target)[0]}


if __name__ == "__main__":
    if built := os.environ.get("SUNABA_PACKAGES_FROM"):
        guestkit.main(lambda target: retarget(Path(built), target), [Path(built)])
    else:
        parts = "python-packages", "crates/python", "crates/sqlite"
        guestkit.main(build, [ROOT / part / name for part in parts for name in ("build", "guest")])
