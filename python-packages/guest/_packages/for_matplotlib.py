"""Fonts that need no setting up, and a `show` that saves."""

import functools
import os
from types import ModuleType
from typing import Any

from . import display, fonts


def adapt_fonts(module: ModuleType) -> None:
    manager = module.FontManager
    score, find = manager.score_family, manager._find_fonts_by_props

    @functools.wraps(score)
    def score_family(self: Any, families: list[str] | str, family2: str) -> float:
        """Noto stands in for each font of its kind, just behind one that really has the name."""
        found = score(self, families, family2)
        if family2 != "Noto Sans CJK SC":
            return found
        for family in families if isinstance(families, list | tuple) else [families]:
            names = self._expand_aliases(family.lower()) if family.lower() in module.font_family_aliases else [family]
            found = min([found, *(score(self, families, name) + 0.001 for name in names if fonts.is_asian(name))])
        return found

    @functools.wraps(find)
    def _find_fonts_by_props(self: Any, prop: Any, fontext: str = "ttf", *rest: Any, **more: Any) -> list[str]:
        """A character that the chosen fonts lack comes from these."""
        found = find(self, prop, fontext, *rest, **more)
        return list(dict.fromkeys([*found, fonts.NOTO, self.defaultFont["ttf"]])) if fontext == "ttf" else found

    def for_missing_files(function: Any) -> Any:
        @functools.wraps(function)
        def substitute(self: Any, path: Any) -> Any:
            return function(self, fonts.NOTO if fonts.is_missing(path) else path)

        return substitute

    manager.score_family, manager._find_fonts_by_props = score_family, _find_fonts_by_props
    manager.addfont = for_missing_files(manager.addfont)
    module.FontProperties.set_file = for_missing_files(module.FontProperties.set_file)


def adapt_figures(module: ModuleType) -> None:
    print_plainly = module.FigureCanvasBase.print_figure

    @functools.wraps(print_plainly)
    def print_figure(self: Any, filename: Any, *rest: Any, **more: Any) -> Any:
        result = print_plainly(self, filename, *rest, **more)
        if isinstance(filename, str | os.PathLike) and os.path.isfile(filename):
            # Any later change makes it stale again.
            self._saved_as, self.figure.stale = os.path.abspath(filename), False
        return result

    def show(self: Any) -> None:
        figure, saved = self.canvas.figure, getattr(self.canvas, "_saved_as", None)
        if saved and not figure.stale and os.path.isfile(saved):
            display.tell("plt.show()", saved)
        else:
            display.show("plt.show()", "figure", functools.partial(figure.savefig, format="png", bbox_inches="tight"))

    def pyplot_show(cls: type, *, block: bool | None = None) -> None:
        for manager in module.Gcf.get_all_fig_managers():
            manager.show()
        # As when a user has closed the windows: the next plot starts a new figure.
        if block is not False:
            module.Gcf.destroy_all()

    module.FigureCanvasBase.print_figure = print_figure
    module.FigureManagerBase.show, module.FigureManagerBase.pyplot_show = show, classmethod(pyplot_show)
