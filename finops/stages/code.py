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
_IMPORT = re.compile(r"^ *(?:from (finops[\w.]*) import (\([^)]*\)|.*)|import (finops[\w.]*))", re.M)


def _path_of(module: str) -> Path | None:
    base = Path(*module.split("."))
    return next((path for path in (base.with_suffix(".py"), base / "__init__.py") if path in _FILES), None)


def _used_by(path: Path) -> set[Path]:
    source, found = _FILES[path].decode(), set()
    for package, names, module in _IMPORT.findall(source):
        for name in re.findall(r"(\w+)(?: as \w+)?", names):
            found.add(_path_of(f"{package}.{name}") or _path_of(package))
        found.add(_path_of(module) if module else None)
    # Declarations and templates lie beside the module that names them.
    named = {path.with_name(name) for name in re.findall(r'"(\w[\w.-]*)"', source)}
    data = {other for other in _FILES if other.suffix != ".py" and (other in named or other.parent in named)}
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
