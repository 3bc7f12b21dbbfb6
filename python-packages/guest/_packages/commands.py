"""Runs the command that the first argument names. `COMMANDS` in the host's packages.rs lists them."""

import importlib
import sys

#: Each is looked up as any import is, so a version that the user has installed wins.
ENTRY_POINTS = {
    "black": "black:patched_main",
    "fc-list": "_packages.fc_list:main",
    "fonttools": "fontTools.__main__:main",
    "pdftotext": "_packages.pdftotext:main",
    "py.test": "_pytest.config:_console_main",
    "pygmentize": "pygments.cmdline:main",
    "pytest": "_pytest.config:_console_main",
    "qr": "qrcode.console_scripts:main",
    "tabulate": "tabulate:_main",
    "wheel": "wheel._commands:main",
}

if __name__ == "__main__":
    del sys.argv[0]
    module, function = ENTRY_POINTS[sys.argv[0].rpartition("/")[2]].split(":")
    # Without this, a program that looks at its own module calls itself "python -m _packages.commands".
    __package__ = __spec__ = None
    sys.exit(getattr(importlib.import_module(module), function)())
