"""Starts the workers of `multiprocessing` and of process pools, each as an interpreter of its own.

A copy of the memory cannot return from the call that made it, since WebAssembly's own stack is not in that memory. So
there is no `os.fork`. But a worker never returns: its copy is entered afresh, at `forked`.
"""

import atexit
import concurrent.futures.process  # noqa: F401
import functools
import multiprocessing.context
import multiprocessing.managers
import multiprocessing.pool
import multiprocessing.spawn
import multiprocessing.synchronize
import os
import posix
import sys
from _thread import get_ident
from collections.abc import Callable, Iterable
from multiprocessing import popen_fork, popen_spawn_posix, resource_tracker, util
from multiprocessing.process import BaseProcess
from typing import Any, NoReturn

import _sandbox_native

from . import shared, system
from .host import call, provide
from .processes import spawn

SAVED_EXECUTABLE = multiprocessing.spawn.get_executable()
#: What the copy is to run, for each thread that is making one.
tasks: dict[int, Callable[[], NoReturn]] = {}


def fork_into(task: Callable[[], NoReturn]) -> int:
    tasks[get_ident()] = task
    try:
        return _sandbox_native.fork()
    finally:
        del tasks[get_ident()]


def forked() -> Callable[[], NoReturn]:
    """The entry of a copy, which gives what to run."""
    system.identity["pid"], system.identity["parent"] = call("identity")
    return tasks.pop(get_ident())


def work(process: BaseProcess, sentinel: int, parents_ends: Iterable[int]) -> NoReturn:
    status = 1
    try:
        atexit._clear()
        atexit.register(util._exit_function)
        util.close_fds(*parents_ends)
        status = process._bootstrap(parent_sentinel=sentinel)
    finally:
        atexit._run_exitfuncs()
        os._exit(status & 0xFF)


@provide(popen_fork.Popen)
def _launch(self: popen_fork.Popen, process: BaseProcess) -> None:
    # Each side learns of the other's end when its pipe closes.
    (self.sentinel, held_by_child), (childs_sentinel, held_by_parent) = os.pipe(), os.pipe()
    ours = self.sentinel, held_by_parent
    try:
        self.pid = fork_into(functools.partial(work, process, childs_sentinel, ours))
    except BaseException:
        util.close_fds(*ours)
        raise
    finally:
        util.close_fds(held_by_child, childs_sentinel)
    self.finalizer = util.Finalize(self, util.close_fds, ours)


def start_afresh(process: BaseProcess) -> popen_fork.Popen:
    """For "spawn" and "forkserver", whose workers differ only in how fast they start."""
    # These were noted when the snapshot was made.
    multiprocessing.process.ORIGINAL_DIR = os.getcwd()
    sys.modules["__mp_main__"] = sys.modules["__main__"]
    if multiprocessing.spawn.get_executable() == SAVED_EXECUTABLE:
        multiprocessing.spawn.set_executable(sys.executable)
    # Nothing here has a name that would outlive its process, so no process need watch for that.
    tracker = resource_tracker._resource_tracker
    if tracker._fd is None:
        tracker._fd = os.open(os.devnull, os.O_WRONLY)
    return popen_spawn_posix.Popen(process)


@provide(util)
def spawnv_passfds(path: bytes, args: Iterable[str], passfds: Iterable[int]) -> int:
    return spawn(path, args, descriptors={int(fd): int(fd) for fd in passfds})


@provide(multiprocessing.synchronize.Barrier)
def __init__(self: Any, parties: int, action: object = None, timeout: float | None = None, *, ctx: Any) -> None:  # noqa: N807
    """Its two counters would be in a mapped file."""
    self.__setstate__((parties, action, timeout, ctx.Condition(), shared.RawArray("i", 2)))


@provide(multiprocessing.synchronize.Barrier)
def __setstate__(self: Any, state: tuple[Any, ...]) -> None:  # noqa: N807
    self._parties, self._action, self._timeout, self._cond, self._wrapper = state
    self._array = self._wrapper


def withdraw_fork() -> None:
    """Runs once the library is imported, since only modules that find `os.fork` prepare for a fork."""
    del os.fork, posix.fork
    os.__all__.remove("fork")

    def explain(name: str) -> NoReturn:
        advice = ": in this sandbox, start processes with multiprocessing or subprocess" if "fork" in name else ""
        raise AttributeError(f"module 'os' has no attribute {name!r}{advice}", name=name, obj=os)

    os.__getattr__ = explain


contexts = multiprocessing.context
contexts.SpawnProcess._Popen = contexts.ForkServerProcess._Popen = staticmethod(start_afresh)
contexts.ForkServerContext._check_available = contexts.BaseContext._check_available
sys.modules["multiprocessing.sharedctypes"] = multiprocessing.sharedctypes = shared
