"""Whether a wheel works without its native code, judged from how its Python code imports that."""

import ast
import collections
import re
import warnings
import zipfile
from collections.abc import Iterator

EXTENSION = re.compile(r"([\w/]+)(\.[\w-]+)?\.so")
CATCHES = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}


def falls_back(statement: ast.Try) -> bool:
    for handler in statement.handlers:
        caught = {node.id for node in ast.walk(handler.type) if isinstance(node, ast.Name)} if handler.type else CATCHES
        if caught & CATCHES:
            return not any(isinstance(step, ast.Raise) for step in handler.body)
    return False


def imports(node: ast.AST, package: list[str], is_guarded: bool = False) -> Iterator[tuple[str, bool]]:
    """Each module that the code may import, and whether it would carry on without."""
    if isinstance(node, ast.Import):
        yield from ((alias.name, is_guarded) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        base = package[: len(package) + 1 - node.level] if node.level else []
        module = ".".join(filter(None, [*base, node.module]))
        yield module, is_guarded
        yield from ((f"{module}.{alias.name}", is_guarded) for alias in node.names)
    skipped = node.body if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING") else []
    tried = node.body if isinstance(node, ast.Try) and falls_back(node) else []
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr) and child not in skipped:
            yield from imports(child, package, is_guarded or child in tried)


class Wheel:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.sources = [path for path in archive.namelist() if path.endswith(".py")]
        self.extensions = {path: found[1] for path in archive.namelist() if (found := EXTENSION.fullmatch(path))}

    def needs_native_code(self) -> bool:
        # Cython and mypyc compile modules whose source stays beside them.
        alone = [stem for stem in self.extensions.values() if f"{stem}.py" not in self.sources]
        return any(self._is_needed(stem.replace("/", "."), set()) for stem in alone if not stem.endswith("__mypyc"))

    def _importers(self, module: str) -> dict[str, bool]:
        """Who imports `module`, and whether each would carry on without it."""
        found, last_name = collections.defaultdict(lambda: True), module.rpartition(".")[2].encode()
        for path in self.sources:
            *package, name = path.removesuffix(".py").split("/")
            if {"test", "tests"} & set(package) or last_name not in (source := self.archive.read(path)):
                continue
            try:
                with warnings.catch_warnings(action="ignore"):
                    tree = ast.parse(source)
            except SyntaxError:
                continue
            for imported, is_guarded in imports(tree, package):
                if imported == module:
                    found[".".join(package if name == "__init__" else [*package, name])] &= is_guarded
        return found

    def _is_needed(self, module: str, seen: set[str]) -> bool:
        importers = self._importers(module)
        if not importers or ("." not in module and not module.startswith("_")):
            # It is there for users, unless it is private Python code.
            return not seen or not module.rpartition(".")[2].startswith("_")
        dependants = [name for name, is_guarded in importers.items() if not is_guarded and name not in seen]
        return any(self._is_needed(name, seen | {module}) for name in dependants)
