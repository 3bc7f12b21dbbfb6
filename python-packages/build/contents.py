"""The files that the sandbox sees: the packages with their bytecode, the fonts, and the licences of all."""

from __future__ import annotations

import json
import pickle
import re
import struct
import subprocess
from pathlib import Path

import compiler
import guestkit
import libraries
import upstream
from guestkit import Files, read_tree
from upstream import Debian

HERE = Path(__file__).resolve().parent
#: Where the host mounts each folder of the library.
MOUNTS = {"site-packages": "/usr/lib/python3/site-packages", "fonts": "/usr/share/fonts"}
LEFT_OUT = re.compile(
    r"bin/|share/|[^/]+\.libs/|.*/(tests|benchmarks)/|numpy/f2py/src/|matplotlib/backends/web_backend/"
    r"|.*\.(so|a|c|cpp|h|pxd|pxi|pyx|pyi|exe|pth)$"
)
NOTO = Debian(
    "f/fonts-noto-cjk/fonts-noto-cjk_20220127+repack1-1_all.deb",
    "4a2515eb6db3978b897fef9709ed0d2b1f4c6c4df4d83d6c4ef65f71f1b1f502",
)
MICRO_HEI = Debian(
    "f/fonts-wqy-microhei/fonts-wqy-microhei_0.2.0-beta-3.1_all.deb",
    "239163df984eea5c9da3b551aee374936222cdbd67f1a1be3cdcf3d76143ad66",
)
FONTS = {NOTO: "opentype/noto/NotoSansCJK-Regular.ttc", MICRO_HEI: "truetype/wqy/wqy-microhei.ttc"}
DEJAVU = "Sans Sans-Bold Sans-Oblique SansMono SansMono-Bold Serif Serif-Bold"

#: The function in guest/_packages that a module calls when it has been imported.
ADAPTERS = {
    "matplotlib/backend_bases.py": "for_matplotlib.adapt_figures",
    "PIL/ImageFont.py": "for_pillow.adapt_fonts",
    "PIL/ImageShow.py": "for_pillow.adapt_viewers",
    "reportlab/pdfbase/pdfmetrics.py": "for_reportlab.adapt_metrics",
    "reportlab/pdfbase/ttfonts.py": "for_reportlab.adapt_files",
    "reportlab/pdfgen/textobject.py": "for_reportlab.adapt_text",
}
ADAPT = "__import__('_packages.{0}').{0}.{1}(__import__('sys').modules[__name__])\n"
#: A file, a text in it, and what takes its place.
EDITS = [
    # The list of fonts is made at build time, so nothing is searched, and nothing is written to the home folder.
    (
        "matplotlib/font_manager.py",
        "fontManager = _load_fontmanager()\n",
        ADAPT.format("for_matplotlib", "adapt_fonts") + "fontManager = json_load(cbook._get_data_path('fonts.json'))\n",
    ),
    ("matplotlib/__init__.py", "    configdir = configdir.resolve()\n", "    return str(configdir)\n"),
    ("matplotlib/mpl-data/matplotlibrc", "##backend: Agg", "backend: Agg"),
    # Text with a formula in it has no fallback fonts of its own.
    (
        "matplotlib/_mathtext.py",
        '                _log.warning("Font %r does not have a glyph for %a [U+%x], "\n',
        "                asian = get_font(__import__('_packages.fonts').fonts.NOTO)\n"
        "                if asian.get_char_index(uniindex):\n"
        "                    return asian, uniindex, False\n"
        '                _log.warning("Font %r does not have a glyph for %a [U+%x], "\n',
    ),
]


def native(script: str, value: object) -> object:
    """Runs a script of this folder in the native Python, from a pickle to a pickle."""
    command = [upstream.python(), "-B", "-P", HERE / script, upstream.wheels()]
    return pickle.loads(subprocess.run(command, input=pickle.dumps(value), stdout=subprocess.PIPE, check=True).stdout)


