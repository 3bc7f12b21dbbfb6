"""Locks, in the one table that `flock` and the host's programs use too, and the non-blocking flag."""

import errno
import io
import os
import struct
import time

from _sandbox.host import call, failure

LOCK_SH, LOCK_EX, LOCK_NB, LOCK_UN = 1, 2, 4, 8
F_DUPFD, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK, F_SETLKW = range(8)
F_RDLCK, F_WRLCK, F_UNLCK = range(3)
FD_CLOEXEC = 1

_KINDS = {LOCK_SH: F_RDLCK, LOCK_EX: F_WRLCK, LOCK_UN: F_UNLCK}
#: `struct flock`.
_RECORD = struct.Struct("hhqqi4x")
#: Nothing announces that another program has let go.
_RETRY_SECONDS = 0.005


def _number(file: int | io.IOBase) -> int:
    if not isinstance(file, int) and not hasattr(file, "fileno"):
        raise TypeError("argument must be an int, or have a fileno() method.")
    if (number := file if isinstance(file, int) else file.fileno()) < 0:
        raise ValueError(f"file descriptor cannot be a negative integer ({number})")
    return number


def _take(waits: bool, *request: object) -> None:
    while not call(*request):
        if not waits:
            raise failure(errno.EAGAIN)
        time.sleep(_RETRY_SECONDS)


def _range(fd: int, whence: int, start: int, length: int) -> tuple[int, int | None]:
    """The first byte, and the one after the last unless the range has no end."""
    if whence != os.SEEK_SET:
        start += os.lseek(fd, 0, os.SEEK_CUR) if whence == os.SEEK_CUR else os.fstat(fd).st_size
    return (start + length, start) if length < 0 else (start, start + length if length else None)


def flock(fd: int | io.IOBase, operation: int, /) -> None:
    _take(not operation & LOCK_NB, "flock", _number(fd), _KINDS.get(operation & ~LOCK_NB))


def lockf(fd: int | io.IOBase, cmd: int, len: int = 0, start: int = 0, whence: int = 0, /) -> None:
    if (kind := _KINDS.get(cmd & ~LOCK_NB)) is None:
        raise ValueError("unrecognized lockf argument")
    _take(not cmd & LOCK_NB, "lock_range", _number(fd), kind, *_range(_number(fd), whence, start, len))


def _record_lock(fd: int, cmd: int, record: bytes) -> bytes:
    kind, whence, start, length, _ = _RECORD.unpack_from(record.ljust(_RECORD.size, b"\0"))
    if cmd != F_GETLK:
        _take(cmd == F_SETLKW, "lock_range", fd, kind, *_range(fd, whence, start, length))
        return record
    if other := call("find_lock", fd, kind, *_range(fd, whence, start, length)):
        kind, start, end = other
        return _RECORD.pack(kind, os.SEEK_SET, start, 0 if end is None else end - start, -1)[: len(record)]
    return _RECORD.pack(F_UNLCK, whence, start, length, 0)[: len(record)]


def fcntl(fd: int | io.IOBase, cmd: int, arg: int | bytes = 0, /) -> int | bytes:
    blocking = os.get_blocking(_number(fd))
    if cmd in (F_GETLK, F_SETLK, F_SETLKW):
        return _record_lock(_number(fd), cmd, bytes(arg))
    if cmd == F_SETFL:
        os.set_blocking(_number(fd), not arg & os.O_NONBLOCK)
    elif cmd not in (F_GETFD, F_SETFD, F_GETFL):
        raise failure(errno.EINVAL)
    return {F_GETFD: FD_CLOEXEC, F_GETFL: 0 if blocking else os.O_NONBLOCK}.get(cmd, 0)


def ioctl(fd: int | io.IOBase, request: int, arg: object = 0, mutate_flag: bool = True, /) -> int:
    raise failure(errno.ENOTTY)
