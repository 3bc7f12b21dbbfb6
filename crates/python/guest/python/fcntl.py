"""Whole-file locks, which other Python commands respect, and the non-blocking flag."""

import errno
import io
import os
import time

from _sandbox.host import call, failure

LOCK_SH, LOCK_EX, LOCK_NB, LOCK_UN = 1, 2, 4, 8
F_GETFD, F_SETFD, F_GETFL, F_SETFL = 1, 2, 3, 4
FD_CLOEXEC = 1


def _number(file: int | io.IOBase) -> int:
    return file if isinstance(file, int) else file.fileno()


def flock(fd: int | io.IOBase, operation: int, /) -> None:
    while not call("flock", _number(fd), operation & (LOCK_SH | LOCK_EX)):
        if operation & LOCK_NB:
            raise failure(errno.EAGAIN)
        time.sleep(0.002)


def lockf(fd: int | io.IOBase, cmd: int, len: int = 0, start: int = 0, whence: int = 0, /) -> None:
    if len or start or whence:
        raise failure(errno.ENOTSUP, "only whole files can be locked in this sandbox")
    flock(fd, cmd)


def fcntl(fd: int | io.IOBase, cmd: int, arg: int = 0, /) -> int:
    blocking = os.get_blocking(_number(fd))
    if cmd == F_SETFL:
        os.set_blocking(_number(fd), not arg & os.O_NONBLOCK)
    elif cmd not in (F_GETFD, F_SETFD, F_GETFL):
        raise failure(errno.EINVAL)
    return {F_GETFD: FD_CLOEXEC, F_GETFL: 0 if blocking else os.O_NONBLOCK}.get(cmd, 0)


def ioctl(fd: int | io.IOBase, request: int, arg: object = 0, mutate_flag: bool = True, /) -> int:
    raise failure(errno.ENOTTY)
