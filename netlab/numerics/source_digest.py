"""A digest of a module's source and of all that it imports from its own package, transitively."""

import ast
import hashlib
import sys
import time
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

IMPORT_TIME_NS = time.time_ns()


def compute_source_digest(module_name: str) -> str | None:
    """Hash the content of the module's source files and of its dependencies in its own package.

    Returns None if the module has no source in a package, or if one of the files has changed since
    this module was imported, because the code in memory may then differ from the file.
    """
    if not _find_source_files(module_name):
        return None
    digest = hashlib.sha256()
    pending_modules = [module_name]
    visited = {module_name}
    try:
        while pending_modules:
            name = pending_modules.pop()
            for path in _find_source_files(name):
                source = path.read_bytes()
                if _is_modified_since_import(path):
                    return None
                digest.update(name.encode() + hashlib.sha256(source).digest())
                parent_package = name if path.stem == "__init__" else name.rpartition(".")[0]
                imported_modules = _parse_imports(source, parent_package) - visited
                visited |= imported_modules
                pending_modules += sorted(imported_modules)
    except OSError, SyntaxError, ImportError:  # A file is being replaced, or is invalid.
        return None
    return digest.hexdigest()


def find_package_directory(package_name: str) -> Path | None:
    """Return the directory of an imported top-level package, or None if it is not a package."""
    directories = getattr(sys.modules.get(package_name), "__path__", ())
    return next(map(Path, directories), None)


def _find_source_files(module_name: str) -> list[Path]:
    """Locate a module without importing it. A lazily loaded package has its imports in its stub."""
    package_name, *parts = module_name.split(".")
    if (package_directory := find_package_directory(package_name)) is None:
        return []
    base_path = package_directory.joinpath(*parts)
    candidates = [base_path / "__init__.py", base_path / "__init__.pyi"]
    if parts:
        candidates.append(base_path.with_suffix(".py"))
    return [path for path in candidates if path.is_file()]


def _is_modified_since_import(path: Path) -> bool:
    status = path.stat()
    now_ns = time.time_ns()  # A timestamp in the future comes from another machine's clock.
    return any(IMPORT_TIME_NS < ns <= now_ns for ns in (status.st_mtime_ns, status.st_ctime_ns))


@cache
def _parse_imports(source: bytes, parent_package: str) -> frozenset[str]:
    """Return the names in the same top-level package that `source` imports. Some are not modules."""
    names: set[str] = set()
    for statement in _walk_statements(ast.parse(source)):
        if isinstance(statement, ast.Import):
            for alias in statement.names:
                parts = alias.name.split(".")
                names.add(alias.name)
                if alias.asname is None:  # `import a.b.c` also gives access to `a` and `a.b`.
                    names.update(".".join(parts[:length]) for length in range(1, len(parts)))
        elif isinstance(statement, ast.ImportFrom):
            base_name = resolve_name(
                "." * statement.level + (statement.module or ""), parent_package
            )
            names.add(base_name)
            names.update(f"{base_name}.{alias.name}" for alias in statement.names)
            if statement.names[0].name == "*":
                names.update(_list_submodules(base_name))
    package_name = parent_package.partition(".")[0]
    return frozenset(
        name for name in names if name.partition(".")[0] == package_name and "*" not in name
    )


def _list_submodules(package_name: str) -> list[str]:
    """`from package import *` imports any submodule that the package's `__all__` names."""
    initializers = [path for path in _find_source_files(package_name) if path.stem == "__init__"]
    paths = [path for initializer in initializers for path in initializer.parent.iterdir()]
    return [f"{package_name}.{path.stem}" for path in paths if path.stem.isidentifier()]


def _walk_statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, but skip expressions, which are most of the nodes and contain no import."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield child
            yield from _walk_statements(child)
