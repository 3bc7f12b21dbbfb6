"""The life of one command: `main.c` calls `start`, then what that returns, then `finish`."""

from . import preload  # isort: skip

import atexit
import builtins
import functools
import gc
import importlib.machinery
import io
import itertools
import linecache
import logging
import marshal
import os
import random
import runpy
import signal
import sys
import textwrap
import threading
import time
import types
import zipfile
from collections.abc import Callable

from _sandbox_native import configure, make_immortal

from . import paths, system
from .host import call
from .options import USAGE, Options, UsageError

type Program = Callable[[], object]

#: What models reach for first. Being told that pip cannot help saves them the attempt.
NATIVE_PACKAGES = {
    "numpy",
    "pandas",
    "scipy",
    "matplotlib",
    "PIL",
    "lxml",
    "sklearn",
    "cv2",
    "torch",
    "psutil",
    "_ctypes",
}

inspect_afterwards = False


def open_streams(options: Options | None) -> None:
    encoding, _, errors = options.variable("PYTHONIOENCODING").partition(":") if options else ("", "", "")
    errors = errors or ("strict" if encoding else "surrogateescape")
    for fd, name in enumerate(("stdin", "stdout", "stderr")):
        direct = bool(fd and options and "u" in options.letters)
        try:
            raw = io.FileIO(fd, "w" if fd else "r", closefd=False)
        except OSError:
            stream = None
        else:
            raw.name = f"<{name}>"
            buffer = raw if direct else io.BufferedWriter(raw) if fd else io.BufferedReader(raw)
            handler = "backslashreplace" if fd == 2 else errors
            stream = io.TextIOWrapper(buffer, encoding or "utf-8", handler, "\n", fd == 2 and not direct, direct)
            stream.mode = "w" if fd else "r"
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


def start() -> Program:
    global inspect_afterwards
    arguments, variables, system.identity["pid"], system.identity["parent"] = call("start")
    os.environb._data.update(variables)
    if os.environb._data.get(b"TZ", b"UTC") != b"UTC":
        time.tzset()
    random.seed()
    logging._startTime = time.time_ns()
    sys.orig_argv = [word.decode(errors="surrogateescape") for word in arguments]
    try:
        options = Options(sys.orig_argv[1:])
    except UsageError as error:
        open_streams(None)
        print(f"{error}\n{USAGE}\nTry `python3 -h' for more information.", file=sys.stderr)
        raise SystemExit(2) from None
    open_streams(options)
    if "h" in options.letters or "?" in options.letters:
        return functools.partial(print, call("help").decode(), end="")
    if "V" in options.letters:
        return functools.partial(print, "Python", sys.version if "VV" in options.letters else sys.version.split()[0])
    options.apply()
    inspect_afterwards = "i" in options.letters
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__builtins__, main.__loader__ = builtins, importlib.machinery.BuiltinImporter
    return load(options, main)


def load(options: Options, main: types.ModuleType) -> Program:
    command, arguments = sys.orig_argv[0], options.arguments
    if options.mode == "m":
        sys.argv = ["-m", *arguments]
        paths.arrange(options, command, os.getcwd())
        if "." in options.text and not hasattr(sys.modules.get(options.text), "__path__"):
            sys.modules.pop(options.text, None)
        return functools.partial(runpy._run_module_as_main, options.text)
    if options.mode == "c":
        sys.argv = ["-c", *arguments]
        paths.arrange(options, command, "")
        source = textwrap.dedent(options.text) if options.text.lstrip("\n")[:1].isspace() else options.text
        code = compile(source, "<string>", "exec")
        linecache._register_code(code, source, "<string>")
    elif not arguments or arguments[0] == "-":
        sys.argv = arguments or [""]
        paths.arrange(options, command, "")
        main.__file__, main.__cached__ = "<stdin>", None
        code = compile(b"" if inspect_afterwards or not sys.stdin else sys.stdin.buffer.read(), "<stdin>", "exec")
    else:
        sys.argv = arguments
        path = os.path.join(os.getcwd(), arguments[0])
        if not path.endswith(".py") and (os.path.isdir(path) or (os.path.isfile(path) and zipfile.is_zipfile(path))):
            paths.arrange(options, command, path)
            return functools.partial(runpy._run_module_as_main, "__main__", False)
        paths.arrange(options, command, os.path.dirname(os.path.realpath(path) if os.path.islink(path) else path))
        main.__file__, main.__cached__ = path, None
        main.__loader__ = importlib.machinery.SourceFileLoader("__main__", path)
        code = read_script(path, skip_line="x" in options.letters)
    return functools.partial(exec, code, vars(main))


