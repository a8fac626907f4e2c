"""Finds and replaces a name in a file, by its format alone."""

import re
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from finops.common.errors import SourceError
from finops.common.person_name import Eraser
from finops.engine.database import Engine, quote_name, quote_text, scan
from finops.sources.files import raw_blocks
from finops.store.atomic import replacing
from finops.store.digests import files_below
from finops.store.erased.rows import erase_parquet, matching_values, parquet_notes

UNREADABLE = (OSError, ValueError, duckdb.Error, pa.ArrowException, zipfile.BadZipFile, SourceError)
_XML_TEXT = re.compile(r"(?<=>)[^<]+")
_OVERLAP_BYTES = 4096


@dataclass(frozen=True)
class Files:
    engine: Engine
    eraser: Eraser

    def matches(self, path: Path) -> Iterator[tuple[str, str]]:
        """Yields the texts that may have the name, each with its column if it is in a table."""
        match path.suffix:
            case ".parquet":
                yield from self._among(parquet_notes(path).values())
                # Most tables of a day are empty.
                with path.open("rb") as file:
                    has_rows = pq.read_metadata(file).num_rows
                yield from matching_values(self.engine, scan([path]), self.eraser.anywhere) if has_rows else []
            case ".duckdb":
                yield from self._in_database(path)
            case ".xlsx":
                with zipfile.ZipFile(path) as book:
                    parts = (book.read(part).decode(errors="replace") for part in book.namelist())
                    yield from self._among("\n".join(_XML_TEXT.findall(part)) for part in parts)
            case ".zip":
                yield from self._in_archive(path)
            case _:
                # Without its zero bytes, a name in UTF-16 reads as in UTF-8.
                blocks = pairwise(chain([b""], (block.replace(b"\0", b"") for block in raw_blocks(path))))
                yield from self._among((last[-_OVERLAP_BYTES:] + one).decode(errors="replace") for last, one in blocks)

    def holds(self, path: Path) -> bool:
        return any(self.eraser.changes(text) for _, text in self.matches(path))

    def _among(self, texts: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Arrow searches ten times as fast as Python, so it picks the lines."""
        for text in texts:
            lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()
            found = lines.filter(pc.match_substring_regex(lines, self.eraser.anywhere))
            yield from (("", line) for line in found.to_pylist())

    def _in_database(self, path: Path) -> list[tuple[str, str]]:
        self.engine.connection.execute(f"attach {quote_text(path)} as searched (type duckdb, read_only)")
        try:
            query = "select schema_name, table_name from duckdb_tables() where database_name = 'searched'"
            tables = [f"searched.{'.'.join(map(quote_name, one))}" for one in self.engine.execute(query).fetchall()]
            return [one for table in tables for one in matching_values(self.engine, table, self.eraser.anywhere)]
        finally:
            self.engine.connection.execute("detach searched")

    def _in_archive(self, path: Path) -> Iterator[tuple[str, str]]:
        with zipfile.ZipFile(path) as archive, self.engine.apart() as engine:
            yield from self._among(archive.namelist())
            for member in (one for one in archive.infolist() if not one.is_dir()):
                unpacked = Path(archive.extract(member, engine.scratch))
                yield from self.matches(unpacked)
                unpacked.unlink()

    def erase(self, path: Path, to: Path) -> bool:
        """Writes the file `to`, which may be `path`. It writes nothing, and returns False, if nothing would change."""
        if path.suffix == ".parquet":
            return erase_parquet(self.engine, self.eraser, path, to) is not None
        if not self.holds(path):
            return False
        with replacing(to) as draft:
            if path.suffix == ".xlsx":
                self._erase_workbook(path, draft)
            else:
                with path.open("rb") as old, draft.open("wb") as new:
                    lines = (self.eraser(line.decode(errors="surrogateescape")) for line in old)
                    new.writelines(line.encode(errors="surrogateescape") for line in lines)
        return True

    def _erase_workbook(self, path: Path, to: Path) -> None:
        with zipfile.ZipFile(path) as old, zipfile.ZipFile(to, "w") as new:
            for part in old.infolist():
                new.writestr(part, _XML_TEXT.sub(lambda text: self.eraser(text[0]), old.read(part).decode()))

    def erase_folder(self, folder: Path) -> list[str]:
        """Erases the name in a folder of exports, and in the names below it. Returns the changed files' new names."""
        changed = []
        for name, path in files_below(folder).items():
            new_name = self.eraser(name)
            if self.erase(path, path) or new_name != name:
                changed.append(new_name)
                (folder / new_name).parent.mkdir(parents=True, exist_ok=True)
                path.replace(folder / new_name)
        for path in [path for path in folder.rglob("*/") if self.eraser.changes(path.name)]:
            with suppress(FileNotFoundError):
                shutil.rmtree(path)
        return changed
