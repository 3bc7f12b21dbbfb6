"""Chooses the wheels that a set of requirements needs: the newest that fits, without backtracking."""

import argparse
import collections
import contextlib
import os
import platform
import re
from collections.abc import Iterable, Iterator
from importlib import metadata

from _sandbox import missing
from _sandbox.host import call

from . import PipError, index, wheels
from ._packaging.requirements import Requirement
from ._packaging.specifiers import SpecifierSet
from ._packaging.utils import canonicalize_name, parse_wheel_filename
from .index import Link
from .wheels import Wheel

SOURCES = (".tar.gz", ".zip", ".tar.bz2")


def read_requirements(path: str) -> Iterator[str]:
    with open(path, encoding="utf-8-sig") as file:
        lines = file.read().replace("\\\n", " ").splitlines()
    for line in filter(None, (re.sub(r"(^|\s)#.*", "", line).strip() for line in lines)):
        if nested := re.fullmatch(r"(?:-r|--requirement)[\s=]*(.+)", line):
            yield from read_requirements(os.path.join(os.path.dirname(path), nested[1]))
        elif option := re.search(r"(?:^|\s)(-[\w-]+)", line):
            raise PipError(f"{option[1]} in a requirements file is not supported in this sandbox")
        else:
            yield line


def fits_python(specifier: str | None) -> bool:
    with contextlib.suppress(ValueError):
        return platform.python_version() in SpecifierSet(specifier or "")
    return True


class Resolver:
    def __init__(self, options: argparse.Namespace, present: dict[str, metadata.Distribution]) -> None:
        configured = call("package_index")
        self.index = None if options.no_index or not configured else configured.decode()
        if options.index_url and options.index_url.rstrip("/") != (self.index or "").rstrip("/"):
            raise PipError("Only the sandbox's operator can choose the package index; leave out --index-url")
        self.options, self.present = options, present
        self.chosen: dict[str, Wheel] = {}
        self.pending: collections.deque[Requirement] = collections.deque()
        self.expanded: set[tuple[str, str]] = set()

    def resolve(self, wanted: list[str]) -> list[Wheel]:
        for text in wanted:
            self.pending.append(self._read(text))
            name = canonicalize_name(self.pending[-1].name)
            # What is here is the newest, if there is nowhere to look or only native code to find.
            if self.options.upgrade and (self.index or self.options.find_links) and name not in missing.NATIVE.values():
                self.present.pop(name, None)
        self.pending = collections.deque(need for need in self.pending if not need.marker or need.marker.evaluate())
        while self.pending:
            self._satisfy(self.pending.popleft())
        return list(self.chosen.values())

    def _read(self, text: str) -> Requirement:
        if file := re.fullmatch(r"(.*\.whl)(\[.*\])?", text):
            self.options.say(f"Processing {file[1]}")
            wheel = Wheel(Link(file[1]))
            self.chosen[canonicalize_name(wheel.name)] = wheel
            return Requirement(wheel.name + (file[2] or ""))
        if text.endswith(SOURCES) or text.startswith((".", "/", "git+")) or Requirement(text).url:
            raise PipError(f"Cannot install {text}: only wheels can be installed in this sandbox, not source code")
        return Requirement(text)

    def _satisfy(self, need: Requirement) -> None:
        name = canonicalize_name(need.name)
        package = self.present.get(name)
        if name == "pip":
            self.options.say("Requirement already satisfied: pip")
        elif wheel := self.chosen.get(name):
            if not need.specifier.contains(wheel.version, prereleases=True):
                raise PipError(f"{need} conflicts with {wheel.name} {wheel.version}; name versions that fit together")
            self._expand(name, need.extras, wheel.requires)
        elif package and need.specifier.contains(package.version, prereleases=True):
            self.options.say(f"Requirement already satisfied: {need} in {package.locate_file('')} ({package.version})")
            self._expand(name, need.extras, package.requires or ())
        else:
            self.options.say(f"Collecting {need.name}{need.specifier}")
            for other in self.pending:
                if canonicalize_name(other.name) == name:
                    need.specifier &= other.specifier
            self.chosen[name] = Wheel(self._find(name, need))
            self._expand(name, need.extras, self.chosen[name].requires)

    def _expand(self, name: str, extras: set[str], requires: Iterable[str]) -> None:
        fresh = {extra for extra in {"", *extras} if (name, extra) not in self.expanded}
        self.expanded |= {(name, extra) for extra in fresh}
        for need in map(Requirement, () if self.options.no_deps else requires):
            if any(need.marker.evaluate({"extra": extra}) if need.marker else not extra for extra in fresh):
                self.pending.append(need)

    def _find(self, name: str, need: Requirement) -> Link:
        links = [Link(f"{folder}/{file}") for folder in self.options.find_links for file in os.listdir(folder)]
        links += index.links(self.index, name) if self.index else []
        pure, native = {}, False
        for link in links:
            with contextlib.suppress(ValueError):
                found, version, _, tags = parse_wheel_filename(link.filename)
                if found == name and fits_python(link.requires_python):
                    if wheels.is_pure(tags):
                        pure[version] = link
                    else:
                        native = True
        if versions := list(need.specifier.filter(pure, prereleases=self.options.pre or None)):
            return pure[max(versions)]
        if native or name in missing.NATIVE.values():
            raise PipError(missing.native_refusal(need.name))
        if not self.index and not self.options.no_index:
            raise PipError(
                f"Cannot find {need}: this sandbox has no package index. Use the standard library or a wheel file"
            )
        raise PipError(f"No matching distribution found for {need} (only pure-Python wheels can be installed here)")
