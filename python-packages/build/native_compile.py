"""Runs in the native Python: takes a folder's name and its source files, and gives their bytecode."""

import importlib.util
import marshal
import pickle
import sys
import warnings

UNCHECKED_HASH = (1).to_bytes(4, "little")

warnings.simplefilter("ignore")
folder, sources = pickle.load(sys.stdin.buffer)
compiled = {}
for name, source in sources.items():
    header = importlib.util.MAGIC_NUMBER + UNCHECKED_HASH + importlib.util.source_hash(source)
    code = compile(source, f"{folder}/{name}", "exec", dont_inherit=True)
    compiled[importlib.util.cache_from_source(name)] = header + marshal.dumps(code)
pickle.dump(compiled, sys.stdout.buffer)
