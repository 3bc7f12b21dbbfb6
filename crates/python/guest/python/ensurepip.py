"""pip is part of the library here, so a virtual environment only needs commands that start it."""

import sys
from pathlib import Path

from pip import __version__


def version() -> str:
    return __version__


def bootstrap(**_: object) -> None:
    if sys.prefix != sys.base_prefix:
        for name in "pip", "pip3":
            command = Path(sys.prefix, "bin", name)
            command.write_text(f"#!{sys.executable} -P\nimport runpy\nrunpy.run_module('pip', run_name='__main__')\n")
            command.chmod(0o755)


if __name__ == "__main__":
    bootstrap()
