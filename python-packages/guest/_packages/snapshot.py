"""Runs at build time, just before a memory is saved. The build lists the modules to import in /imports."""

import gc
import importlib
import io
import os
import random
import sys
import warnings
from pathlib import Path

import _distutils_hack
from _sandbox_native import reseed

generators: list[random.Random] = []


def prepare() -> bool:
    """Says whether `start` has to run before each program."""
    # What the .pth file of setuptools would do at each start.
    _distutils_hack.add_shim()
    modules = Path("/imports").read_text().split()
    if not modules:
        return False
    for name in modules:
        importlib.import_module(name)
    with warnings.catch_warnings(action="ignore"):
        rehearse()
    generators.extend(item for item in gc.get_objects() if isinstance(item, random.Random))
    return True


def rehearse() -> None:
    """Common work fills caches, and imports what the packages leave until it is needed."""
    import matplotlib.pyplot as plt
    import pandas as pd
    from matplotlib import font_manager, mathtext, text
    from PIL import Image

    Image.init()
    table = pd.read_csv(io.StringIO("day,kind,n\n2024-01-01,a,1.5\n2024-01-02,b,2\n"), parse_dates=["day"])
    table.groupby("kind").agg(n=("n", "sum")).merge(table, on="kind").describe().to_string()
    table.to_csv()
    table.plot(x="day", y="n", title="title $x$").figure.savefig(io.BytesIO(), bbox_inches="tight")
    plt.close("all")
    # Fonts keep their files open.
    for cache in font_manager._get_font, text._get_text_metrics_with_cache_impl, mathtext.MathTextParser._parse_cached:
        cache.cache_clear()
    mathtext.MathTextParser._parser = None
    gc.collect()


def start() -> None:
    """Does what the imports would have done differently in this command."""
    for generator in generators:
        reseed(generator)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed()
    if matplotlib := sys.modules.get("matplotlib"):
        home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        named, folder = os.environ.get("MATPLOTLIBRC", ""), os.environ.get("MPLCONFIGDIR") or f"{home}/matplotlib"
        for path in "matplotlibrc", named, f"{named or '.'}/matplotlibrc", f"{folder}/matplotlibrc":
            if os.path.isfile(path):
                matplotlib.rc_file(path)
                break
        if backend := os.environ.get("MPLBACKEND"):
            matplotlib.use(backend, force=False)
