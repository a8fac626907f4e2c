"""Finds where a name stands in a workspace, and tells the files that finops wrote from the user's own."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from fnmatch import fnmatchcase
from pathlib import Path

from finops.closing.close import price_files
from finops.common.person_name import Eraser
from finops.common.progress import counted
from finops.config.workspace import SETTINGS_FILE, Workspace
from finops.pipeline.erasure.files import UNREADABLE, Files
from finops.publish.indexes import INDEX
from finops.showback.links import ALL_MONTHS
from finops.store.data_folder import MONTH_FOLDERS
from finops.store.digests import files_below, stamp


class Place(Enum):
    INPUTS = "Stored inputs"
    CLOSED = "Closed months"
    TABLES = "Tables of the stages"
    WAREHOUSE = "Warehouse"
    EXPORTS = "Exports"
    NOW = "The last hour"
    WORKING = "Caches and leftovers"
    SETTINGS = "Settings"
    OWN = "Your own files"


_DRAFT = "*/.*.draft*"
_IN_DATA = {
    _DRAFT: Place.WORKING,
    "/inputs/*.damaged": Place.WORKING,
    "/inputs/*/*/????-??-??.parquet": Place.INPUTS,
    "/closed/*": Place.CLOSED,
    **{f"/{layer}/*": Place.TABLES for layer in ("usage", "facts", "ledger", "revised", "filled_*")},
    "/finops.duckdb": Place.WAREHOUSE,
    "/now.json": Place.NOW,
    **dict.fromkeys(("/cache/*", "/scratch/*", "/finops.duckdb.wal", "/published.json"), Place.WORKING),
}
_IN_EXPORTS = {_DRAFT: Place.WORKING, **dict.fromkeys((f"/{ALL_MONTHS}/*", f"/{INDEX}"), Place.EXPORTS)}
_LETTER = r"[^\W\d_]"
_END_OF_NAME = re.compile(r"[^\w.%+-]|\.(?= |$)")


def setting_files(workspace: Workspace) -> list[Path]:
    """Returns the files that the user writes and a run follows."""
    return [workspace.root / SETTINGS_FILE, *price_files(workspace), *sorted(workspace.root.glob("sql/*.sql"))]


@dataclass(frozen=True)
class Sighting:
    path: Path
    place: Place
    holds_name: bool
    values: frozenset[tuple[str, str]] = frozenset()
    """These columns and texts of a stored table have the name, if only within a longer word."""
    is_unreadable: bool = False

    @property
    def may_hold_name(self) -> bool:
        """The user's own files may have any format, so one that cannot be read is left out."""
        return self.holds_name or (self.is_unreadable and self.place != Place.OWN)


@dataclass
class Survey:
    workspace: Workspace
    files: Files
    _seen: dict[tuple[Path, str], Sighting] = field(default_factory=dict)

    def look(self) -> list[Sighting]:
        """Returns the files that have the name or cannot be read. A second look reads only what has changed."""
        places = dict(self._places())
        found = [self._sighting(path, places[path]) for path in counted(places, "files searched")]
        return [one for one in found if one.holds_name or one.values or one.is_unreadable]

    def _places(self) -> Iterator[tuple[Path, Place]]:
        """A later place of a file replaces an earlier one."""
        workspace = self.workspace
        yield from ((path, Place.OWN) for path in _files_of(workspace.root))
        months = {f"/{folder.name}/*": Place.EXPORTS for folder in export_folders(workspace)}
        for folder, known in ((workspace.exports_dir, _IN_EXPORTS | months), (workspace.data_dir, _IN_DATA)):
            for name, path in files_below(folder).items():
                if place := next((known[one] for one in known if fnmatchcase(f"/{name}", one)), None):
                    yield path, place
        yield from ((path, Place.SETTINGS) for path in setting_files(workspace))

    def _sighting(self, path: Path, place: Place) -> Sighting:
        try:
            key = path, stamp(path)
            if key not in self._seen:
                self._seen[key] = self._read(path, place)
            return self._seen[key]
        except UNREADABLE:
            return Sighting(path, place, holds_name=False, is_unreadable=path.exists())

    def _read(self, path: Path, place: Place) -> Sighting:
        eraser, workspace = self.files.eraser, self.workspace
        folders = workspace.data_dir, workspace.exports_dir, workspace.root, path.parent
        top = next(folder for folder in folders if folder in path.parents)
        is_named = eraser.changes(path.relative_to(top).as_posix())
        if path.suffix != ".parquet" or place not in (Place.INPUTS, Place.CLOSED, Place.TABLES):
            return Sighting(path, place, is_named or self.files.holds(path))
        values = frozenset(self.files.matches(path))
        return Sighting(path, place, is_named or any(eraser.changes(text) for _, text in values), values)


def export_folders(workspace: Workspace) -> list[Path]:
    """Returns the folders of months that finops wrote, with those that `verify --restore` has put aside."""
    return sorted(path.parent for path in workspace.exports_dir.glob(f"{MONTH_FOLDERS}*/metadata.json"))


def _files_of(root: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(root):
        # A Python environment has thousands of files, and their authors' names.
        folders[:] = [one for one in folders if one != ".git" and not Path(parent, one, "pyvenv.cfg").exists()]
        yield from filter(Path.is_file, (Path(parent, name) for name in names))


def spellings(sightings: list[Sighting], eraser: Eraser) -> dict[str, list[str]]:
    """Returns each word that has the text, with the stored names that it stands in. The shortest come first.

    A person can have hundreds of pods, and someone else with a longer name must not get lost among them.
    """
    word = re.compile(rf"(?<!{_LETTER}){_LETTER}*(?:{eraser.anywhere.removeprefix('(?i)')}){_LETTER}*", re.I)
    names: dict[str, set[str]] = defaultdict(set)
    for text in {text for one in sightings for _, text in one.values}:
        for found in word.finditer(text):
            before, after = _END_OF_NAME.split(text[: found.start()])[-1], _END_OF_NAME.split(text[found.end() :])[0]
            names[found[0]].add(before + found[0] + after)
    return {one: sorted(names[one], key=lambda name: (len(name), name)) for one in sorted(names)}
