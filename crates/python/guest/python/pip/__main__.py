"""pip's command line."""

import argparse
import json
import sys
import sysconfig
from importlib import metadata

from _sandbox import paths

from . import PipError, __version__, wheels
from ._packaging.requirements import Requirement
from ._packaging.utils import canonicalize_name
from .resolver import Resolver, read_requirements

#: Options that change nothing here: nothing is cached, asked or protected.
HARMLESS = """--break-system-packages --disable-pip-version-check --no-cache-dir --no-input --no-warn-script-location
    --prefer-binary --user --yes -y"""


def prefix() -> str:
    return sys.prefix if sys.prefix != sys.base_prefix else paths.LOCAL_PREFIX


def installed() -> dict[str, metadata.Distribution]:
    found = {canonicalize_name(package.name): package for package in reversed(list(metadata.distributions()))}
    return dict(sorted(found.items()))


def install(options: argparse.Namespace) -> int:
    wanted = options.packages + [line for file in options.requirement for line in read_requirements(file)]
    if not wanted:
        raise PipError("You must give at least one requirement to install")
    present = {} if options.target or options.force_reinstall else installed()
    chosen = Resolver(options, present).resolve(wanted)
    names = " ".join(sorted(f"{wheel.name}-{wheel.version}" for wheel in chosen))
    if options.dry_run:
        options.say(f"Would install {names}")
    elif chosen:
        options.say("Installing collected packages:", ", ".join(wheel.name for wheel in chosen))
        folder = options.target or f"{prefix()}/{paths.SITE_PACKAGES}"
        replaced = [options.target] if options.target else paths.site_folders(prefix())
        for wheel in chosen:
            for old in metadata.distributions(name=wheel.name, path=replaced):
                wheels.remove(old)
            wheel.install(folder, f"{options.target or prefix()}/bin", compile_modules=not options.no_compile)
        options.say("Successfully installed", names)
    return 0


def uninstall(options: argparse.Namespace) -> int:
    for name in options.packages:
        if package := installed().get(canonicalize_name(name)):
            label = f"{package.name}-{package.version}"
            wheels.remove(package)
            options.say(f"  Successfully uninstalled {label}")
        else:
            print(f"WARNING: Skipping {name} as it is not installed.", file=sys.stderr)
    return 0


def list_packages(options: argparse.Namespace) -> int:
    rows = [(package.name, package.version) for package in installed().values()]
    if options.format == "json":
        print(json.dumps([{"name": name, "version": version} for name, version in rows]))
    elif options.format == "freeze":
        sys.stdout.writelines(f"{name}=={version}\n" for name, version in rows)
    elif rows:
        rows.insert(0, ("Package", "Version"))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, tuple("-" * width for width in widths))
        sys.stdout.writelines(f"{name:{widths[0]}} {version}\n" for name, version in rows)
    return 0


def show(options: argparse.Namespace) -> int:
    packages, sections = installed(), []
    for name in options.packages:
        if not (package := packages.get(canonicalize_name(name))):
            print(f"WARNING: Package(s) not found: {name}", file=sys.stderr)
            continue
        fields = {key: package.metadata.get(key, "") for key in ("Name", "Version", "Summary", "Home-page", "Author")}
        needs = map(Requirement, package.requires or ())
        fields["Location"] = package.locate_file("")
        fields["Requires"] = ", ".join(
            sorted({need.name for need in needs if not need.marker or need.marker.evaluate()})
        )
        sections.append("".join(f"{key}: {value}\n" for key, value in fields.items()))
    print("---\n".join(sections), end="")
    return 0 if sections else 1


def parser() -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument(*HARMLESS.split(), dest="harmless", action="store_true", help=argparse.SUPPRESS)
    common.add_argument("--only-binary", "--progress-bar", "--root-user-action", help=argparse.SUPPRESS)
    common.add_argument("-q", "--quiet", action="store_true", default=argparse.SUPPRESS)
    top = argparse.ArgumentParser(prog="pip", parents=[common])
    version = f"pip {__version__} (sunaba; pure-Python wheels only) (python {sysconfig.get_python_version()})"
    top.add_argument("-V", "--version", action="version", version=version)
    commands = top.add_subparsers(required=True)

    def command(name: str, summary: str, **defaults: object) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, parents=[common])
        added.set_defaults(**defaults)
        return added

    installing = command("install", "install wheel files or requirements", run=install)
    installing.add_argument("packages", nargs="*")
    installing.add_argument("-r", "--requirement", action="append", default=[], metavar="FILE")
    installing.add_argument("-f", "--find-links", action="append", default=[], metavar="FOLDER")
    installing.add_argument("-t", "--target", metavar="FOLDER")
    installing.add_argument("-U", "--upgrade", action="store_true")
    installing.add_argument("-i", "--index-url", "--extra-index-url", help=argparse.SUPPRESS)
    for flag in "--dry-run", "--force-reinstall", "--no-compile", "--no-deps", "--no-index", "--pre":
        installing.add_argument(flag, action="store_true")
    command("uninstall", "remove packages", run=uninstall).add_argument("packages", nargs="+")
    listing = command("list", "list the installed packages", run=list_packages)
    listing.add_argument("--format", choices=("columns", "freeze", "json"))
    command("freeze", "list them as requirements", run=list_packages, format="freeze")
    command("show", "describe installed packages", run=show).add_argument("packages", nargs="+")
    return top


def main() -> int:
    options = parser().parse_args()
    options.say = (lambda *_: None) if "quiet" in options else print
    try:
        return options.run(options)
    except (PipError, OSError, ValueError) as error:
        sys.stdout.flush()
        print(f"ERROR: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
