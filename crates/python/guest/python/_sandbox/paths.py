"""Where modules are found."""

import os
import site
import sys
import sysconfig

from .options import Options

LIBRARY = os.path.dirname(os.__file__)
#: Where pip installs.
LOCAL_PREFIX = "/usr/local"
SITE_PACKAGES = f"lib/{os.path.basename(LIBRARY)}/site-packages"
#: Where pip installed in sunaba 0.1. Those packages are pure Python, so they still work. They stay where they are,
#: since a workspace may be read-only, or hold an environment that the host's own Python uses.
EARLIER_SITE_PACKAGES = "lib/python3.14/site-packages"
#: Where the operator's packages are mounted.
OPERATOR_PACKAGES = "/usr/lib/python3/dist-packages"
#: Where sunaba-python-packages is mounted, if this is the interpreter that it brings. All other places come first.
bundled = [folder for folder in ["/usr/lib/python3/site-packages"] if os.path.isdir(folder)]
#: The modules that every interpreter has before it runs a program; `preload` adds the rest.
essential: set[str] = set()
preloaded: set[str] = set()
#: The top-level ones among those that come from `bundled`.
preloaded_packages: set[str] = set()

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


def site_folders(prefix: str) -> list[str]:
    return [f"{prefix}/{SITE_PACKAGES}", f"{prefix}/{EARLIER_SITE_PACKAGES}"]


def arrange(options: Options, command: str, first: str, holds_main: bool = False) -> None:
    """Sets `sys.path`. `first` is the program's own folder, which -P leaves out unless it `holds_main`."""
    ahead = [os.path.abspath(entry) for entry in options.variable("PYTHONPATH").split(":") if entry]
    if holds_main or "P" not in options.letters:
        ahead.insert(0, first)
    for folder in ahead:
        unload_shadowed(folder, preloaded)
    sys.path[:0] = ahead
    if environment := find_environment(command):
        sys.prefix = sys.exec_prefix = environment
        sys.executable = f"{environment}/bin/{os.path.basename(command)}"
        sysconfig._INSTALL_SCHEMES["posix_prefix"] = sysconfig._INSTALL_SCHEMES["venv"]
    site.PREFIXES[:] = [environment or LOCAL_PREFIX]
    if "S" not in options.letters:
        for folder in *site_folders(environment or LOCAL_PREFIX), OPERATOR_PACKAGES:
            if os.access(folder, os.F_OK):
                if preloaded_packages:
                    unload_shadowed(folder, preloaded_packages)
                site.addsitedir(folder, set())
        sys.path += bundled
        searched = (folder for folder in sys.path if folder not in (first, LIBRARY, *bundled))
        if any(os.access(f"{folder}/sitecustomize.py", os.F_OK) for folder in searched):
            site.execsitecustomize()
    else:
        for name in preloaded_packages:
            unload(name)


def unload_shadowed(folder: str, names: set[str]) -> None:
    """The snapshot holds modules that a fresh interpreter would not have yet, and a file in `folder` comes first."""
    try:
        entries = os.listdir(folder or ".")
    except OSError:
        return
    for entry in entries:
        name = entry.removesuffix(".py")
        if name not in names or name in essential:
            continue
        if name != entry or os.path.exists(os.path.join(folder, name, "__init__.py")):
            unload(name)


def unload(package: str) -> None:
    for name in [name for name in sys.modules if name.partition(".")[0] == package]:
        del sys.modules[name]
