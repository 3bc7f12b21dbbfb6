"""Prints the folder of a native `python3` that has the same packages, for the benchmark."""

from __future__ import annotations

import subprocess
from pathlib import Path

import guestkit
import upstream


def fill(folder: Path) -> None:
    python, wheels = upstream.python(), upstream.wheels()
    subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
    (next(folder.glob("lib/*/site-packages")) / "wheels.pth").write_text(str(wheels))


if __name__ == "__main__":
    print(
        guestkit.cached_folder("native environment", guestkit.digest(upstream.python(), upstream.wheels()), fill)
        / "bin"
    )
