"""Starting, awaiting and signalling the sandbox's commands."""

import _signal
import errno
import math
import os
import posix
from collections.abc import Iterable, Mapping, Sequence
from typing import NoReturn

from .host import call, failure, provide
from .system import Path, inherited_variables, system_call

os.WNOHANG, os.WUNTRACED = posix.WNOHANG, posix.WUNTRACED = 1, 2
_signal.ITIMER_REAL = 0


def environment(variables: Mapping[str, str] | Mapping[bytes, bytes]) -> list[bytes]:
    pairs = [(os.fsencode(name), os.fsencode(variables[name])) for name in variables.keys()]  # noqa: SIM118
    if any(not name or b"=" in name[1:] for name, _ in pairs):
        raise ValueError("illegal environment variable name")
    return [b"=".join(pair) for pair in pairs]


def checked_arguments(function: str, argv: Sequence[Path], name: str = "argv") -> Sequence[Path]:
    if not isinstance(argv, tuple | list):
        raise TypeError(f"{function} {name} must be a tuple or list")
    if not argv:
        raise ValueError(f"{function} {name} must not be empty")
    if not os.fspath(argv[0]):
        raise ValueError(f"{function} {name} first element cannot be empty")
    return argv


def spawn(
    program: Path,
    arguments: Iterable[Path],
    variables: list[bytes] | None = None,
    directory: bytes | None = None,
    descriptors: Mapping[int, int] | None = None,
    umask: int | None = None,
    leads_group: bool = False,
) -> int:
    """`descriptors` maps the child's numbers to ours; 0, 1 and 2 are inherited unless it says otherwise."""
    words = [os.fsencode(word) for word in arguments]
    if any(b"\0" in word for word in words + (variables or [])):
        raise ValueError("embedded null byte")
    if variables is None:
        variables = environment(inherited_variables())
    pairs = [list(pair) for pair in {0: 0, 1: 1, 2: 2, **(descriptors or {})}.items()]
    file = os.path.join(b".", os.fsencode(program))
    return call("spawn", file, words, variables, directory, pairs, umask, leads_group, filename=program)


@system_call
def waitpid(pid: int, options: int, /) -> tuple[int, int]:
    return tuple(call("wait", pid, options & os.WNOHANG))


@system_call
def wait() -> tuple[int, int]:
    return waitpid(-1, 0)


@system_call
def waitstatus_to_exitcode(status: int) -> int:
    return -(status & 0x7F) if status & 0x7F else status >> 8


for name, function in {
    "WIFEXITED": lambda status: status & 0x7F == 0,
    "WEXITSTATUS": lambda status: status >> 8 & 0xFF,
    "WIFSIGNALED": lambda status: status & 0x7F != 0,
    "WTERMSIG": lambda status: status & 0x7F,
    "WIFSTOPPED": lambda status: False,
    "WSTOPSIG": lambda status: status >> 8 & 0xFF,
}.items():
    function.__name__ = function.__qualname__ = name
    system_call(function)


@system_call
def system(command: Path) -> int:
    return waitpid(spawn("/bin/sh", ["sh", "-c", command]), 0)[1]


@system_call
def execve(path: Path, argv: Sequence[Path], env: Mapping[str, str]) -> NoReturn:
    checked_arguments("execve:", argv)
    if not hasattr(env, "__getitem__"):
        raise TypeError("execve: environment must be a mapping object")
    status = waitstatus_to_exitcode(waitpid(spawn(path, argv, environment(env)), 0)[1])
    os._exit(status if status >= 0 else 128 - status)


@system_call
def execv(path: Path, argv: Sequence[Path], /) -> NoReturn:
    execve(path, checked_arguments("execv()", argv, "arg 2"), inherited_variables())


@system_call
def kill(pid: int, signal: int, /) -> None:
    if pid == os.getpid() and signal:
        raise_signal(signal)
    else:
        call("kill", pid, int(signal))


@system_call
def killpg(pgid: int, signal: int, /) -> None:
    call("kill", -pgid, int(signal))


@system_call
def getpgid(pid: int) -> int:
    return pid or os.getpid()


@system_call
def abort() -> NoReturn:
    os._exit(128 + _signal.SIGABRT)


def setsid() -> None:
    """Does nothing when called; as a `preexec_fn`, it makes the child the leader of a group."""


os.setsid = os.setpgrp = setsid
call_handler, set_handler = _signal.raise_signal, _signal.signal


@provide(_signal)
def raise_signal(signalnum: int, /) -> None:
    handler = _signal.getsignal(signalnum)
    if callable(handler):
        call_handler(signalnum)
    elif handler != _signal.SIG_IGN:
        call("kill", os.getpid(), int(signalnum))


@provide(_signal)
def signal(signalnum: int, handler: object, /) -> object:
    previous = set_handler(signalnum, handler)
    call("on_signal", int(signalnum), None if handler == _signal.SIG_DFL else int(callable(handler)))
    return previous


@provide(_signal)
def valid_signals() -> set[int]:
    return set(range(1, _signal.NSIG))


@provide(_signal)
def siginterrupt(signalnum: int, flag: bool, /) -> None:
    """Waits always notice signals here."""


@provide(_signal)
def setitimer(which: int, seconds: float, interval: float = 0.0, /) -> tuple[float, float]:
    if which != _signal.ITIMER_REAL or interval:
        raise failure(errno.ENOTSUP, "only a one-shot ITIMER_REAL is available in this sandbox")
    return call("alarm", float(seconds)), 0.0


@provide(_signal)
def alarm(seconds: int, /) -> int:
    return math.ceil(call("alarm", float(seconds)))
