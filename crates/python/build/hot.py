"""The files of CPython in which programs spend their time, tuned for WebAssembly.

A call costs about three times what it does natively: the callee checks its stack and the epoch, and a call through a
pointer also checks the table and the type. So these files are optimised together, and their short paths are inlined.
Nothing here changes a header, which the packages are compiled against.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

import cpython
import guestkit
import sources
import toolchain
from sources import Edit
from toolchain import Unit

OBJECTS = """
    abstract boolobject call cellobject classobject descrobject dictobject enumobject floatobject funcobject genobject
    listobject longobject methodobject object obmalloc rangeobject setobject sliceobject tupleobject typeobject
    unicodeobject
"""
FILES = [
    *(f"Objects/{name}.c" for name in OBJECTS.split()),
    *(f"Python/{name}.c" for name in ("bltinmodule", "ceval", "errors", "frame", "gc", "pystate")),
    *(f"Modules/{name}.c" for name in ("_json", "_sre/sre")),
]
ALWAYS_INLINE = """
    PyObject_Malloc PyObject_Free PyMem_Malloc PyMem_Free _Py_NewReference _PyLong_FromMedium _PyLong_FromSTwoDigits
    _PyFrame_PushUnchecked _PyFrame_ClearExceptCode _PyFrame_ClearLocals _PyThreadState_PopFrame clear_thread_frame
    PyObject_IS_GC PyObject_GC_UnTrack _PyObject_GC_Link gc_alloc _PyDict_Next PyObject_Hash setitem_take2_lock_held