def with_bytecode(step: str, files: Files) -> Files:
    wanted = {path: data for path, data in files.items() if path.endswith(".py")}
    if not wanted:
        return files
    key = guestkit.digest((HERE / "native_compile.py").read_bytes(), *wanted, *wanted.values())
    return {
        **files,
        **guestkit.cached(step, key, lambda: native("native_compile.py", (MOUNTS["site-packages"], wanted))),
    }


def simplified_first(collection: bytes) -> bytes:
    """Programs take a collection's first face, which was Japanese. That one takes the place of the last."""
    (count,) = struct.unpack_from(">I", collection, 8)
    faces = list(struct.unpack_from(f">{count}I", collection, 12))
    faces[0], faces[-1] = faces[2], faces[0]
    return collection[:12] + struct.pack(f">{count}I", *faces) + collection[12 + 4 * count :]


def font_package(package: Debian) -> list[bytes]:
    """The font and its licence."""
    paths = [f"usr/share/fonts/{FONTS[package]}", f"usr/share/doc/{package.path.split('/')[1]}/copyright"]
    return guestkit.cached("font", package.sha256, lambda: list(upstream.debian_files(package, paths).values()))


def fonts() -> Files:
    files = {path: font_package(package)[0] for package, path in FONTS.items()}
    files[FONTS[NOTO]] = simplified_first(files[FONTS[NOTO]])
    folder = upstream.wheels() / "matplotlib/mpl-data/fonts/ttf"
    names = [f"DejaVu{name}.ttf" for name in DEJAVU.split()]
    return files | {f"truetype/dejavu/{name}": (folder / name).read_bytes() for name in names}


def font_list() -> bytes:
    key = guestkit.digest((HERE / "native_fonts.py").read_bytes(), upstream.wheels())
    listing = json.loads(guestkit.cached("font list", key, lambda: native("native_fonts.py", None)))
    for package, name in (NOTO, "Noto Sans CJK SC"), (MICRO_HEI, "WenQuanYi Micro Hei"):
        entry = {"style": "normal", "variant": "normal", "weight": 400, "stretch": "normal", "size": "scalable"}
        listing["ttflist"].append(
            {**entry, "fname": f"{MOUNTS['fonts']}/{FONTS[package]}", "name": name, "__class__": "FontEntry"}
        )
    return json.dumps(listing).encode()


def packages() -> Files:
    files = {path: data for path, data in read_tree(upstream.wheels(), "*").items() if not LEFT_OUT.match(path)}
    for path, old, new in EDITS:
        if old.encode() not in files[path]:
            raise RuntimeError(f"{path} no longer has {old!r}")
        files[path] = files[path].replace(old.encode(), new.encode())
    for path, adapter in ADAPTERS.items():
        files[path] += b"\n" + ADAPT.format(*adapter.split(".")).encode()
    files["matplotlib/mpl-data/fonts.json"] = font_list()
    # Each top folder by itself, so that an edit to one does not compile all again.
    groups: dict[str, Files] = {}
    for path, data in (files | read_tree(HERE.parent / "guest", "*.py")).items():
        groups.setdefault(path.partition("/")[0], {})[path] = data
    return {path: data for group in groups.values() for path, data in with_bytecode("package bytecode", group).items()}


def licences(site_packages: Files) -> bytes:
    is_licence = re.compile(r"(?i).*(licen[cs]e|copying|copyright|notice)(?!.*\.py[ci]?$)")
    texts = {path: data for path, data in site_packages.items() if is_licence.match(path)}
    for name, paths in libraries.LICENCES.items():
        texts |= {f"{name}/{path}": (libraries.source(name) / path).read_bytes() for path in paths.split()}
    texts |= {package.path.split("/")[1]: font_package(package)[1] for package in FONTS}
    texts["libc++, libc++abi and libunwind"] = (compiler.zig() / "lib/libcxx/LICENSE.TXT").read_bytes()
    for name in "pybind11", "cppy", "cython":
        texts |= {f"{name}/{path.name}": path.read_bytes() for path in upstream.tools().glob(f"{name}-*/licenses/*")}
    return b"".join(b"\n\n======== %b ========\n\n%b" % (name.encode(), text) for name, text in sorted(texts.items()))
