"""Where modules are found."""

import os
import site
import sys
import sysconfig

from .options import Options

LIBRARY = os.path.dirname(os.__file__)
#: Where pip installs.
LOCAL_PREFIX = "/usr/local"
SITE_PACKAGES = "lib/python3.14/site-packages"
#: Where the operator's packages are mounted.
OPERATOR_PACKAGES = "/usr/lib/python3/dist-packages"
#: The modules that every interpreter has before it runs a program; `preload` adds the rest.
essential: set[str] = set()
preloaded: set[str] = set()

sysconfig._INSTALL_SCHEMES["posix_prefix"].update(
    dict.fromkeys(("purelib", "platlib"), f"{{base}}/local/{SITE_PACKAGES}"), scripts="{base}/local/bin"
)


def find_environment(command: str) -> str | None:
    """The virtual environment that the command belongs to."""
    if "/" in command:
        prefix = os.path.dirname(os.path.dirname(os.path.abspath(command)))
    else:
        prefix = os.environb._data.get(b"VIRTUAL_ENV", b"").decode("utf-8", "surrogateescape")
    return prefix if prefix and os.access(f"{prefix}/pyvenv.cfg", os.F_OK) else None


def arrange(options: Options, command: str, first: str | None) -> None:
    """Sets `sys.path`; `first` is the program's own folder."""
    ahead = [os.path.abspath(entry) for entry in options.variable("PYTHONPATH").split(":") if entry]
    if first is not None and "P" not in options.letters:
        ahead.insert(0, first)
    for folder in ahead:
        unload_shadowed(folder)
    sys.path[:0] = ahead
    if environment := find_environment(command):
        sys.prefix = sys.exec_prefix = environment
        sys.executable = f"{environment}/bin/{os.path.basename(command)}"
        sysconfig._INSTALL_SCHEMES["posix_prefix"] = sysconfig._INSTALL_SCHEMES["venv"]
    site.PREFIXES[:] = [environment or LOCAL_PREFIX]
    if "S" not in options.letters:
        for folder in f"{environment or LOCAL_PREFIX}/{SITE_PACKAGES}", OPERATOR_PACKAGES:
            if os.access(folder, os.F_OK):
                site.addsitedir(folder, set())


def unload_shadowed(folder: str) -> None:
    """The snapshot holds modules that a fresh interpreter would not have yet, and a file in `folder` comes first."""
    try:
        entries = os.listdir(folder or ".")
    except OSError:
        return
    for entry in entries:
        name = entry.removesuffix(".py")
        if name not in preloaded or name in essential:
            continue
        if name != entry or os.path.exists(os.path.join(folder, name, "__init__.py")):
            for loaded in [loaded for loaded in sys.modules if loaded.partition(".")[0] == name]:
                del sys.modules[loaded]
