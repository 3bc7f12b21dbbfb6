"""The one SQLite, for the sqlite3 command and Python's module: its source, its options and its VFS."""

from __future__ import annotations

from pathlib import Path

import guestkit
from guestkit import Files

GUEST = Path(__file__).resolve().parents[1] / "guest"
#: The amalgamation travels in this crate.
SOURCE = ("libsqlite3-sys", "0.41.0", "7afda52a0fe64b054cb7027592478e1121f85e3a81cb767e9920eeb4578572aa")
FEATURES = "FTS3_PARENTHESIS FTS4 FTS5 RTREE MATH_FUNCTIONS PERCENTILE DBSTAT_VTAB STAT4"
#: For sqlite3.c. Threads of a guest change only in calls that wait, so it needs no mutexes.
OPTIONS = [
    *(f"-DSQLITE_{name}" for name in ("OS_OTHER", "THREADSAFE=0", "OMIT_LOAD_EXTENSION", "USE_URI", "SOUNDEX")),
    *(f"-DSQLITE_ENABLE_{name}" for name in FEATURES.split()),
    *("-DSQLITE_DEFAULT_MEMSTATUS=0", "-DHAVE_LOCALTIME_R", "-Dlocaltime_r=sqlite_localtime_r"),
]


def sources() -> Files:
    """sqlite3.c and vfs.c, and their headers."""
    library = {name: guestkit.crate_file(SOURCE, f"sqlite3/{name}") for name in ("sqlite3.c", "sqlite3.h")}
    return {**library, **guestkit.read_tree(GUEST, "vfs.[ch]"), **guestkit.HEADERS}
