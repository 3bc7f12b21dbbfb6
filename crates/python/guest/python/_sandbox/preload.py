"""Adapts the library and imports what scripts use most. A module in the snapshot costs nothing until it is touched."""

import site
import sys

STARTED_WITH = set(sys.modules)

# The order matters: modules look for functions as they are imported.
MODULES = """
    _sandbox.system _sandbox.processes _sandbox.sockets _sandbox.library _sandbox.parallel _sandbox.relay
    _sandbox.spawning
    _pylong _strptime argparse array ast asyncio base64 bisect calendar cmath codecs colorsys concurrent.futures.thread
    configparser contextlib copy csv dataclasses datetime decimal difflib doctest email.message email.mime.multipart
    email.mime.text email.parser email.policy encodings.ascii encodings.cp437 encodings.gb18030 encodings.gbk
    encodings.idna encodings.latin_1 encodings.unicode_escape encodings.utf_16 encodings.utf_8_sig enum filecmp
    fileinput fnmatch fractions getpass glob graphlib gzip heapq html.parser http.client http.cookiejar http.cookies
    importlib.metadata importlib.resources inspect ipaddress json linecache locale logging.handlers math mimetypes
    pathlib pickle pkgutil platform pprint queue random re runpy secrets shlex shutil signal sqlite3 statistics string
    struct subprocess sysconfig tarfile tempfile textwrap threading timeit tomllib traceback typing unicodedata
    unittest.main unittest.mock urllib.request uuid warnings xml.dom.minidom xml.etree.ElementTree zipfile zlib
"""

for name in MODULES.split():
    __import__(name)

sys.modules["_sandbox.parallel"].withdraw_fork()
site.main()
# These depend on the command's HOME.
site.USER_BASE = site.USER_SITE = None
sys.modules["sysconfig"].get_config_vars()
