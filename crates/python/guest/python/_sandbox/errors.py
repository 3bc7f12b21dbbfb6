"""Renumbers the `errno` module and OSError's subclasses as on Linux; `errors.c` does the same for raised errors."""

import errno
import gc

from _sandbox_native import linux_errno

subclasses = next(
    table for table in gc.get_referrers(FileNotFoundError) if type(table) is dict and errno.ENOENT in table
)
for table in subclasses, errno.errorcode:
    renumbered = {linux_errno(number): value for number, value in table.items()}
    table.clear()
    table.update(renumbered)
vars(errno).update({name: linux_errno(number) for name, number in vars(errno).items() if name.startswith("E")})
errno.EOPNOTSUPP, errno.EWOULDBLOCK, errno.ENODATA = errno.ENOTSUP, errno.EAGAIN, 61
