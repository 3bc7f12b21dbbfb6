"""The parts of `os` and `time` about files, the user and the machine that guest/c leaves out."""

import errno
import os
import posix
import pwd
import time
from typing import NoReturn

from .host import call, failure, provide

type Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]

USER_ID = 1000
#: As `nproc` and `uname` tell it.
PROCESSORS, RELEASE, VERSION, MACHINE = 4, "6.1.0-sunaba", "#1 SMP sunaba", "x86_64"
HALF_YEAR = 183 * 86400
#: Filled in when a command starts.
identity = {"pid": 1, "parent": 0, "niceness": 0}
changed_variables: dict[bytes, bytes | None] = {}
system_call = provide(os, posix)


def constant(name: str, value: object) -> None:
    def function() -> object:
        return value

    function.__name__ = function.__qualname__ = name
    system_call(function)


for getter in "getuid", "geteuid", "getgid", "getegid":
    constant(getter, USER_ID)
constant("getloadavg", (0.0, 0.0, 0.0))
constant("sync", None)


@system_call
def getgroups() -> list[int]:
    return [USER_ID]


@system_call
def getlogin() -> str:
    return pwd.getpwuid(USER_ID).pw_name


@system_call
def getpid() -> int:
    return identity["pid"]


@system_call
def getppid() -> int:
    return identity["parent"]


@system_call
def cpu_count() -> int:
    return PROCESSORS


@system_call
def sched_getaffinity(pid: int) -> set[int]:
    return set(range(cpu_count()))


os.process_cpu_count = cpu_count


@system_call
def uname() -> os.uname_result:
    return os.uname_result(("Linux", "sandbox", RELEASE, VERSION, MACHINE))


@system_call
def umask(mask: int, /) -> int:
    return call("umask", mask & 0o777)


@system_call
def chmod(path: Path | int, mode: int, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> None:
    if isinstance(path, int):
        call("chmod", path, None, mode & 0o7777)
    elif not follow_symlinks and os.path.islink(path):
        raise NotImplementedError("chmod: follow_symlinks unavailable on this platform")
    else:
        call("chmod", dir_fd, os.fsencode(path), mode & 0o7777, filename=os.fspath(path))


@system_call
def fchmod(fd: int, mode: int) -> None:
    chmod(fd, mode)


@system_call
def chown(path: Path | int, uid: int, gid: int, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> None:
    os.stat(path, dir_fd=dir_fd, follow_symlinks=follow_symlinks)
    if not {uid, gid} <= {-1, USER_ID}:
        raise OSError(errno.EPERM, os.strerror(errno.EPERM), path)


@system_call
def lchown(path: Path, uid: int, gid: int) -> None:
    chown(path, uid, gid, follow_symlinks=False)


@system_call
def fchown(fd: int, uid: int, gid: int) -> None:
    chown(fd, uid, gid)


@system_call
def mkfifo(path: Path, mode: int = 0o666, *, dir_fd: int | None = None) -> None:
    call("mkfifo", dir_fd, os.fsencode(path), mode, filename=os.fspath(path))


@system_call
def statvfs(path: Path) -> os.statvfs_result:
    blocks, free = (size // 4096 for size in call("space", os.fsencode(path), filename=os.fspath(path)))
    return os.statvfs_result((4096, 4096, blocks, free, free, blocks, free, free, 0, 255))


@system_call
def pipe() -> tuple[int, int]:
    return tuple(call("pipe"))


@system_call
def putenv(name: str | bytes, value: str | bytes, /) -> None:
    name, value = os.fsencode(name), os.fsencode(value)
    if b"=" in name:
        raise ValueError("illegal environment variable name")
    if b"\0" in name + value:
        raise ValueError("embedded null byte")
    if not name:
        raise failure(errno.EINVAL)
    changed_variables[name] = value


@system_call
def unsetenv(name: str | bytes, /) -> None:
    putenv(name, b"")
    changed_variables[os.fsencode(name)] = None


def inherited_variables() -> dict[bytes, bytes]:
    """What a child gets. `putenv` changes it without changing `os.environ`."""
    return {name: value for name, value in (os.environb._data | changed_variables).items() if value is not None}


@system_call
def sendfile(out_fd: int, in_fd: int, offset: int | None, count: int) -> int:
    start = os.lseek(in_fd, 0, os.SEEK_CUR) if offset is None else offset
    sent = os.write(out_fd, os.pread(in_fd, min(count, 1 << 20), start))
    if offset is None:
        os.lseek(in_fd, start + sent, os.SEEK_SET)
    return sent


@system_call
def nice(increment: int, /) -> int:
    """The value is only remembered: the host shares out the processors."""
    if increment < 0:
        raise failure(errno.EPERM)
    identity["niceness"] = min(identity["niceness"] + increment, 19)
    return identity["niceness"]


@system_call
def get_terminal_size(fd: int = 1, /) -> NoReturn:
    raise failure(errno.ENOTTY)


os.supports_follow_symlinks |= {os.stat, os.utime, chown}
os.supports_dir_fd |= {chmod, chown, mkfifo}
os.supports_fd |= {chmod, chown}


@provide(time)
def tzset() -> None:
    call("set_zone", inherited_variables().get(b"TZ", b""))
    now = time.time()
    january = now - time.gmtime(now).tm_yday * 86400
    winter, summer = sorted(map(time.localtime, (january, january + HALF_YEAR)), key=lambda local: local.tm_gmtoff)
    time.timezone, time.altzone = -winter.tm_gmtoff, -summer.tm_gmtoff
    time.daylight = int(time.timezone != time.altzone)
    time.tzname = winter.tm_zone, summer.tm_zone
