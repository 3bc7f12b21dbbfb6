"""Interpreters share no memory here, but `multiprocessing` insists on importing this."""

import errno
from typing import NoReturn

from _sandbox.host import failure


def shm_open(path: str, flags: int, mode: int = 0o777) -> NoReturn:
    raise failure(errno.ENOSYS, "shared memory is not available in this sandbox: use Array, a Manager or a file")


def shm_unlink(path: str, /) -> NoReturn:
    raise failure(errno.ENOENT)
