"""Where no `__pycache__` can be written, the host keeps what an import compiles, for this sandbox's later commands."""

import _imp
import marshal
import os
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from .host import call

GET_CODE = SourceFileLoader.get_code.__code__
compile_source = SourceFileLoader.source_to_code


def source_to_code(self: SourceFileLoader, data: Any, path: Any, *, _optimize: int = -1) -> CodeType:
    # Others who call this, such as py_compile, want the compiler's warnings each time.
    is_import = sys._getframe().f_back.f_code is GET_CODE and type(data) is bytes
    if not is_import or os.access(os.path.dirname(path) or ".", os.W_OK):
        return compile_source(self, data, path, _optimize=_optimize)
    key = b"%d %b %b" % (sys.flags.optimize, _imp.source_hash(len(data), data), os.fsencode(path))
    if kept := call("find_bytecode", key):
        return marshal.loads(kept)
    code = compile_source(self, data, path)
    call("keep_bytecode", key, marshal.dumps(code))
    return code


def install() -> None:
    # Tracebacks and warnings leave out the frames of importlib, which they know by this name.
    source_to_code.__code__ = source_to_code.__code__.replace(co_filename=GET_CODE.co_filename)
    SourceFileLoader.source_to_code = source_to_code
