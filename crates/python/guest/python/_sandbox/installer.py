"""Fits pip to the sandbox: the operator's index, no native code, and packages that cannot be removed.

The build has pip's entry import this. It reaches into pip, so it goes with the version in build/requirements.txt.
"""

import functools
import importlib.util
import io
import logging
import os
import sys
import zipfile
from collections.abc import Callable
from typing import Any

from pip._internal import commands
from pip._internal.build_env import virtual
from pip._internal.cli import cmdoptions
from pip._internal.exceptions import InstallationError
from pip._internal.index.package_finder import PackageFinder
from pip._internal.metadata import BaseDistribution
from pip._internal.models import search_scope
from pip._internal.models.candidate import InstallationCandidate
from pip._internal.models.search_scope import SearchScope
from pip._vendor.packaging import tags
from pip._vendor.packaging.utils import canonicalize_name

from . import missing, paths, speedups
from .host import call, provide

logger = logging.getLogger("pip")
#: A wheel that is larger is taken to be native throughout, without a look.
LARGEST_WITH_SPEEDUPS = 8 << 20
GLIBC_VERSIONS = range(40, 4, -1)
READ_ONLY = paths.LIBRARY, paths.OPERATOR_PACKAGES, *paths.bundled


def around(owner: object, name: str) -> Callable[[Callable[..., Any]], None]:
    """Replaces a function by the decorated one, which gets the original first."""

    def install(wrapper: Callable[..., Any]) -> None:
        original = getattr(owner, name)
        setattr(owner, name, functools.wraps(original)(lambda *args, **named: wrapper(original, *args, **named)))

    return install


for option, default in {
    cmdoptions.index_url: (call("package_index") or b"").decode(),
    cmdoptions.disable_pip_version_check: True,
    # The home folder is the user's workspace.
    cmdoptions.cache_dir: None,
    # A refusal by the network policy does not pass.
    cmdoptions.retries: 1,
}.items():
    option.keywords["default"] = default
# It looks for `_ssl`, whose work the host does.
search_scope.has_tls = lambda: True


@around(SearchScope, "create")
def create_scope(create: Callable[..., SearchScope], **options: Any) -> SearchScope:
    return create(**options | {"index_urls": list(filter(None, options["index_urls"]))})


@provide(tags)
def platform_tags() -> list[str]:
    """Linux's wheels are looked at, for the Python code in them."""
    names = [*(f"manylinux_2_{minor}" for minor in GLIBC_VERSIONS), "manylinux2014", "manylinux2010", "manylinux1"]
    return [f"{name}_x86_64" for name in (*names, "linux")]


def is_pure(candidate: InstallationCandidate) -> bool:
    return candidate.link.filename.endswith("-any.whl")


def needs_native_code(finder: PackageFinder, candidate: InstallationCandidate) -> bool:
    with finder._link_collector.session.get(candidate.link.url_without_fragment, stream=True) as response:
        response.raise_for_status()
        data = response.raw.read(LARGEST_WITH_SPEEDUPS)
    return len(data) == LARGEST_WITH_SPEEDUPS or speedups.Wheel(zipfile.ZipFile(io.BytesIO(data))).needs_native_code()


#: The projects that have been found to need native code.
refused: set[str] = set()


@around(PackageFinder, "find_all_candidates")
@functools.cache
def find_candidates(find: Callable[..., Any], finder: PackageFinder, name: str) -> list[InstallationCandidate]:
    """Leaves out what cannot run, so that the resolver looks for versions that do without it."""
    if (project := canonicalize_name(name)) in missing.NATIVE.values():
        refused.add(project)
    if project == "pip" or project in refused:
        return []
    found = find(finder, name)
    pure = {candidate.version for candidate in found if is_pure(candidate)}
    # Where a version has a pure wheel, its other wheels are of no use.
    found = [each for each in found if is_pure(each) or not each.link.is_wheel or each.version not in pure]
    newest = max((each for each in found if each.link.is_wheel), key=lambda each: each.version, default=None)
    if newest is None or is_pure(newest) or not needs_native_code(finder, newest):
        return found
    refused.add(project)
    if pure:
        logger.warning("%s. Version %s has none", missing.native_refusal(f"{name} {newest.version}"), max(pure))
    return list(filter(is_pure, found))


