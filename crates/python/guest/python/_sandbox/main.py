"""The life of one command: `main.c` calls `start`, then what that returns, then `finish`."""

from . import preload  # isort: skip

import _thread
import atexit
import builtins
import functools
import gc
import importlib.machinery
import io
import linecache
import logging
import marshal
import multiprocessing.util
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

from _sandbox_native import configure, make_immortal, reseed

from . import bytecode, missing, paths, streams, system
from .host import call
from .options import USAGE, Options, UsageError
from .parallel import forked  # noqa: F401 (an entry point of main.c)

type Program = Callable[[], object]

inspect_afterwards = False
#: What sunaba-python-packages has to do before each program.
start_hooks: list[Callable[[], None]] = []


def start() -> Program:
    return prepare(*call("start"))


def prepare(arguments: list[bytes], variables: list[list[bytes]], pid: int, parent: int, unlike: list[int]) -> Program:
    """`unlike` are the standard descriptors that the snapshot's streams do not fit."""
    global inspect_afterwards
    system.identity["pid"], system.identity["parent"] = pid, parent
    environment = os.environb._data
    environment.update(variables)
    if environment.get(b"TZ", b"UTC") != b"UTC":
        time.tzset()
    reseed(random._inst)
    logging._startTime = time.time_ns()
    sys.orig_argv = [word.decode("utf-8", "surrogateescape") for word in arguments]
    try:
        options = Options(sys.orig_argv[1:])
    except UsageError as error:
        streams.reopen(unlike)
        print(f"{error}\n{USAGE}\nTry `python3 -h' for more information.", file=sys.stderr)
        raise SystemExit(2) from None
    if options.is_plain:
        streams.reopen(unlike)
    else:
        streams.reopen(range(3), options.variable("PYTHONIOENCODING"), unbuffered="u" in options.letters)
        if "h" in options.letters or "?" in options.letters:
            return functools.partial(print, call("help").decode(), end="")
        if "V" in options.letters:
            version = sys.version if "VV" in options.letters else sys.version.split()[0]
            return functools.partial(print, "Python", version)
        options.apply()
        inspect_afterwards = "i" in options.letters
    for hook in start_hooks:
        hook()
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
        # Later versions of Python accept an indented program, and scripts rely on it.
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
            paths.arrange(options, command, path, holds_main=True)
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
    if isinstance(error, ModuleNotFoundError) and (advice := missing.advice(error.name)):
        error.add_note(advice)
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


def run_exit_handlers() -> None:
    """Runs the program's, and those of the snapshot's modules if it gave them something to do."""
    is_threaded = _thread._count() > 0
    if is_threaded or atexit._ncallbacks() or threading._threading_atexits != THREAD_EXIT_HANDLERS:
        threading._shutdown()
        atexit._run_exitfuncs()
    if is_threaded or multiprocessing.util._finalizer_registry:
        atexit.register(multiprocessing.util._exit_function)
        atexit._run_exitfuncs()
    if logging._handlerList != LOG_HANDLERS:
        atexit.register(logging.shutdown)
        atexit._run_exitfuncs()


def release_objects() -> None:
    """Runs finalizers as the interpreter's own shutdown would, without touching the snapshot's objects."""
    if call("open_files"):
        # In a reference cycle, a file can be finalized before the buffers above it.
        kinds = io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom
        streams.flush([item for item in gc.get_objects() if type(item) in kinds])
    # The program's modules come last, and the search stops short of the snapshot's hundreds.
    added = []
    for name in reversed(sys.modules):
        if name == __name__:
            break
        if name not in paths.preloaded:
            added.append(name)
    for name in added:
        del sys.modules[name]
    gc.collect()


def finish(error: BaseException | None = None) -> int:
    status = report(error)
    if inspect_afterwards:
        status = interact()
    if error is not None:
        # Its frames would keep the program's objects from being finalized.
        error.__traceback__ = error.__context__ = error.__cause__ = None
    run_exit_handlers()
    failure = streams.flush([sys.stdout])
    release_objects()
    streams.flush_all()
    if failure is None:
        return status
    print(f"Exception ignored on flushing sys.stdout:\n{type(failure).__name__}: {failure}", file=sys.__stderr__)
    return 120


def immortalize(pending: list[object]) -> None:
    while pending:
        item = pending.pop()
        if make_immortal(item):
            pending += gc.get_referents(item)
            if type(item) is types.CodeType:
                pending += item.co_consts, item.co_names, item.co_name, item.co_qualname, item.co_filename


def rehearse() -> None:
    """Runs a command and undoes it. The interpreter specializes the common code and fills its caches."""
    prepare([b"python3", b"-c", b"import sys; print(end=f'{sys.argv[1:]}'[:0])"], [], 1, 0, [])()
    finish()
    sys.path[:] = [paths.LIBRARY]
    linecache._interactive_cache.clear()


def preload_packages() -> None:
    sys.path += paths.bundled
    from _packages import snapshot

    if snapshot.prepare():
        start_hooks.append(snapshot.start)
        added = {name.partition(".")[0] for name in sys.modules.keys() - paths.preloaded}
        paths.preloaded_packages.update(added - sys.stdlib_module_names)
    sys.path[:] = [paths.LIBRARY]
    paths.preloaded.update(sys.modules)
    # `release_objects` looks no further back than this module.
    sys.modules[__name__] = sys.modules.pop(__name__)


def prepare_snapshot() -> None:
    configure("site_import", 1)
    configure("use_environment", 1)
    sys.path[:] = [paths.LIBRARY]
    paths.essential.update(preload.STARTED_WITH)
    del sys.modules["__main__"]
    paths.preloaded.update(sys.modules)
    if atexit._ncallbacks() != 2:
        raise RuntimeError("run_exit_handlers knows only the handlers of logging and multiprocessing")
    atexit._clear()
    for _ in range(REHEARSALS):
        rehearse()
    if paths.bundled:
        preload_packages()
    configure("write_bytecode", 1)
    bytecode.install()
    sys.path_importer_cache.clear()
    gc.collect()
    immortalize(gc.get_objects())
    gc.freeze()


REHEARSALS = 20
THREAD_EXIT_HANDLERS = threading._threading_atexits.copy()
LOG_HANDLERS = logging._handlerList.copy()
prepare_snapshot()
