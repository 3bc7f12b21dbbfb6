"""The other ways that `os` has to start and await a program. On Linux most of them are built on `fork`."""

import contextlib
import errno
import os
import posix
import resource
import shutil
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .host import failure
from .processes import environment, spawn
from .system import Path, system_call

NOT_STARTED = 127
for owner in os, posix:
    owner.POSIX_SPAWN_OPEN, owner.POSIX_SPAWN_CLOSE, owner.POSIX_SPAWN_DUP2 = range(3)
os.P_WAIT, os.P_NOWAIT, os.P_NOWAITO = 0, 1, 1


def on_path(file: Path) -> Path:
    if found := shutil.which(os.fsdecode(file)):
        return found
    raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), file)


@system_call
def posix_spawn(
    path: Path,
    argv: Iterable[Path],
    env: Mapping[str, str] | None,
    /,
    *,
    file_actions: Iterable[Sequence[Any]] | None = (),
    setpgroup: int | None = None,
    setsid: bool = False,
) -> int:
    descriptors: dict[int, int] = {}
    with contextlib.ExitStack() as opened:
        for action, fd, *rest in file_actions or ():
            if action == os.POSIX_SPAWN_DUP2:
                descriptors[rest[0]] = descriptors.get(fd, fd)
            elif action == os.POSIX_SPAWN_OPEN or fd <= 2:
                # A child always has the standard three, so one that is closed reads and writes nothing.
                descriptors[fd] = os.open(*rest or (os.devnull, os.O_RDWR))
                opened.callback(os.close, descriptors[fd])
            else:
                descriptors.pop(fd, None)
        variables = None if env is None else environment(env)
        return spawn(path, argv, variables, None, descriptors, None, setsid or setpgroup == 0)


@system_call
def posix_spawnp(path: Path, argv: Iterable[Path], env: Mapping[str, str] | None, /, **options: Any) -> int:
    return posix_spawn(on_path(path), argv, env, **options)


def define_spawn(suffix: str) -> None:
    def function(mode: int, file: Path, *rest: Any) -> int:
        rest, env = (rest[:-1], rest[-1]) if "e" in suffix else (rest, None)
        try:
            pid = (posix_spawnp if "p" in suffix else posix_spawn)(file, rest if "l" in suffix else rest[0], env)
        except OSError:
            if mode == os.P_WAIT:
                return NOT_STARTED
            raise
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) if mode == os.P_WAIT else pid

    function.__name__ = function.__qualname__ = f"spawn{suffix}"
    system_call(function)


for letters in "l", "le", "lp", "lpe", "v", "ve", "vp", "vpe":
    define_spawn(letters)


@system_call
def wait4(pid: int, options: int) -> tuple[int, int, resource.struct_rusage]:
    """What a child has used is not counted."""
    return *os.waitpid(pid, options), resource.getrusage(resource.RUSAGE_CHILDREN)


@system_call
def wait3(options: int) -> tuple[int, int, resource.struct_rusage]:
    return wait4(-1, options)


@system_call
def getsid(pid: int, /) -> int:
    return os.getpgid(pid)


@system_call
def getpgrp() -> int:
    return os.getpgid(0)


@system_call
def setpgid(pid: int, pgrp: int, /) -> None:
    """A program counts as the leader of its own group already, and cannot join another."""
    if (pgrp or pid or os.getpid()) != (pid or os.getpid()):
        raise failure(errno.EPERM)