"""
#: Each has a call through a pointer in it, which is long, or belongs to a rare path of a busy function.
NEVER_INLINE = "_Py_Dealloc take_ownership clear_gen_frame _PyLong_FromLarge"

#: The instructions that usually follow one. No chain of them may lead back to where it began.
SUCCESSORS = {
    r"COMPARE_OP\w*|TO_BOOL\w*|CONTAINS_OP\w*|IS_OP": "POP_JUMP_IF_FALSE POP_JUMP_IF_TRUE",
    r"FOR_ITER(?:_LIST|_RANGE|_TUPLE)?|BINARY_OP(?:_(?:ADD|SUBTRACT|MULTIPLY)_(?:INT|FLOAT))?": "STORE_FAST",
    r"JUMP_BACKWARD": "FOR_ITER_RANGE FOR_ITER_LIST",
    r"CALL_PY_EXACT_ARGS|CALL_PY_GENERAL|CALL_BOUND_METHOD_EXACT_ARGS": "RESUME_CHECK",
}


def _expect(instructions: str, successors: str) -> Edit:
    tests = "".join(f"EXPECT({name}) " for name in successors.split())
    pattern = rf"(?s)(TARGET\((?:{instructions})\) \{{(?:(?!TARGET\().)*?\n {{12}})(?=DISPATCH\(\);\n {{8}}\}})"
    return Edit("Python/generated_cases.c.h", pattern, rf"\1{tests}")


def _begin(file: str, function: str, code: str) -> Edit:
    return Edit(file, rf"(?m)^({function}\([^;{{]*\n\{{)", rf"\1 {code}")


EDITS = [
    Edit("Objects/obmalloc.c", r"(#define _PyObject \(.*)", r'\1\n#include "hot/memory.h"'),
    Edit("Objects/obmalloc.c", r"(_PyMem|_PyObject)\.malloc\(\1\.ctx, ", r"allocate(&\1, "),
    Edit("Objects/obmalloc.c", r"(_PyMem|_PyObject)\.free\(\1\.ctx, ", r"deallocate(&\1, "),
    Edit(
        "Python/ceval.c", r'(#include "ceval_macros.h")', r'\1\n#include "hot/arithmetic.h"\n#include "hot/dispatch.h"'
    ),
    Edit("Python/ceval.c", r"(uint8_t opcode; )", r"uint64_t instruction; \1"),
    Edit("Python/ceval.c", r"(dispatch_opcode:)", r"\1 DECODE()"),
    *(_expect(*entry) for entry in SUCCESSORS.items()),
    Edit("Python/generated_cases.c.h", r"_PyEval_BinaryOps\[oparg\]\(", "binary_operation(oparg, "),
    Edit("Python/generated_cases.c.h", r"= (_PyLong_(?:Add|Subtract|Multiply)\()", r"= quick\1"),
    Edit("Python/generated_cases.c.h", r"next = PyLong_FromLong\(", "next = new_int("),
    # Only tracemalloc can trace references here, and it ignores their end.
    Edit("*/*.c", r"_PyReftracerTrack\(op, PyRefTracer_DESTROY\);", ""),
    Edit("Python/ceval.c", r"\(\*dealloc\)\(op\);", "_Py_Dealloc(op);"),
    Edit("Objects/object.c", r'(#include "pycore_object.h".*)', r'\1\n#include "hot/numbers.h"'),
    _begin(
        "Objects/object.c",
        "_Py_Dealloc",
        "if (PyLong_CheckExact(op)) return PyObject_Free(op);"
        "if (PyFloat_CheckExact(op)) return _PyFloat_ExactDealloc(op);"
        "if (PyUnicode_CheckExact(op)) return _PyUnicode_ExactDealloc(op);",
    ),
    _begin("Objects/object.c", "PyObject_Hash", "if (is_short_int(v)) return short_hash(v);"),
    _begin(
        "Objects/object.c",
        "PyObject_RichCompareBool",
        "if (v && w && is_short_int(v) && is_short_int(w)) return compare_shorts(v, w, op);",
    ),
    # Most types are freed by one of two functions.
    Edit(
        "Objects/*.c",
        r"Py_TYPE\((\w+)\)->tp_free\((?:\(PyObject \*\))?\1\);",
        r"{ freefunc release = Py_TYPE(\1)->tp_free; if (release == PyObject_Free) PyObject_Free(\1);"
        r" else if (release == PyObject_GC_Del) PyObject_GC_Del(\1); else release(\1); }",
    ),
]


def split(files: Sequence[Unit]) -> tuple[list[Unit], list[Unit]]:
    """Those that are hot, and the rest."""
    return [unit for unit in files if unit.source in FILES], [unit for unit in files if unit.source not in FILES]


def source() -> Path:
    """Only the hot files, with the edits. All else that they include is found in CPython's own folder."""
    ours = guestkit.read_tree(toolchain.GUEST, "hot/*.h")
    ours["hot/slabs.h"] = guestkit.HEADERS["slabs.h"]

    def fill(folder: Path) -> None:
        originals = {name: (cpython.source() / name).read_bytes() for name in [*FILES, "Python/generated_cases.c.h"]}
        toolchain.write_tree(folder, {**originals, **ours})
        sources.apply(folder, EDITS)

    return guestkit.cached_folder("cpython hot source", guestkit.digest(cpython.source(), FILES, EDITS, ours), fill)


def _tuned(unit: Unit, folder: Path) -> Unit:
    text = (folder / unit.source).read_text(encoding="utf-8")
    options = [*unit.options, toolchain.BITCODE, "-I.", f"-I{(unit.folder / unit.source).parent}"]
    for attribute, names in ("alwaysinline", ALWAYS_INLINE), ("noinline", NEVER_INLINE):
        present = [name for name in names.split() if re.search(rf"\b{name}\(", text)]
        options += [f"-mllvm=-force-attribute={name}:{attribute}" for name in present]
    # Each loop has its own check of the epoch, and those here seldom turn more than a few times.
    return Unit(folder, unit.source, [*options, "-fno-unroll-loops"])


def build(files: Sequence[Unit]) -> Path:
    """One object for all `files`."""
    folder = source()
    tuned = [_tuned(unit, folder) for unit in files]
    options = ["-mwasm64", "--relocatable", "--lto-O2"]

    def fill(output: Path) -> None:
        linker = [toolchain.zig_folder() / "zig", "wasm-ld"]
        toolchain.run_with_file(linker, [*options, *toolchain.compile_all(tuned), "-o", output / "hot.o"])

    key = guestkit.digest(tuned, options, toolchain.system_options(toolchain.zig_folder()))
    return guestkit.cached_folder("cpython hot", key, fill) / "hot.o"
