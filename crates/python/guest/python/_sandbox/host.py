"""Calls to the host, which `src/calls.rs` answers."""

import errno
import marshal
import os
from collections.abc import Callable
from typing import Any

import _sandbox_native

#: The last version without back references, which keeps the host's reader small.
MARSHAL_VERSION = 2


def call(operation: str, *arguments: object, filename: object = None) -> Any:
    """Arguments and results are None, numbers, bytes and lists. The host reports a failure as a tuple."""
    request = marshal.dumps([operation, *arguments], MARSHAL_VERSION)
    while type(reply := marshal.loads(_sandbox_native.call(request))) is tuple:
        number, message = reply
        if number != errno.EINTR:
            raise OSError(number, message.decode(errors="replace"), *([] if filename is None else [filename]))
    return reply


def failure(number: int, message: str | None = None) -> OSError:
    return OSError(number, message or os.strerror(number))


def provide[F: Callable[..., Any]](*owners: object) -> Callable[[F], F]:
    """Makes the decorated function an attribute of modules or classes, under its own name."""

    def install(function: F) -> F:
        for owner in owners:
            setattr(owner, function.__name__, function)
            if owner is os and function.__name__ not in os.__all__:
                os.__all__.append(function.__name__)
        return function

    return install
