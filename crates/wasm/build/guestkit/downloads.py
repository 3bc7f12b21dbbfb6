"""Sources and tools from outside, each checked against a pinned hash."""

from __future__ import annotations

import functools
import hashlib
import io
import os
import subprocess
import sys
import tarfile
import urllib.request
from collections.abc import Iterable
from pathlib import Path

from .cache import CACHE, cached, cached_folder, digest


class UnavailableError(RuntimeError):
    """No address gave the file. One that gives other bytes is a different error."""


def _checked(name: str, data: bytes, expected: str) -> bytes:
    if hashlib.sha256(data).hexdigest() != expected:
        raise RuntimeError(f"{name} does not have the pinned hash {expected}")
    return data


def download(urls: Iterable[str], sha256: str) -> bytes:
    """The file with this hash, from the first of `urls` that answers."""

    def fetch() -> bytes:
        failures = []
        for url in urls:
            try:
                with urllib.request.urlopen(url, timeout=60) as response:
                    return _checked(url, response.read(), sha256)
            except OSError as error:
                failures.append(f"{url}: {error}")
        raise UnavailableError("\n  ".join(["cannot download", *failures]))

    return cached("download", sha256, fetch)


def crate_archive(crate: tuple[str, str, str]) -> bytes:
    """The crate with this name, version and hash. cargo fetches it, from wherever it is set up to."""
    name, version, expected = crate
    registry = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo") / "registry" / "cache"
    pattern = f"*/{name}-{version}.crate"
    if not any(registry.glob(pattern)):
        subprocess.run(["cargo", "info", f"{name}@{version}"], cwd=CACHE, stdout=subprocess.DEVNULL, check=True)
    return _checked(f"{name} {version}", next(registry.glob(pattern)).read_bytes(), expected)


def crate_file(crate: tuple[str, str, str], path: str) -> bytes:
    name, version, _ = crate
    with tarfile.open(fileobj=io.BytesIO(crate_archive(crate))) as tar:
        return tar.extractfile(f"{name}-{version}/{path}").read()


def install(requirements: Path) -> Path:
    """Installs wheels, pinned with hashes, into a folder of the cache, and makes them importable."""

    def fill(folder: Path) -> None:
        options = ["--quiet", "--no-compile", "--no-deps", "--only-binary=:all:", "--require-hashes"]
        pip = [sys.executable, "-m", "pip", "install", *options]
        subprocess.run([*pip, "--target", folder, "--requirement", requirements], check=True)

    folder = cached_folder("tools", digest(requirements.read_bytes(), sys.implementation.cache_tag), fill)
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    return folder


@functools.cache
def shared_tools() -> Path:
    """zig and wasmtime."""
    return install(Path(__file__).resolve().parents[1] / "requirements.txt")
