"""The native modules of the packages."""

from __future__ import annotations

import compiler
import libraries
import meson_builds
import upstream
from compiler import Native, extension
from meson_builds import with_parameter
from sources import Edit
from toolchain import PER_THREAD, units

AGG = "bezier_arc curves image_filters trans_affine vcgen_contour vcgen_dash vcgen_stroke vpgen_segmentator"
KIWISOLVER_METHODS = """
    Constraint_(?:expression|op|strength|violated) Expression_(?:terms|constant|value)
    Solver_(?:updateVariables|reset|dumps?) strength_(?:weak|medium|strong|required)
    Term_(?:variable|coefficient|value) Variable_(?:name|context|value)
"""
KIWISOLVER_EDITS = [
    with_parameter("py/src/*.cpp", "|".join(KIWISOLVER_METHODS.split())),
    Edit("py/src/*.cpp", r"(?s)void(\s+\w+_clear\(.*?\n)\}", r"int\1return 0; }"),
]


def c_options(*more: str) -> list[str]:
    return ["-Os", *compiler.EXCEPTIONS, *compiler.python_options(), *more]


def cxx_options(*more: str) -> list[str]:
    headers = [f"-I{upstream.tools()}/{name}/include" for name in ("pybind11", "cppy")]
    # pybind11 relies on `thread_local` to imply `static`.
    per_thread = ["-Uthread_local", f"-Dthread_local=static {PER_THREAD}"]
    return ["-Os", "-std=c++17", *compiler.python_options(), *compiler.cxx_options(), *per_thread, *headers, *more]


def pillow() -> list[Native]:
    source = upstream.release("pillow", [with_parameter("src/_imaging.c", r"ExportArrow\w+PyCapsule")])
    jpeg, tiff, freetype, webp = libraries.jpeg(), libraries.tiff(), libraries.freetype(), libraries.webp()
    options = c_options(
        "-O2",
        "-DHAVE_PROTOTYPES",
        "-DHAVE_LIBZ",
        "-DHAVE_LIBJPEG",
        "-DHAVE_LIBTIFF",
        f'-DPILLOW_VERSION="{upstream.version("pillow")}"',
    )
    options += [*libraries.zlib_options(), *jpeg.options, *tiff.options, *freetype.options, *webp.options]
    files = "_imaging.c _imagingft.c _imagingm*.c ??code.c display.c map.c outline.c path.c libImaging/*.c"
    modules = "PIL._imaging PIL._imagingft PIL._imagingmath PIL._imagingmorph"
    return [
        extension(modules, units(source / "src", files, options), [jpeg.archive, tiff.archive, freetype.archive]),
        extension("PIL._webp", units(source / "src", "_webp.c libImaging/Mode.c", options), [webp.archive]),
    ]


def matplotlib() -> list[Native]:
    freetype, qhull = libraries.freetype(), libraries.qhull()
    options = cxx_options("-O2", "-Iextern/agg24-svn/include", *freetype.options, *qhull.options)
    options += ['-DFREETYPE_BUILD_TYPE="system"', "-DMPL_DEVNULL=/dev/null"]
    names = " ".join(["src/*.cpp src/tri/*.cpp", *(f"extern/agg24-svn/src/agg_{name}.cpp" for name in AGG.split())])
    files = units(upstream.release("matplotlib"), names, options, "src/_tkagg.cpp")
    own = "_c_internal_utils _image _path _qhull _tri backends._backend_agg ft2font"
    contours = units(
        upstream.release("contourpy"), "src/*.cpp", cxx_options(f"-DCONTOURPY_VERSION={upstream.version('contourpy')}")
    )
    solver = upstream.release("kiwisolver", KIWISOLVER_EDITS)
    return [
        extension(" ".join(f"matplotlib.{name}" for name in own.split()), files, [freetype.archive, qhull.archive]),
        extension("contourpy._contourpy", contours),
        extension("kiwisolver._cext", units(solver, "py/src/*.cpp", cxx_options("-I."))),
    ]


def lxml() -> list[Native]:
    xml, xslt = libraries.xml()
    source = upstream.release("lxml") / "src"
    options = c_options("-I.", "-Ilxml/includes", "-DCYTHON_CLINE_IN_TRACEBACK=0", *xslt.options)
    return [
        extension(
            f"lxml.{name}", units(source, f"lxml/{name}.c", options), [xslt.archive, xml.archive, libraries.gzip()]
        )
        for name in ("etree", "objectify")
    ]


def build() -> list[Native]:
    return [meson_builds.numpy(), meson_builds.pandas(), *matplotlib(), *pillow(), *lxml()]
