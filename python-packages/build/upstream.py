"""What the build takes from outside, each thing by a pinned hash or under Debian's signature."""

from __future__ import annotations

import functools
import getpass
import html
import io
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.parse
import urllib.request
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cpython
import guestkit
import sources
from sources import Edit

HERE = Path(__file__).resolve().parent

DEBIAN_KEYS = "/usr/share/keyrings/debian-archive-keyring.gpg"
DEBIAN_RELEASES = {"13": "trixie"}

#: The source releases of the packages with native code. wheels.txt has their versions.
RELEASES = {
    "contourpy": "20156f5a1ac4f8ce02656e39a61e82164a3d359796dc8026f75b062783d500e1",
    "kiwisolver": "f1303ef2eec81262a4b708c3e858afe58d7c75ad91c1c05266eda7673369859a",
    "lxml": "6cb01e7459e7a99d0e446ef323ec4e2c50549407d606756d1ed5f3e0dc82b8c6",
    "matplotlib": "fd66508e8c6877d98e586654b608a0456db8d7e8a546eb1e2600efd957302358",
    "numpy": "6fcc9ec1756182441386a98badcdda90f3f4146b80732bbb8dd0f46e2e5ac42f",
    "pandas": "66c6613dbc2b5e47c1e716d8b74e78849e19ec8ef61b60d4752e725bf61e758b",
    "pillow": "cdcd1ba258178f7356d74170c9a81ba4eab6a5d55748bc402a5a2a6fe6be3510",
}


class Debian(NamedTuple):
    """A file of Debian's main pool."""

    path: str
    sha256: str

    def read(self) -> bytes:
        def urls() -> Iterator[str]:
            found = sources.debian_urls(self.path)
            if not found:
                raise RuntimeError(f"{self.path} comes from Debian, and apt knows no Debian mirror on this machine")
            yield from found

        return guestkit.download(urls(), self.sha256)


def patches(pinned: Debian) -> bytes:
    """Debian removes an archive of patches when it publishes the next, which has the same fixes and more."""
    try:
        return pinned.read()
    except guestkit.UnavailableError:
        return successor(Path(pinned.path).name)


def successor(archive: str) -> bytes:
    """Today's patches for the same upstream release. apt checks them against Debian's signature."""
    package, upstream, release = re.match(r"([^_]+)_(.+)-[^-]+\+deb(\d+)u\d+\.debian", archive).groups()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = f"deb-src [signed-by={DEBIAN_KEYS}] {sources.debian_mirrors()[0]} {DEBIAN_RELEASES[release]} main\n"
        (folder / "debian.list").write_text(source)
        (folder / "lists").mkdir()
        settings = [f"Dir::Etc::SourceList={os.devnull}", f"Dir::Etc::SourceParts={folder}", f"Dir::Cache={folder}"]
        settings += [f"Dir::State::Lists={folder}/lists", f"APT::Sandbox::User={getpass.getuser()}"]
        apt = ["apt-get", "-qq", *(f"--option={setting}" for setting in settings)]
        subprocess.run([*apt, "update", "--error-on=any"], check=True)
        subprocess.run([*apt, "source", "--diff-only", "--only-source", package], cwd=folder, check=True)
        for found in folder.glob(f"{package}_{upstream}-*.debian.tar.*"):
            print(f"{archive} is gone, so {found.name} is used. Pin it in libraries.py.", file=sys.stderr)
            return found.read_bytes()
    raise RuntimeError(f"Debian no longer has {package} {upstream}. Pin a newer release in libraries.py.")


def version(name: str) -> str:
    return re.search(rf"^{name}==(\S+)", (HERE / "wheels.txt").read_text(), re.MULTILINE)[1]