def read_script(path: str, skip_line: bool) -> types.CodeType:
    try:
        with open(path, "rb", buffering=0) as file:
            source = file.read()
    except OSError as error:
        print(f"{sys.orig_argv[0]}: can't open file {path!r}: [Errno {error.errno}] {error.strerror}", file=sys.stderr)
        raise SystemExit(2) from None
    if path.endswith(".pyc"):
        return marshal.loads(source[16:])
    return compile(b"\n" + source.partition(b"\n")[2] if skip_line else source, path, "exec")


def report(error: BaseException | None) -> int:
    """Prints what ended the program, and gives the exit status."""
    if error is None:
        return 0
    if isinstance(error, SystemExit):
        if error.code is None or isinstance(error.code, int):
            return (error.code or 0) & 0xFF
        print(error.code, file=sys.stderr)
        return 1
    while error.__traceback__ and error.__traceback__.tb_frame.f_globals is globals():
        error.__traceback__ = error.__traceback__.tb_next
    if isinstance(error, ModuleNotFoundError) and error.name in NATIVE_PACKAGES:
        error.add_note(f"{error.name} needs native code, which cannot run in this sandbox. Use the standard library.")
    try:
        sys.excepthook(type(error), error, error.__traceback__)
    except SystemExit as request:
        return report(request)
    except BaseException as second:
        print("Error in sys.excepthook:", file=sys.stderr)
        sys.__excepthook__(type(second), second, second.__traceback__.tb_next)
    return 128 + signal.SIGINT if isinstance(error, KeyboardInterrupt) else 1


def interact() -> int:
    import code

    class Console(code.InteractiveConsole):
        def raw_input(self, prompt: str = "") -> str:
            self.write(prompt)
            return input()

    try:
        Console(vars(sys.modules["__main__"]), "<stdin>").interact(banner="", exitmsg="")
    except SystemExit as request:
        return report(request)
    return 0


def flush(streams: list[object]) -> BaseException | None:
    failure = None
    for stream in streams:
        try:
            if stream is not None and not getattr(stream, "closed", False):
                stream.flush()
        except Exception as error:
            failure = failure or error
    return failure


def release_objects() -> None:
    """Runs finalizers as the interpreter's own shutdown would, without touching the snapshot's objects."""
    if call("open_files"):
        # In a reference cycle, a file can be finalized before the buffers above it.
        flush(
            [
                item
                for item in gc.get_objects()
                if type(item) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
            ]
        )
    # The program's modules come last, and the search stops short of the snapshot's hundreds.
    for name in list(itertools.takewhile(__name__.__ne__, reversed(sys.modules))):
        if name not in paths.preloaded:
            del sys.modules[name]
    gc.collect()


def finish(error: BaseException | None = None) -> int:
    status = report(error)
    if inspect_afterwards:
        status = interact()
    if error is not None:
        # Its frames would keep the program's objects from being finalized.
        error.__traceback__ = error.__context__ = error.__cause__ = None
    threading._shutdown()
    atexit._run_exitfuncs()
    failure = flush([sys.stdout])
    release_objects()
    flush([sys.stdout, sys.__stdout__, sys.stderr, sys.__stderr__])
    if failure is None:
        return status
    print(f"Exception ignored while flushing sys.stdout:\n{type(failure).__name__}: {failure}", file=sys.__stderr__)
    return 120


def immortalize(pending: list[object]) -> None:
    while pending:
        item = pending.pop()
        if make_immortal(item):
            pending += gc.get_referents(item)
            if type(item) is types.CodeType:
                pending += item.co_consts, item.co_names, item.co_name, item.co_qualname, item.co_filename


def prepare_snapshot() -> None:
    configure("write_bytecode", 1)
    configure("use_environment", 1)
    compile("import a; print(f'{a}')", "<string>", "exec")  # The first compilation builds the syntax tree's types.
    sys.path[:] = [paths.LIBRARY]
    sys.path_importer_cache.clear()
    paths.essential.update(preload.STARTED_WITH)
    del sys.modules["__main__"]
    paths.preloaded.update(sys.modules)
    gc.collect()
    immortalize(gc.get_objects())
    gc.freeze()


#: Keeps the streams of the build from being finalized at every start.
RETIRED = sys.stdin, sys.stdout, sys.stderr
prepare_snapshot()
