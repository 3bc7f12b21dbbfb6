"""What to say about a package that is not here. Being told that pip cannot help saves a model the attempt."""

from . import paths

#: The modules of sunaba-python-packages, and the names that pip knows them by.
NATIVE = {"numpy": "numpy", "pandas": "pandas", "matplotlib": "matplotlib", "PIL": "pillow", "lxml": "lxml"}
ON_NATIVE = {"docx": "python-docx", "pptx": "python-pptx", "reportlab": "reportlab", "seaborn": "seaborn"}
PURE = """
    black bs4 jinja2 networkx openpyxl pypdf pytest qrcode requests setuptools sympy tabulate wheel
    xlrd xlsxwriter yaml
"""
#: Other native packages that models reach for.
UNAVAILABLE = "cv2 fitz polars psutil pyarrow scipy skimage sklearn statsmodels tensorflow torch"
INSTALL = "the npm package sunaba-python-packages, which the sandbox's operator can install in sunaba's own version"


def advice(module: str | None) -> str | None:
    if module in UNAVAILABLE.split():
        return f"{module} needs native code that this sandbox does not have, and pip cannot install it."
    if paths.bundled:
        return None
    if module in NATIVE or module in ON_NATIVE:
        return f"{module} comes with {INSTALL}. pip cannot install it, so until then use the standard library."
    return f"{module} comes with {INSTALL}." if module in PURE.split() else None


def native_refusal(name: str) -> str:
    reason = f"{name} contains native code, and pip installs only pure-Python packages in this sandbox"
    return f"{reason}. It comes with {INSTALL}" if name.lower() in NATIVE.values() and not paths.bundled else reason
