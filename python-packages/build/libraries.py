"""The C libraries under the packages, compiled file by file without their own build systems."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import compiler
import cpython
import toolchain
from sources import Edit
from toolchain import units
from upstream import Debian, debian_source

SOURCES = {
    "freetype": (
        Debian(
            "f/freetype/freetype_2.13.3+dfsg.orig.tar.xz",
            "686ec73cbf6783b245dd068a09ce807b729ac0f8a46dd70f7867923c32fdf4de",
        ),
        Debian(
            "f/freetype/freetype_2.13.3+dfsg-1+deb13u2.debian.tar.xz",
            "846873ce93625cb3d21ce7d7714e95dbb10dbac3f5ef3b3173994a10f751f642",
        ),
    ),
    "libjpeg-turbo": (
        Debian(
            "libj/libjpeg-turbo/libjpeg-turbo_2.1.5.orig.tar.gz",
            "254f3642b04e309fee775123133c6464181addc150499561020312ec61c1bf7c",
        ),
    ),
    "libtiff": (
        Debian("t/tiff/tiff_4.7.0.orig.tar.bz2", "2b8b5c4e79cb2a4651796602e45d6179b7f18bc283feab417b8e881ef7e81862"),
        Debian(
            "t/tiff/tiff_4.7.0-3+deb13u3.debian.tar.xz",
            "c0cbcb717e20a69964bfa7471cbb0137dd39a451434932972bc7fbcdb86345f8",
        ),
    ),
    "libwebp": (
        Debian(
            "libw/libwebp/libwebp_1.5.0.orig.tar.gz", "7d6fab70cf844bf6769077bd5d7a74893f8ffd4dfb42861745750c63c2a5c92c"
        ),
    ),
    "libxml2": (
        Debian(
            "libx/libxml2/libxml2_2.12.7+dfsg+really2.9.14.orig.tar.xz",
            "4fe913dec8b1ab89d13b489b419a8203176ea39e931eaa0d25b17eafb9c279e9",
        ),
        Debian(
            "libx/libxml2/libxml2_2.12.7+dfsg+really2.9.14-2.1+deb13u3.debian.tar.xz",
            "3b6d265f482d6a8fbe3c056d2006fb3b563b4a838f7258b388ac5f0b29206921",
        ),
    ),
    "libxslt": (
        Debian(
            "libx/libxslt/libxslt_1.1.35.orig.tar.xz",
            "8247f33e9a872c6ac859aa45018bc4c4d00b97e2feac9eebc10c93ce1f34dd79",
        ),
        Debian(
            "libx/libxslt/libxslt_1.1.35-1.2+deb13u3.debian.tar.xz",
            "6a51679fd4ccf179d5018cea8c50681248b595c2e3911d9b2f38b07ac79e7deb",
        ),
    ),
    "qhull": (
        Debian("q/qhull/qhull_2020.2.orig.tar.gz", "b5c2d7eb833278881b952c8a52d20179eab87766b00b865000469a45c1838b7e"),
    ),
}
EDITS = {
    # musl reads GBK, Big5 and EUC-KR but cannot write them. libxml2 would then take such a page for Latin-1.
    "libxml2": [
        Edit(
            "encoding.c",
            r"if \(\(icv_in != \(iconv_t\) -1\) && \(icv_out != \(iconv_t\) -1\)\)",
            r"if (icv_in != (iconv_t) -1 && icv_out == (iconv_t) -1) icv_out = NULL; \g<0>",
        )
    ]
}
LICENCES = {
    "freetype": "LICENSE.TXT docs/FTL.TXT",
    "libjpeg-turbo": "LICENSE.md README.ijg",
    "libtiff": "LICENSE.md",
    "libwebp": "COPYING PATENTS",
    "libxml2": "Copyright",
    "libxslt": "Copyright",
    "qhull": "COPYING.txt",
}
TIFF_FEATURES = """
    CCITT_SUPPORT JPEG_SUPPORT LZW_SUPPORT OJPEG_SUPPORT PACKBITS_SUPPORT SUBIFD_SUPPORT ZIP_SUPPORT STRIPCHOP_DEFAULT
    CHECK_JPEG_YCBCR_SUBSAMPLING DEFAULT_EXTRASAMPLE_AS_ALPHA HAVE_ASSERT_H HAVE_FCNTL_H HAVE_FSEEKO HAVE_IEEEFP
    HAVE_STRINGS_H HAVE_SYS_TYPES_H HAVE_UNISTD_H