def release_urls(name: str) -> Iterator[str]:
    """pip would start a native build to fetch a source release, so this asks pip's index directly."""
    setting = subprocess.run([sys.executable, "-m", "pip", "config", "get", "global.index-url"], capture_output=True)
    index = os.environ.get("PIP_INDEX_URL") or setting.stdout.decode().strip()
    if not index:
        from pip._internal.models.index import PyPI

        index = PyPI.simple_url
    with urllib.request.urlopen(f"{index.rstrip('/')}/{name}/", timeout=60) as page:
        for link in re.findall(rf'href="([^"]*{name}-{re.escape(version(name))}\.tar\.gz)', page.read().decode()):
            yield urllib.parse.urljoin(page.url, html.unescape(link))


def release(name: str, edits: Sequence[Edit] = ()) -> Path:
    def fill(folder: Path) -> None:
        sources.unpack(guestkit.download(release_urls(name), RELEASES[name]), folder)
        sources.apply(folder, edits)

    return guestkit.cached_folder(f"{name} source", guestkit.digest(RELEASES[name], edits), fill)


def debian_source(name: str, original: Debian, changes: Debian | None = None, edits: Sequence[Edit] = ()) -> Path:
    """A library's source, with Debian's patches if they are named. Those hold the fixes for its known flaws."""

    def fill(folder: Path) -> None:
        sources.unpack(original.read(), folder)
        if changes:
            sources.unpack(patches(changes), folder / "debian")
            series = folder / "debian/patches/series"
            for listed in re.findall(r"^[^#\s]+", series.read_text(), re.MULTILINE):
                patch = series.parent / listed
                # Some are for documents and demos, which Debian keeps in other archives.
                if re.search(r"^\+\+\+ [^/]+/\S+\.[ch]\b", patch.read_text(errors="replace"), re.MULTILINE):
                    subprocess.run(["patch", "-stp1", "-i", patch], cwd=folder, check=True)
        sources.apply(folder, edits)

    return guestkit.cached_folder(f"{name} source", guestkit.digest(original, changes, *edits), fill)


def debian_files(package: Debian, paths: Iterable[str]) -> guestkit.Files:
    """Files of a binary package. It is an `ar` archive, whose last member has them."""
    data = package.read()
    with tarfile.open(fileobj=io.BytesIO(data[data.index(b"data.tar.") + 60 :])) as tar:
        return {path: tar.extractfile(f"./{path}").read() for path in paths}


@functools.cache
def python() -> Path:
    """A native Python of the sandbox's version, which runs the tools and compiles the bytecode."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        sys.exit(
            "The packages are compiled on Linux x86-64. Elsewhere, set SUNABA_PACKAGES_FROM to a folder built there."
        )
    name = f"python{cpython.VERSION}"
    found = shutil.which(name)
    if found and subprocess.run([found, "-m", "pip", "--version"], capture_output=True).returncode == 0:
        return Path(found)
    if not shutil.which("micromamba"):
        sys.exit(f"Building the packages needs {name} with pip, or micromamba to install it.")
    # An environment cannot be moved, so it is made in its place.
    folder = guestkit.cached_folder("native python", cpython.RELEASE, lambda _: None) / "environment"
    if not (folder / "bin/pip").exists():
        create = ["micromamba", "create", "--quiet", "--yes", "--prefix", folder, "--channel", "conda-forge"]
        subprocess.run([*create, f"python={cpython.RELEASE}", "pip"], check=True)
    return folder / "bin" / name


@functools.cache
def install(requirements: str) -> Path:
    def fill(folder: Path) -> None:
        options = ["--quiet", "--no-compile", "--no-deps", "--only-binary=:all:", "--require-hashes"]
        options += ["--root-user-action=ignore", "--target", folder, "--requirement", HERE / requirements]
        subprocess.run([python(), "-m", "pip", "install", *options], check=True)

    return guestkit.cached_folder(
        f"python {Path(requirements).stem}", guestkit.digest((HERE / requirements).read_bytes()), fill
    )


def tools() -> Path:
    return install("tools.txt")


def wheels() -> Path:
    return install("wheels.txt")
