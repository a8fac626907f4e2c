"""Finds the code behind a module: its own source, that of all it imports from finops, and the files that they name."""

import hashlib
import re
from functools import cache
from pathlib import Path

import finops

_PACKAGE = Path(finops.__file__).parent
# Read at import, so that a process which outlives an upgrade does not claim to run the new code.
_FILES = {
    path.relative_to(_PACKAGE.parent): path.read_bytes()
    for folder in [_PACKAGE, *(marker.parent for marker in _PACKAGE.glob("*/__init__.py"))]
    for path in (folder.glob("*.py") if folder == _PACKAGE else folder.rglob("*"))
    if "__pycache__" not in path.parts and path.is_file()
}
_DATA = [
    (entry.parent, f'"{entry.name}"', path) for path in _FILES if path.suffix != ".py" for entry in (path, path.parent)
]
"""Each file that is not Python, with the folder from which and the name by which a module can refer to it."""
_IMPORT = re.compile(r"^ *(?:from (finops[\w.]*) import (\([^)]*\)|.*)|import (finops[\w.]*))", re.M)


@cache
def _path_of(module: str) -> Path | None:
    base = Path(*module.split("."))
    return next((path for path in (base.with_suffix(".py"), base / "__init__.py") if path in _FILES), None)


@cache
def _used_by(path: Path) -> set[Path]:
    source, found = _FILES[path].decode(), set()
    for package, names, module in _IMPORT.findall(source):
        for name in re.findall(r"(\w+)(?: as \w+)?", names):
            found.add(_path_of(f"{package}.{name}") or _path_of(package))
        found.add(_path_of(module) if module else None)
    # Declarations and templates lie beside the module that names them.
    data = {other for folder, name, other in _DATA if name in source and folder == path.parent}
    return set(filter(None, found)) | data


@cache
def files_behind(module: str) -> list[Path]:
    found = list(filter(None, [_path_of(module)]))
    for path in found:
        if path.suffix == ".py":
            found += _used_by(path).difference(found)
    return sorted(found)


@cache
def code_digest(module: str) -> str:
    return hashlib.sha256(b"\0".join(_FILES[path] for path in files_behind(module))).hexdigest()