"""
XML_FEATURES = """
    TREE OUTPUT PUSH READER PATTERN WRITER SAX1 VALID HTML C14N CATALOG XPATH XPTR XINCLUDE ICONV ISO8859X REGEXPS
    SCHEMAS SCHEMATRON ZLIB PROFILER
"""
XML_SYSTEM = """
    CTYPE_H ERRNO_H FCNTL_H FLOAT_H INTTYPES_H LIMITS_H MATH_H STDARG_H STDINT_H STDLIB_H STRING_H SYS_STAT_H SYS_TIME_H
    SYS_TYPES_H TIME_H UNISTD_H CLOCK_GETTIME GETTIMEOFDAY GMTIME_R LOCALTIME_R RAND RAND_R SRAND STAT TIME VA_COPY
"""


class Library(NamedTuple):
    archive: Path
    #: For code that uses it.
    options: Sequence[str]


def source(name: str) -> Path:
    return debian_source(name, *SOURCES[name], edits=EDITS.get(name, ()))


def headers(folder: Path, templates: Mapping[str, str], values: Mapping[str, object], **more: str) -> str:
    """The option for headers that are filled in as configure or cmake would. What `values` does not name is off."""

    def fill(template: str) -> str:
        text = re.sub(r"@(\w+)@", lambda found: str(values.get(found[1], 0)), (folder / template).read_text())
        return re.sub(
            r"#cmakedefine (\w+).*", lambda found: found[0].replace("cmake", "", 1) * (found[1] in values), text
        )

    files = {name: fill(template) for name, template in templates.items()}
    files |= {f"{name}.h": text for name, text in more.items()}
    return f"-I{toolchain.folder_of('configured headers', {name: text.encode() for name, text in files.items()})}"


def build(name: str, patterns: str, public: Sequence[str], private: Sequence[str] = (), without: str = "") -> Library:
    options = ["-O2", *compiler.EXCEPTIONS, *public, *private]
    return Library(compiler.library(name, units(source(name), patterns, options, without)), public)


def zlib_options() -> list[str]:
    """The interpreter has the library."""
    return [f"-I{cpython.zlib_source()}"]


def gzip() -> Path:
    """The part of zlib that the interpreter leaves out."""
    return compiler.library("gzip", units(cpython.zlib_source(), "gz*.c", ["-Os", "-DHAVE_UNISTD_H"]))


def freetype() -> Library:
    base = "base bbox bdf bitmap cid debug fstype gasp glyph init mm stroke synth system type1 winfnt"
    modules = """
        autofit/autofit bdf/bdf cff/cff cid/type1cid gzip/ftgzip lzw/ftlzw pcf/pcf pfr/pfr psaux/psaux pshinter/pshinter
        psnames/psnames raster/raster sdf/sdf sfnt/sfnt smooth/smooth svg/svg truetype/truetype type1/type1
        type42/type42 winfonts/winfnt
    """
    names = [*(f"base/ft{name}" for name in base.split()), *modules.split()]
    private = ["-Os", "-DFT2_BUILD_LIBRARY", "-DFT_CONFIG_OPTION_SYSTEM_ZLIB", *zlib_options()]
    return build("freetype", " ".join(f"src/{name}.c" for name in names), [f"-I{source('freetype')}/include"], private)


def jpeg() -> Library:
    folder = source("libjpeg-turbo")
    values = {"JPEG_LIB_VERSION": 62, "VERSION": "2.1.5", "LIBJPEG_TURBO_VERSION_NUMBER": 2001005, "SIZE_T": 8}
    values |= {"BITS_IN_JSAMPLE": 8, "INLINE": "inline", "THREAD_LOCAL": "", "CMAKE_PROJECT_NAME": "libjpeg-turbo"}
    values |= dict.fromkeys(["C_ARITH_CODING_SUPPORTED", "D_ARITH_CODING_SUPPORTED", "MEM_SRCDST_SUPPORTED"], 1)
    configured = headers(
        folder, {f"{name}.h": f"{name}.h.in" for name in ("jconfig", "jconfigint", "jversion")}, values
    )
    without = "j*ext.c j*565.c j*-tj.c jcstest.c jpegtran.c jstdhuff.c"
    return build("libjpeg-turbo", "j*.c", [configured, f"-I{folder}"], without=without)


def tiff() -> Library:
    folder, names = source("libtiff") / "libtiff", ("tif_config", "tiffconf", "tiffvers")
    values = {f"TIFF_{sign}INT{bits}_T": f"{sign.lower()}int{bits}_t" for sign in ("", "U") for bits in (8, 16, 32, 64)}
    values |= {"TIFF_SSIZE_T": "int64_t", "SIZEOF_SIZE_T": 8, "STRIP_SIZE_DEFAULT": 8192, "TIFF_MAX_DIR_COUNT": 1 << 20}
    values |= {"LIBTIFF_VERSION": "4.7.0", "LIBTIFF_MAJOR_VERSION": 4, "LIBTIFF_MINOR_VERSION": 7}
    values |= {"LIBTIFF_RELEASE_DATE": 20240911, **dict.fromkeys(TIFF_FEATURES.split(), 1)}
    public = [headers(folder, {f"{name}.h": f"{name}.h.cmake.in" for name in names}, values), f"-I{folder}"]
    return build("libtiff", "libtiff/tif_*.c", public, ["-Os", *jpeg().options, *zlib_options()], "libtiff/tif_win32.c")


def webp() -> Library:
    patterns = " ".join(f"src/{name}/*.c" for name in ("dec", "demux", "dsp", "enc", "mux", "utils"))
    without = " ".join(f"src/*/*_{processor}*.c" for processor in ("mips", "msa", "neon", "sse"))
    return build("libwebp", f"{patterns} sharpyuv/*.c", [f"-I{source('libwebp')}/src"], ["-Os", "-I."], without)


def qhull() -> Library:
    return build("qhull", "src/libqhull_r/*.c", [f"-I{source('qhull')}/src"], ["-Os"])


def xml() -> tuple[Library, Library]:
    """libxml2, and libxslt with its extensions."""
    xml, xslt = source("libxml2"), source("libxslt")
    features = {f"WITH_{name}": 1 for name in XML_FEATURES.split()}
    config = "".join(f"#define HAVE_{name} 1\n" for name in XML_SYSTEM.split())
    config += "#define ICONV_CONST\n"
    values = {**features, "VERSION": "2.9.14", "LIBXML_VERSION_NUMBER": 20914, "LIBXML_VERSION_EXTRA": ""}
    configured = headers(xml, {"libxml/xmlversion.h": "include/libxml/xmlversion.h.in"}, values)
    public, private = [configured, f"-I{xml}/include"], ["-Os", headers(xml, {}, {}, config=config), *zlib_options()]
    without = "run*.c test*.c trio*.c xmlcatalog.c xmllint.c"
    base = build("libxml2", "*.c", public, private, without)
    values = {**features, "VERSION": "1.1.35", "LIBXSLT_VERSION_NUMBER": 10135, "LIBXSLT_VERSION_EXTRA": ""}
    values |= {"LIBEXSLT_VERSION": "0.8.20", "LIBEXSLT_VERSION_NUMBER": 820, "LIBEXSLT_VERSION_EXTRA": ""}
    templates = {name: f"{name}.in" for name in ("libxslt/xsltconfig.h", "libexslt/exsltconfig.h")}
    configured = headers(xslt, templates, values)
    public = [*public, configured, f"{configured}/libxslt", f"{configured}/libexslt", f"-I{xslt}"]
    return base, build("libxslt", "libxslt/*.c libexslt/*.c", public, private)