@provide(virtual)
def get_system_sitepackages() -> set[str]:
    """What an isolated build does not see."""
    return {
        *paths.site_folders(sys.prefix if sys.prefix != sys.base_prefix else paths.LOCAL_PREFIX),
        paths.OPERATOR_PACKAGES,
        *paths.bundled,
    }


@functools.cache
def adapt_installing() -> None:
    """These modules take as long to import as all the rest, and only some commands need them."""
    from pip._internal.cli import index_command
    from pip._internal.commands import install
    from pip._internal.operations import prepare
    from pip._internal.operations.install import wheel
    from pip._internal.req.req_uninstall import UninstallPathSet
    from pip._internal.resolution.resolvelib.factory import Factory
    from pip._internal.utils.misc import ConfiguredBuildBackendHookCaller
    from pip._vendor.pyproject_hooks import BackendUnavailable

    # The host does the TLS, and there is one user.
    index_command._create_truststore_ssl_context = lambda: None
    install.decide_user_install = lambda *_, **__: False

    @around(prepare.RequirementPreparer, "__init__")
    def create_preparer(create: Callable[..., None], self: object, **options: Any) -> None:
        """With nowhere to fetch a build backend from, the installed one serves."""
        can_fetch = options["finder"].index_urls or options["finder"].find_links
        create(self, **options if can_fetch else options | {"build_isolation": "off"})

    @around(ConfiguredBuildBackendHookCaller, "_call_hook")
    def call_backend(call_hook: Callable[..., Any], self: Any, *arguments: Any) -> Any:
        try:
            return call_hook(self, *arguments)
        except BackendUnavailable:
            package = self.build_backend.partition(":")[0].partition(".")[0]
            reason = f"This project is built with {package}, which is not installed."
            raise InstallationError(f"{reason} {missing.advice(package) or ''}".strip()) from None

    @around(wheel, "_install_wheel")
    def install_wheel(install_wheel: Callable[..., None], **options: Any) -> None:
        archive = options["wheel_zip"]
        contents = speedups.Wheel(archive)
        if not options["wheel_path"].endswith("-any.whl") and contents.needs_native_code():
            raise InstallationError(missing.native_refusal(options["name"]))
        archive.filelist = [entry for entry in archive.filelist if entry.filename not in contents.extensions]
        install_wheel(**options)

    @around(UninstallPathSet, "add")
    def remove_too(add: Callable[..., None], self: UninstallPathSet, path: str) -> None:
        """The bytecode of an earlier Python would keep the package's folder, which would then still import."""
        add(self, path)
        if paths.EARLIER_SITE_PACKAGES in path and path.endswith(".py"):
            add(self, importlib.util.cache_from_source(path).replace(sys.implementation.cache_tag, "cpython-314"))

    @around(Factory, "_report_single_requirement_conflict")
    def report_absence(report: Callable[..., Any], self: Any, requirement: Any, parent: object) -> Exception:
        name = requirement.project_name
        if name in refused:
            logger.critical("%s", missing.native_refusal(name))
        elif not self._finder.index_urls and not self._finder.search_scope.no_index:
            logger.critical("This sandbox has no package index. Use the standard library or a wheel file")
        return report(self, requirement, parent)


@around(commands, "create_command")
def create_command(create: Callable[..., Any], name: str, **options: Any) -> Any:
    if name in ("install", "download", "wheel", "lock", "index", "list", "uninstall"):
        adapt_installing()
    return create(name, **options)


is_local = BaseDistribution.local.fget
# pip does not try to remove what is not local.
BaseDistribution.local = property(lambda self: is_local(self) and os.fspath(self.location or "") not in READ_ONLY)
