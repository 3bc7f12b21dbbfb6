"""Installing and removing a wheel."""

import base64
import contextlib
import csv
import hashlib
import io
import os
import py_compile
import sys
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from _sandbox.missing import native_refusal

from . import PipError
from ._packaging.tags import Tag
from ._packaging.utils import parse_wheel_filename
from .index import Link

LAUNCHER = """#!{python}
import sys
from {module} import {name}
sys.exit({function}())
"""


def is_pure(tags: Iterable[Tag]) -> bool:
    return any(tag.platform == "any" and tag.abi == "none" and tag.interpreter.startswith("py3") for tag in tags)


class Wheel:
    def __init__(self, link: Link) -> None:
        if not is_pure(parse_wheel_filename(link.filename)[3]):
            raise PipError(native_refusal(link.filename))
        try:
            self.archive = zipfile.ZipFile(io.BytesIO(link.read()))
            self.info = next(name for name in zipfile.Path(self.archive).iterdir() if name.suffix == ".dist-info")
        except (zipfile.BadZipFile, StopIteration):
            raise PipError(f"{link.filename} is not a valid wheel") from None
        self.package = metadata.PathDistribution(self.info)
        self.name, self.version, self.requires = self.package.name, self.package.version, self.package.requires or []
        if any(name.startswith("/") or ".." in name.split("/") for name in self.archive.namelist()):
            raise PipError(f"{link.filename} has a file outside its own folder")

    def _files(self, folder: Path, scripts: Path) -> Iterator[tuple[Path, bytes]]:
        for name in self.archive.namelist():
            if name.endswith("/") or name == f"{self.info.name}/RECORD":
                continue
            top, *rest = name.split("/", 2)
            data = self.archive.read(name)
            if not top.endswith(".data"):
                yield folder / name, data
            elif rest[0] == "scripts":
                yield scripts / rest[1], data.replace(b"#!python", b"#!" + os.fsencode(sys.executable), 1)
            else:
                yield (folder if rest[0].endswith("lib") else scripts.parent) / rest[1], data
        for entry in self.package.entry_points.select(group="console_scripts"):
            fields = {"module": entry.module, "name": entry.attr.partition(".")[0], "function": entry.attr}
            yield scripts / os.path.basename(entry.name), LAUNCHER.format(python=sys.executable, **fields).encode()
        yield folder / self.info.name / "INSTALLER", b"pip\n"

    def install(self, folder: str, scripts: str, compile_modules: bool) -> None:
        record = Path(folder, self.info.name, "RECORD")
        rows = [(f"{self.info.name}/RECORD", "", "")]
        for path, data in self._files(Path(folder), Path(scripts)):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            if path.parent == Path(scripts):
                path.chmod(0o755)
            elif compile_modules and path.suffix == ".py":
                with warnings.catch_warnings(action="ignore"):
                    py_compile.compile(str(path.absolute()), quiet=2)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
            rows.append((os.path.relpath(path, folder), f"sha256={digest}", len(data)))
        with record.open("w", newline="") as file:
            csv.writer(file).writerows(rows)


def remove(package: metadata.Distribution) -> None:
    root = Path(package.locate_file("")).resolve()
    paths = [Path(file.locate()).resolve() for file in package.files or ()]
    paths += [compiled for path in paths for compiled in path.parent.glob(f"__pycache__/{path.stem}.*.pyc")]
    for path in paths:
        path.unlink(missing_ok=True)
    for folder in sorted({parent for path in paths for parent in path.parents if root in parent.parents}, reverse=True):
        with contextlib.suppress(OSError):
            folder.rmdir()
