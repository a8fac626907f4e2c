"""A month's daily facts, brought up to date only when something that they come from has changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

import msgspec

from finops import __version__
from finops.engine import Engine, model_version, scan
from finops.model.allocate import FACTS, allocate_day
from finops.model.books import Books
from finops.model.day_inputs import DayInputs, partitions_of
from finops.store.atomic import read_notes, write_atomically
from finops.store.snapshots import Tables, fingerprint, stamp


class MonthFacts:
    def __init__(self, books: Books, month: str) -> None:
        self._books = books
        self.days: list[date] = books.days.get(month, [])
        self._memo = books.data.cache(f"facts-{month}")
        self._tables: list[Tables] | None = None
        terms = books.terms(month)
        self.partitions = [one for day in self.days for one in partitions_of(terms, books.data, day)]
        stored = stamp(*(partition.path for partition in self.partitions))
        sources = repr(terms.settings), repr(terms.price_book), self.days, stored
        self._made_from = fingerprint(__version__, model_version(), sources)

    def remembered(self) -> str | None:
        """The content as of the last look, if no file has changed since. It spares a night the days of a year."""
        return read_notes(self._memo, str).get(self._made_from)

    def content(self) -> str:
        return (self._tables is None and self.remembered()) or self._refresh()

    def _refresh(self) -> str:
        if self._tables is None:
            self._tables = [allocate_day(self._books, day, verify=True) for day in self.days]
        content = fingerprint(self.days, [tables.manifest.content for tables in self._tables])
        if not self._books.trial:
            write_atomically(self._memo, msgspec.json.encode({self._made_from: content}))
        return content

    @contextmanager
    def loaded(self) -> Iterator[Engine]:
        """Call with the workspace lock held."""
        self._refresh()
        with self._books.data.engine() as engine:
            if self._tables:
                for name in FACTS:
                    engine.provide_table(name, f"from {scan([tables.path(name) for tables in self._tables])}")
            else:
                # A month that has only corrections so far.
                engine.provide_empty_inputs()
                DayInputs({}, {}).provide_stored(engine)
                engine.build(*FACTS)
            yield engine
