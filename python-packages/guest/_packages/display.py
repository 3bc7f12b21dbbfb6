"""There is no screen, so what a script shows becomes a file."""

import itertools
import os
import sys
import tempfile
from collections.abc import Callable
from typing import BinaryIO


def show(caller: str, stem: str, save: Callable[[BinaryIO], object]) -> None:
    """`save` writes a PNG. No file is ever replaced."""
    folder = os.getcwd() if os.access(".", os.W_OK) else tempfile.gettempdir()
    paths = (os.path.join(folder, f"{stem}-{number}.png") for number in itertools.count(1))
    path = next(path for path in paths if not os.path.lexists(path))
    with open(path, "xb") as file:
        save(file)
    tell(caller, path)


def tell(caller: str, path: str) -> None:
    print(f"{caller}: there is no screen; the picture is in {path}", file=sys.stderr)
