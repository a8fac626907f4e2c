"""Reads each file of a FOCUS bill at most once, and remembers what it found for as long as the file is unchanged."""

import re
from pathlib import Path

import msgspec

from finops.common.side_by_side import side_by_side
from finops.sources.bills.listing import BillFile
from finops.sources.bills.order import Order
from finops.sources.bills.summing import Summary, sum_file
from finops.store.atomic import read_notes, write_atomically
from finops.store.digests import fingerprint


class Reader:
    def __init__(self, order: Order, files: list[BillFile]) -> None:
        self._order, self._cache = order, order.data.cache(f"bill-{order.bill.name}")
        self._keys = {file: fingerprint(file.name, file.stamp, order.reading)[:32] for file in files}
        self._saved = read_notes(self._cache, Summary)
        self._known = {file: self._saved[key] for file, key in self._keys.items() if key in self._saved}
        self._rows: dict[str, Path | None] = {}

    def close(self) -> None:
        """Saves the summaries of the files that are there, and forgets the others."""
        if (known := {self._keys[file]: summary for file, summary in self._known.items()}) != self._saved:
            write_atomically(self._cache, msgspec.json.encode(known))

    def summaries(self, files: list[BillFile]) -> dict[BillFile, Summary]:
        usable = {file for file, known in self._known.items() if self._order.replaced.isdisjoint(known.months)}
        self._read([file for file in files if file not in usable])
        return {file: self._known[file] for file in files}

    def rows(self, names: set[str]) -> list[Path]:
        """Returns the files of summed rows for these stored names."""
        self._read([file for file in self._keys if file.stored_name in names and file.stored_name not in self._rows])
        return [path for name in sorted(names) if (path := self._rows[name])]

    def _read(self, files: list[BillFile]) -> None:
        def read(file: BillFile) -> None:
            self._known[file], self._rows[file.stored_name] = sum_file(self._order, file)

        # In a folder of our own exports, the FOCUS file gives the most telling refusal.
        files = sorted(files, key=lambda file: not re.search(r"(^|/)focus\.(csv|parquet)$", file.name))
        list(side_by_side(read, files))
