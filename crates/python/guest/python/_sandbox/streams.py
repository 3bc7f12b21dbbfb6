"""Standard input, output and error. The snapshot's are made for an empty file and two pipes, the usual case."""

import io
import sys
from collections.abc import Iterable

NAMES = "stdin", "stdout", "stderr"
#: These are never finalized, so what a program leaves in them has to be flushed, even if it has detached them.
SAVED = sys.stdout, sys.stdout.buffer, sys.stderr, sys.stderr.buffer


def reopen(descriptors: Iterable[int], setting: str = "", unbuffered: bool = False) -> None:
    """`setting` is the value of PYTHONIOENCODING."""
    for fd in descriptors:
        encoding, _, errors = setting.partition(":")
        name, direct = NAMES[fd], fd > 0 and unbuffered
        try:
            raw = io.FileIO(fd, "w" if fd else "r", closefd=False)
        except OSError:
            stream = None
        else:
            raw.name = f"<{name}>"
            buffer = raw if direct else io.BufferedWriter(raw) if fd else io.BufferedReader(raw)
            handler = "backslashreplace" if fd == 2 else errors or ("strict" if encoding else "surrogateescape")
            stream = io.TextIOWrapper(buffer, encoding or "utf-8", handler, "\n", fd == 2 and not direct, direct)
            stream.mode = "w" if fd else "r"
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


def flush(streams: Iterable[object]) -> BaseException | None:
    """Gives the first failure."""
    failure = None
    for stream in streams:
        try:
            if stream is not None and not getattr(stream, "closed", False):
                stream.flush()
        except Exception as error:
            failure = failure or error
    return failure


def flush_all() -> None:
    for stream in sys.stdout, sys.__stdout__, sys.stderr, sys.__stderr__:
        if stream is not SAVED[0] and stream is not SAVED[2]:
            flush([stream])
    for text, buffer in SAVED[:2], SAVED[2:]:
        try:
            text.flush()
        except Exception:
            flush([buffer])
