"""The build steps that all WebAssembly guests share.

A guest's `build/build.py` compiles C to a module, has `prepare` turn that into machine code, runs its start-up on a
`Machine`, and hands the files to `main`. Every download is checked against a pinned hash, and every step is cached
under the hash of its inputs.
"""

from .cache import CACHE, Files, cached, cached_folder, digest, read_tree
from .compiler import FAST, HEADERS, compile_c, link
from .downloads import UnavailableError, crate_file, download, install
from .entry import main
from .machine import Machine, precompile, prepare
from .module import PAGE

__all__ = [
    "CACHE",
    "FAST",
    "HEADERS",
    "PAGE",
    "Files",
    "Machine",
    "UnavailableError",
    "cached",
    "cached_folder",
    "compile_c",
    "crate_file",
    "digest",
    "download",
    "install",
    "link",
    "main",
    "precompile",
    "prepare",
    "read_tree",
]
