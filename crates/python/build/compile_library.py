"""Runs inside the interpreter at build time, and hands the host the bytecode of the files that `wanted` lists."""

import importlib.util
import marshal
from pathlib import Path

import _sandbox_native

UNCHECKED_HASH = (1).to_bytes(4, "little")
LIBRARY = Path(__file__).parent

for name in (LIBRARY / "wanted").read_text().splitlines():
    if name.endswith(".py"):
        source = (LIBRARY / name).read_bytes()
        header = importlib.util.MAGIC_NUMBER + UNCHECKED_HASH + importlib.util.source_hash(source)
        code = marshal.dumps(compile(source, str(LIBRARY / name), "exec", dont_inherit=True))
        _sandbox_native.call(importlib.util.cache_from_source(name).encode() + b"\0" + header + code)
