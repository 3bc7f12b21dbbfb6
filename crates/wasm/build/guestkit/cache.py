"""The results of build steps, kept for all checkouts of this user."""

from __future__ import annotations

import contextlib
import hashlib
import os
import pickle
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
Files = dict[str, bytes]

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sunaba" / "guests"
#: A result goes when its step makes a new one, and it has not been used for this long.
KEPT_SECONDS = 2 * 24 * 3600


def digest(*inputs: object) -> str:
    return hashlib.sha256(b"\0".join(x if isinstance(x, bytes) else repr(x).encode() for x in inputs)).hexdigest()[:24]


def read_tree(folder: Path, pattern: str) -> Files:
    paths = (path for path in sorted(folder.rglob(pattern)) if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def replace(path: Path, data: bytes) -> None:
    """Writes a new file, since a running process may have the old one mapped."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_bytes(data)
    draft.replace(path)


@contextlib.contextmanager
def _alone(path: Path) -> Iterator[None]:
    """Makes a second build of the same thing wait for the first. On Windows both run."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path.with_name(f"{path.name}.lock"), "wb") as lock:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _entry(step: str, key: str, make: Callable[[Path], None]) -> Path:
    path = CACHE / step.replace(" ", "-") / key
    with _alone(path):
        if not path.exists():
            print(f"guests: {step}", file=sys.stderr, flush=True)
            make(path)
            _evict(path.parent)
        os.utime(path)
    return path


def _evict(folder: Path) -> None:
    for path in folder.iterdir():
        with contextlib.suppress(OSError):
            if path.stat().st_mtime < time.time() - KEPT_SECONDS:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def cached(step: str, key: str, make: Callable[[], T]) -> T:
    return pickle.loads(_entry(step, key, lambda path: replace(path, pickle.dumps(make()))).read_bytes())


def cached_folder(step: str, key: str, fill: Callable[[Path], object]) -> Path:
    """A folder that `fill` has filled, under another name: the contents must not depend on their place."""

    def make(path: Path) -> None:
        with tempfile.TemporaryDirectory(dir=path.parent) as parent:
            draft = Path(parent, "draft")
            draft.mkdir()
            fill(draft)
            if not path.exists():
                draft.rename(path)

    return _entry(step, key, make)
