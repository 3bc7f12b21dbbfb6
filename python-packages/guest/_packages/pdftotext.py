"""Poppler's `pdftotext`, on pypdf. The text is the same, but spaces and line breaks may differ."""

import argparse
import io
import logging
import sys
from pathlib import Path

import pypdf

CANNOT_READ, CANNOT_WRITE, OTHER = 1, 2, 99


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="pdftotext", description=__doc__, allow_abbrev=False)
    parser.add_argument("-v", action="version", version=f"pdftotext (sunaba, on pypdf {pypdf.__version__})")
    parser.add_argument("-f", type=int, default=1, metavar="PAGE", help="the first page")
    parser.add_argument("-l", type=int, default=0, metavar="PAGE", help="the last page")
    parser.add_argument("-layout", action="store_true", help="keep columns in their places")
    parser.add_argument("-raw", action="store_true", help="keep the order of the file, as by default")
    parser.add_argument("-nopgbrk", action="store_true", help="write no form feed after each page")
    parser.add_argument("-enc", default="UTF-8", choices=["UTF-8", "UTF-16", "Latin1"])
    parser.add_argument("-eol", default="unix", choices=["unix", "dos", "mac"])
    parser.add_argument("-upw", "-opw", dest="password", default="")
    parser.add_argument("-q", action="store_true", help="print no messages")
    parser.add_argument("pdf", help="- is standard input")
    parser.add_argument("text", nargs="?", help="- is standard output; by default the PDF's name with .txt")
    return parser.parse_args()


def main() -> int:
    options = parse()
    logging.disable(logging.CRITICAL if options.q else logging.NOTSET)

    def fail(status: int, message: str) -> int:
        if not options.q:
            print(message, file=sys.stderr)
        return status

    try:
        reader = pypdf.PdfReader(io.BytesIO(sys.stdin.buffer.read()) if options.pdf == "-" else options.pdf)
        if reader.is_encrypted and not reader.decrypt(options.password):
            return fail(CANNOT_READ, "Command Line Error: Incorrect password")
        first, last = max(options.f, 1), min(options.l if options.l > 0 else sys.maxsize, len(reader.pages))
        if first > last:
            reason = f"the first page ({first}) can not be after the last page ({last})"
            return fail(OTHER, f"Command Line Error: Wrong page range given: {reason}.")
        mode = "layout" if options.layout else "plain"
        pages = [
            page.extract_text(extraction_mode=mode) if "/Contents" in page else ""
            for page in reader.pages[first - 1 : last]
        ]
    except OSError as error:
        return fail(CANNOT_READ, f"I/O Error: Couldn't open file '{options.pdf}': {error.strerror}.")
    except (pypdf.errors.PyPdfError, pypdf.errors.DependencyError) as error:
        return fail(CANNOT_READ, f"Syntax Error: {error}")
    text = "".join(page.rstrip("\n") + "\n" * bool(page) + "\f" * (not options.nopgbrk) for page in pages)
    data = text.replace("\n", {"unix": "\n", "dos": "\r\n", "mac": "\r"}[options.eol]).encode(options.enc, "replace")
    stem = options.pdf[:-4] if options.pdf.lower().endswith(".pdf") else options.pdf
    target = options.text or ("-" if options.pdf == "-" else f"{stem}.txt")
    try:
        sys.stdout.buffer.write(data) if target == "-" else Path(target).write_bytes(data)
    except OSError:
        return fail(CANNOT_WRITE, f"I/O Error: Couldn't open text file '{target}'")
    return 0
