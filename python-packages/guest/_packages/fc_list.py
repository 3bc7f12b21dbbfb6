"""fontconfig's `fc-list`, as far as scripts use it to look for a font."""

import argparse
import re
from pathlib import Path

from PIL import ImageFont

from . import fonts


def main() -> None:
    parser = argparse.ArgumentParser(prog="fc-list", description="List the fonts in /usr/share/fonts.")
    parser.add_argument("-f", "--format", help="with %%{file}, %%{family} and %%{style}")
    parser.add_argument("pattern", nargs="?", default="", help="FAMILY, :lang=LANGUAGE, or both")
    parser.add_argument("elements", nargs="*", choices=["file", "family", "style"], default=[])
    options = parser.parse_intermixed_args()
    wanted, *conditions = options.pattern.split(":")
    if unknown := [condition for condition in conditions if condition and not condition.startswith("lang=")]:
        parser.error(f"only lang= can be asked for here, not {unknown[0]}")
    parts = {"file": "%{file}: ", "family": "%{family}", "style": ":style=%{style}"}
    usual = "".join(part for name, part in parts.items() if name in (options.elements or parts)) + "\n"
    lines = []
    for path in sorted(Path("/usr/share/fonts").rglob("*.tt?")):
        family, style = ImageFont.truetype(path).getname()
        has_language = fonts.is_asian(path) or not re.search("lang=(zh|ja|ko)", options.pattern)
        if has_language and wanted.lower() in ("", family.lower()):
            line = (options.format or usual).replace("\\n", "\n")
            lines.append(line.replace("%{file}", str(path)).replace("%{family}", family).replace("%{style}", style))
    print(*dict.fromkeys(lines), sep="", end="")
