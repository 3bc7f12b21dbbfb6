"""Runs in the native Python: gives matplotlib's list of its own fonts, without this machine's."""

import importlib
import json
import os
import pickle
import sys
import tempfile

sys.path.insert(0, sys.argv[1])
with tempfile.TemporaryDirectory() as os.environ["MPLCONFIGDIR"]:
    fonts = importlib.import_module("matplotlib.font_manager")
    listing = json.loads(json.dumps(fonts.fontManager, cls=fonts._JSONEncoder))
for kind in "ttflist", "afmlist":
    own = [entry for entry in listing[kind] if not os.path.isabs(entry["fname"])]
    listing[kind] = sorted(own, key=lambda entry: entry["fname"])
pickle.dump(json.dumps(listing), sys.stdout.buffer)
