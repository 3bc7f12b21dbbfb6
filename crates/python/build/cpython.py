"""CPython from its source: the interpreter and its C modules as one archive, and the standard library."""

from __future__ import annotations

import functools
import re
from pathlib import Path

import guestkit
import sources
import toolchain
from sources import Edit
from toolchain import Unit, units

#: The only place that names the version; src/lib.rs reads this file too.
RELEASE = Path(__file__).with_name("version.txt").read_text().strip()
SHA256 = "93e583f243454e6e9e4588ca2c2662206ad961659863277afcdb96801647d640"
VERSION = RELEASE.rpartition(".")[0]
LIBRARY = f"/usr/lib/python{VERSION}"
ZLIB = ("libz-sys", "1.1.33", "fee3f59f4321dab0c78d828942e7aa09d0bd8ad6e78a501977e6bf3d02938045")

STACK_IS_LOW = "({ extern char *stack_limit; (char *)__builtin_frame_address(0) < stack_limit; })"
EDITS = [
    # CPython only counts its C calls. A thread's stack is smaller here than on Linux, and has no guard page.
    Edit(
        "Include/internal/pycore_ceval.h",
        r"(return tstate->c_recursion_remaining-- < 0);",
        rf"\1 || {STACK_IS_LOW};",
    ),
    Edit("Python/ceval.c", r"(if \(tstate->c_recursion_remaining <= 0)\)", rf"\1 || {STACK_IS_LOW})"),
    Edit("Parser/parser.c", r"(p->level\+\+ == MAXSTACK)", rf"\1 || {STACK_IS_LOW}"),
    # A thread that is asked to drop the GIL would wait for another to take it, but that one may not want it.
    Edit(
        "Python/ceval_gil.c",
        r"COND_WAIT\(gil->switch_cond, gil->switch_mutex\);",
        "MUTEX_UNLOCK(gil->switch_mutex); sched_yield(); return;",
    ),
    # Freezing takes a working interpreter, so frozen.c compiles these modules from the library instead.
    Edit(
        "Python/import.c",
        r"PyMarshal_ReadObjectFromString\(info->data, info->size\)",
        "({ PyObject *compile_frozen(const char *); compile_frozen(info->data); })",
    ),
    # `_imp.find_frozen` would hand out the same data.
    Edit("Python/import.c", r"if \(withdata\) \{", "if (0) {"),
    # It is called as a function with a result, which traps.
    Edit(
        "Modules/_operator.c",
        r"(?s)static void(\nmethodcaller_clear\(.*?\n)\}",
        r"static int\1    return 0;\n}",
    ),
    # The host's listings have no inode numbers, so an entry looks its own up when asked.
    Edit(
        "Modules/posixmodule.c",
        r"return PyLong_FromUnsignedLongLong\(self->d_ino\);",
        "PyObject *about = DirEntry_get_lstat(Py_TYPE(self), self), *inode; if (!about) return NULL; "
        'inode = PyObject_GetAttrString(about, "st_ino"); Py_DECREF(about); return inode;',
    ),
]

