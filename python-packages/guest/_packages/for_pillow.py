"""Fonts that need no setting up, and a `show` that saves."""

import functools
from types import ModuleType
from typing import Any

from . import display, fonts


def adapt_fonts(module: ModuleType) -> None:
    open_font, load_latin = module.truetype, module.load_default

    @functools.wraps(open_font)
    def truetype(font: Any, size: float = 10, *rest: Any, **more: Any) -> Any:
        try:
            return open_font(font, size, *rest, **more)
        except OSError:
            if not fonts.is_missing(font):
                raise
        return open_font(fonts.NOTO, size)

    def by_text(name: str) -> Any:
        method = getattr(module.FreeTypeFont, name)

        @functools.wraps(method)
        def choose(self: Any, text: Any, *rest: Any, **more: Any) -> Any:
            return method(self.asian if fonts.has_asian(text) else self, text, *rest, **more)

        return choose

    class DefaultFont(module.FreeTypeFont):
        """Pillow's own font has only Latin letters."""

        getbbox, getlength, getmask2 = map(by_text, ("getbbox", "getlength", "getmask2"))

        @functools.cached_property
        def asian(self) -> Any:
            return open_font(fonts.NOTO, self.size)

    @functools.wraps(load_latin)
    def load_default(size: float | None = None) -> Any:
        font = load_latin(size)
        font.__class__ = DefaultFont
        return font

    DefaultFont.__module__, DefaultFont.__qualname__ = module.__name__, DefaultFont.__name__
    module.truetype, module.load_default, module.DefaultFont = truetype, load_default, DefaultFont


def adapt_viewers(module: ModuleType) -> None:
    class FileViewer(module.Viewer):
        def show(self, image: Any, **options: Any) -> int:
            image = image if image.mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16") else image.convert("RGBA")
            display.show("Image.show()", "image", functools.partial(image.save, format="PNG"))
            return 1

    module.register(FileViewer)
