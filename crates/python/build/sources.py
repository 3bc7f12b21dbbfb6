"""Finds, unpacks and edits the source of what is compiled."""

from __future__ import annotations

import io
import re
import shutil
import subprocess
import tarfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Edit(NamedTuple):
    """Replaces every match of a regular expression, in the files that a glob names."""

    files: str
    pattern: str
    replacement: str


def apply(folder: Path, edits: Iterable[Edit]) -> None:
    for edit in edits:
        matches = 0
        for path in folder.glob(edit.files):
            text, count = re.subn(edit.pattern, edit.replacement, path.read_bytes().decode())
            if count:
                path.write_bytes(text.encode())
            matches += count
        if not matches:
            raise RuntimeError(f"{edit.files} no longer has {edit.pattern!r}")


def unpack(archive: bytes, folder: Path, wanted: str = "") -> None:
    """Writes the files below the archive's top folder whose paths match. The archive's hash has been checked."""
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        for member in tar:
            path = member.name.removeprefix("./").partition("/")[2]
            if member.isfile() and re.match(wanted, path):
                target = folder / path
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(tar.extractfile(member).read())
                target.chmod(member.mode | 0o600)


def debian_mirrors() -> list[str]:
    """Those that this machine's apt uses, if it has any."""
    if not shutil.which("apt-get"):
        return []
    listing = subprocess.run(["apt-get", "update", "--print-uris"], capture_output=True, text=True, check=False).stdout
    return list(dict.fromkeys(re.findall(r"^'(https?://\S+/debian)/dists/\S+/main/", listing, re.MULTILINE)))


def debian_urls(path: str) -> list[str]:
    """Where the mirrors keep a file of the main pool."""
    return [f"{mirror}/pool/main/{path}" for mirror in debian_mirrors()]