CORE = "Objects/*.c Parser/*.c Parser/*/*.c Python/*.c"
NOT_CORE = """
    Python/bytecodes.c Python/dup2.c Python/dynload_*.c Python/emscripten_*.c Python/frozen.c Python/frozenmain.c
    Python/optimizer_bytecodes.c
"""
#: Each built-in module, and its files in Modules/. Most scripts spend their time in the first group.
FAST_MODULES = {
    "_abc": "_abc.c",
    "_bisect": "_bisectmodule.c",
    "_blake2": "_blake2/*.c",
    "_collections": "_collectionsmodule.c",
    "_csv": "_csv.c",
    "_datetime": "_datetimemodule.c",
    "_functools": "_functoolsmodule.c",
    "_heapq": "_heapqmodule.c",
    "_io": "_io/*.c",
    "_json": "_json.c",
    "_md5": "md5module.c _hacl/Hacl_Hash_MD5.c",
    "_operator": "_operator.c",
    "_pickle": "_pickle.c",
    "_random": "_randommodule.c",
    "_sha1": "sha1module.c _hacl/Hacl_Hash_SHA1.c",
    "_sha2": "sha2module.c _hacl/Hacl_Hash_SHA2.c",
    "_sha3": "sha3module.c _hacl/Hacl_Hash_SHA3.c",
    "_sre": "_sre/sre.c",
    "_struct": "_struct.c",
    "binascii": "binascii.c",
    "itertools": "itertoolsmodule.c",
    "math": "mathmodule.c",
}
SMALL_MODULES = {
    "_asyncio": "_asynciomodule.c",
    "_codecs": "_codecsmodule.c",
    **{f"_codecs_{name}": f"cjkcodecs/_codecs_{name}.c" for name in ("cn", "hk", "iso2022", "jp", "kr", "tw")},
    "_contextvars": "_contextvarsmodule.c",
    "_ctypes": "_ctypes/_ctypes.c _ctypes/call*.c _ctypes/cfield.c _ctypes/stgdict.c",
    "_decimal": "_decimal/_decimal.c _decimal/libmpdec/*.c",
    "_elementtree": "_elementtree.c",
    "_locale": "_localemodule.c",
    "_lsprof": "_lsprof.c rotatingtree.c",
    "_multibytecodec": "cjkcodecs/multibytecodec.c",
    "_opcode": "_opcode.c",
    "_queue": "_queuemodule.c",
    "_signal": "signalmodule.c",
    "_socket": "socketmodule.c",
    "_sqlite3": "_sqlite/*.c",
    "_stat": "_stat.c",
    "_statistics": "_statisticsmodule.c",
    "_suggestions": "_suggestions.c",
    "_symtable": "symtablemodule.c",
    "_sysconfig": "_sysconfig.c",
    "_thread": "_threadmodule.c",
    "_tracemalloc": "_tracemalloc.c",
    "_typing": "_typingmodule.c",
    "_weakref": "_weakref.c",
    "_zoneinfo": "_zoneinfo.c",
    "array": "arraymodule.c",
    "atexit": "atexitmodule.c",
    "cmath": "cmathmodule.c",
    "errno": "errnomodule.c",
    "faulthandler": "faulthandler.c",
    "gc": "gcmodule.c getbuildinfo.c",
    "mmap": "mmapmodule.c",
    "posix": "posixmodule.c",
    "pyexpat": "pyexpat.c expat/xmlparse.c expat/xmlrole.c expat/xmltok.c",
    "resource": "resource.c",
    "select": "selectmodule.c",
    "time": "timemodule.c",
    "unicodedata": "unicodedata.c",
    "zlib": "zlibmodule.c",
}
NOT_MODULES = "Modules/_decimal/libmpdec/bench*.c Modules/_decimal/libmpdec/mpsignal.c"
MACROS = [
    *('PLATFORM="linux"', 'ABIFLAGS=""', f'VERSION="{VERSION}"', 'VPATH=""', 'PLATLIBDIR="lib"'),
    # A fixed date, so that every build gives the same objects.
    *('DATE="Jun 11 2025"', 'TIME="00:00:00"', 'COMPILER="[Clang]"'),
    *("CONFIG_64", "ANSI"),  # libmpdec
    *("HAVE_GETRANDOM_SYSCALL", "HAVE_LINUX_RANDOM_H"),
]
LEFT_OUT = re.compile(
    r"test/|idlelib/|tkinter/|turtle|ensurepip/|pydoc_data/topics|ctypes/macholib/|site-packages/|__phello|__hello"
)


def source() -> Path:
    def fill(folder: Path) -> None:
        urls = sources.debian_urls(f"p/python{VERSION}/python{VERSION}_{RELEASE}.orig.tar.xz")
        urls.append(f"https://www.python.org/ftp/python/{RELEASE}/Python-{RELEASE}.tar.xz")
        wanted = r"(Include|Lib(?!/test/)|Modules|Objects|Parser|Python)/|LICENSE|Doc/license"
        sources.unpack(guestkit.download(urls, SHA256), folder, wanted)
        sources.apply(folder, EDITS)

    return guestkit.cached_folder("cpython source", guestkit.digest(SHA256, EDITS), fill)


def zlib_source() -> Path:
    def fill(folder: Path) -> None:
        sources.unpack(guestkit.downloads.crate_archive(ZLIB), folder, "src/zlib/")

    return guestkit.cached_folder("zlib source", guestkit.digest(ZLIB), fill) / "src/zlib"


@functools.cache
def headers() -> Path:
    """A folder of their own, so that an edit elsewhere in the source does not build the packages again."""
    files = {**guestkit.read_tree(source() / "Include", "*.h"), **guestkit.read_tree(toolchain.GUEST / "include", "*")}
    return toolchain.folder_of("cpython headers", files)


def include_options() -> list[str]:
    """For code that uses the interpreter's internals."""
    return [f"-I{headers()}", f"-I{headers() / 'internal'}"]


def files(sqlite: Path) -> list[Unit]:
    """`sqlite` is the folder of sqlite3.h."""
    folder = source()
    common = ["-std=c11", "-fwrapv", *include_options(), *(f"-D{macro}" for macro in MACROS)]
    found = units(folder, CORE, ["-O2", "-DPy_BUILD_CORE", *common], NOT_CORE)
    common += ["-DPy_BUILD_CORE_BUILTIN", f"-I{zlib_source()}", f"-I{sqlite}"]
    common += ["-IModules/_hacl/include", "-IModules/_decimal/libmpdec", "-IModules/expat"]
    for level, modules in ("-O2", FAST_MODULES), ("-Os", SMALL_MODULES):
        patterns = " ".join(f"Modules/{name}" for names in modules.values() for name in names.split())
        found += units(folder, patterns, [level, *common], NOT_MODULES)
    return found + units(zlib_source(), "*.c", ["-O2"], "gz*.c")


def module_names() -> list[str]:
    return [*FAST_MODULES, *SMALL_MODULES]


def standard_library() -> dict[str, bytes]:
    found = guestkit.read_tree(source() / "Lib", "*")
    return {path: data for path, data in found.items() if not LEFT_OUT.match(path)}
