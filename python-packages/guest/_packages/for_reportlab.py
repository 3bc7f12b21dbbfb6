"""Chinese, Japanese and Korean text in a PDF, without a font having been registered."""

import functools
from types import ModuleType
from typing import Any

from . import fonts

FALLBACK = "WenQuanYi Micro Hei"


def adapt_files(module: ModuleType) -> None:
    open_file = module.TTFOpenFile

    @functools.wraps(open_file)
    def substitute(path: Any) -> Any:
        try:
            # Noto is here, but has outlines that reportlab cannot read.
            return open_file(fonts.MICRO_HEI if path == fonts.NOTO else path)
        except module.TTFError:
            if not fonts.is_missing(path):
                raise
        return open_file(fonts.MICRO_HEI)

    module.TTFOpenFile = substitute


def adapt_metrics(module: ModuleType) -> None:
    find, measure = module.findFontAndRegister, module.Font.stringWidth

    def find_font(name: str) -> Any:
        if not fonts.is_asian(name):
            return find(name)
        from reportlab.pdfbase.ttfonts import TTFont

        module.registerFont(TTFont(name, fonts.MICRO_HEI))
        return module._fonts[name]

    def string_width(self: Any, text: Any, size: float, encoding: str = "utf8") -> float:
        if fonts.has_asian(text):
            return module.getFont(FALLBACK).stringWidth(text, size)
        return measure(self, text, size, encoding)

    module.findFontAndRegister, module.Font.stringWidth = find_font, string_width


def adapt_text(module: ModuleType) -> None:
    format_plainly = module.PDFTextObject._formatText

    def format_text(self: Any, text: Any) -> str:
        """The standard fonts would draw black squares."""
        font = module.pdfmetrics_getFont(name := self._fontname)
        if font._dynamicFont or font._multiByte or not fonts.has_asian(text):
            return format_plainly(self, text)
        self._fontname, self._curSubset = FALLBACK, -1
        drawn = format_plainly(self, text)
        self._fontname = name
        return f"{drawn} {self._canvas._doc.getInternalFontName(name)} {module.fp_str(self._fontsize)} Tf"

    module.PDFTextObject._formatText = format_text
