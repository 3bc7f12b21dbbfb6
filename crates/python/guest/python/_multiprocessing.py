"""The semaphores of `multiprocessing`. Each is a descriptor, which workers inherit."""

import _thread
import os
import time
from multiprocessing.reduction import DupFd

from _sandbox.host import call

RECURSIVE_MUTEX, SEMAPHORE = range(2)
flags: dict[str, int] = {}


class Inherited(int):
    """A descriptor that a spawned worker gets along with its pickle."""

    def __reduce__(self) -> tuple[object, ...]:
        return Inherited, (DupFd(int(self)).detach(),)


class SemLock:
    SEM_VALUE_MAX = 2**31 - 1
    #: Without one, nothing is left for a resource tracker to remove.
    name = None
    handle = None
    _depth = _holder = 0

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        self.kind, self.maxvalue, self.handle = kind, maxvalue, Inherited(call("semaphore", value))

    @classmethod
    def _rebuild(cls, handle: int, kind: int, maxvalue: int, name: None) -> "SemLock":
        self = cls.__new__(cls)
        self.kind, self.maxvalue, self.handle = kind, maxvalue, Inherited(os.dup(handle))
        return self

    def __del__(self, close: object = os.close) -> None:
        if self.handle is not None:
            close(self.handle)

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        if self.kind == RECURSIVE_MUTEX and self._is_mine():
            self._depth += 1
            return True
        patience = timeout if block else 0
        deadline = None if patience is None else time.monotonic() + patience
        # A signal ends the host's wait early.
        while not call(
            "acquire", int(self.handle), None if deadline is None else max(0.0, deadline - time.monotonic())
        ):
            if deadline is not None and time.monotonic() >= deadline:
                return False
        self._depth, self._holder = self._depth + 1, _thread.get_ident()
        return True

    def release(self) -> None:
        if self.kind == RECURSIVE_MUTEX and not self._is_mine():
            raise AssertionError("attempt to release recursive lock not owned by thread")
        # First, since another thread may have the lock by the time that the call returns.
        self._depth -= 1
        if self.kind == RECURSIVE_MUTEX and self._depth:
            return
        if not call("release", int(self.handle), self.maxvalue):
            self._depth += 1
            raise ValueError("semaphore or lock released too many times")

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()

    def _count(self) -> int:
        return self._depth

    def _is_mine(self) -> bool:
        return self._depth > 0 and self._holder == _thread.get_ident()

    def _get_value(self) -> int:
        return call("semaphore_value", int(self.handle))

    def _is_zero(self) -> bool:
        return self._get_value() == 0

    def _after_fork(self) -> None:
        self._depth = 0


def sem_unlink(name: str, /) -> None:
    """No semaphore has a name here."""
