"""The command line of a guest's build: build.py OUTPUT_FOLDER [RUST_TARGET]"""

from __future__ import annotations

import platform
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from .cache import Files, cached, digest, read_tree, replace

CRATE = Path(__file__).resolve().parents[2]


def _rust_host() -> str:
    version = subprocess.run(["rustc", "-vV"], capture_output=True, text=True, check=True).stdout
    return next(line.split()[1] for line in version.splitlines() if line.startswith("host:"))


def _wheel_target() -> str:
    """The only target that wasmtime's wheel compiles for. Rust's may name another vendor, as on Alpine, or ABI."""
    processor = {"amd64": "x86_64", "arm64": "aarch64"}.get(platform.machine().lower(), platform.machine())
    linux = "unknown-linux-gnu" if platform.libc_ver()[0] == "glibc" else "unknown-linux-musl"
    return f"{processor}-" + {"win32": "pc-windows-msvc", "darwin": "apple-darwin"}.get(sys.platform, linux)


def _machine_of(target: str) -> list[str]:
    """The processor and the system, which are all that the machine code depends on."""
    return target.split("-")[::2]


def main(build: Callable[[str], Files], inputs: Iterable[Path]) -> None:
    """Fills the output folder with what `build` makes for the target. It runs again when a file in `inputs` changes."""
    output, wanted = Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else _rust_host()
    target = _wheel_target()
    if _machine_of(wanted) != _machine_of(target):
        sys.exit(f"The {output.name} runtime for {wanted} needs a python3 for that platform; this one is for {target}.")
    trees = [read_tree(folder, "*") for folder in (CRATE / "build", CRATE / "guest", *inputs)]
    files = cached(f"{output.name} runtime", digest(target, *trees), lambda: build(target))
    for path in output.rglob("*"):
        if path.is_file() and path.relative_to(output).as_posix() not in files:
            path.unlink()
    for name, data in files.items():
        (output / name).parent.mkdir(parents=True, exist_ok=True)
        replace(output / name, data)
