"""Works closed months out again from today's inputs and price book. `sql/corrections/` books the difference."""

from dataclasses import dataclass
from functools import cached_property

import msgspec

from finops import __version__, schema
from finops.days import month_span
from finops.engine import Engine, Rows, model_version
from finops.errors import listing
from finops.model.basis import Basis, adjustments_of, bases_at, basis_of
from finops.model.books import Books
from finops.model.ledgers import all_months, as_declared
from finops.model.month_facts import MonthFacts
from finops.model.month_inputs import month_inputs
from finops.store.closed import ClosedMonth
from finops.store.snapshots import Tables, draft_snapshot, fingerprint

_COMPARED = ("namespace_cost", "recovered_cost", "findings")


@dataclass(frozen=True)
class Revisions:
    """The closed months as they would come out now. Empty for a month that takes no corrections."""

    closed: list[ClosedMonth]
    revised: dict[str, Tables]
    lost: dict[str, list[str]]
    """Inputs that a close rested on, and that are gone. None are named if they expired and adjustments have changed."""

    @cached_property
    def _booked(self) -> dict[str, Basis]:
        return bases_at(self.closed[-1]) if self.closed else {}

    @property
    def bases(self) -> dict[str, Basis]:
        return self._booked | {
            month: msgspec.convert(tables.manifest.notes["basis"], Basis) for month, tables in self.revised.items()
        }

    @cached_property
    def inputs(self) -> dict[str, Rows]:
        bases = self.bases
        return {
            "revised_month": [
                {"month": month_span(month)[0], "cause": bases[month].cause_since(self._booked[month])}
                for month in self.revised
            ],
            "unrevised_month": [
                {"month": month_span(month)[0], "lost": listing(names, most=3) if names else None}
                for month, names in self.lost.items()
            ],
        }

    @property
    def content(self) -> str:
        tables = [one.manifest.content for one in self.revised.values()]
        return fingerprint([one.seal for one in self.closed], tables, self.inputs)

    def provide(self, engine: Engine) -> None:
        engine.provide_rows(self.inputs)
        for name in _COMPARED:
            engine.provide_view(f"revised_{name}", f"from {all_months(self.revised.values(), name)}")
        for name in (*_COMPARED, "corrections"):
            engine.provide_view(f"closed_{name}", f"from {all_months([one.tables for one in self.closed], name)}")


NO_REVISIONS = Revisions([], {}, {})


def lost_inputs(closed: ClosedMonth, facts: MonthFacts) -> list[str]:
    """Without them the month would come out too low, and teams would be refunded what they did use."""
    held = {one.name for one in facts.partitions if one.path.exists() or one.discard_mark.exists()}
    return [name for name in bases_at(closed)[closed.month].inputs if name not in held]


def revise(books: Books) -> Revisions:
    """Call with the workspace lock held."""
    revised: dict[str, Tables] = {}
    lost: dict[str, list[str]] = {}
    for month, closed in books.closed.items():
        if closed.expired.exists():
            if closed.expired.read_text() != adjustments_of(books, month):
                lost[month] = []
            continue
        facts = MonthFacts(books, month)
        if missing := lost_inputs(closed, facts):
            lost[month] = missing
            # What has been booked stays booked.
            if last := books.data.snapshot("revised", month).last():
                revised[month] = last
        else:
            revised[month] = _revise_month(books, closed, facts)
    return Revisions(list(books.closed.values()), revised, lost)


def _revise_month(books: Books, closed: ClosedMonth, facts: MonthFacts) -> Tables:
    month = closed.month

    def made_from() -> str:
        return fingerprint(__version__, model_version(), schema.tables(), closed.seal, facts.content())

    if current := books.current("revised", month, made_from(), verify=True):
        return current
    with facts.loaded() as engine:
        engine.provide_rows(month_inputs(books.terms(month), month))
        NO_REVISIONS.provide(engine)
        queries = {name: as_declared(engine, name) for name in _COMPARED}
        notes = {"basis": msgspec.to_builtins(basis_of(engine, books, month, bases_at(closed)[month]))}
        return books.target("revised", month).commit(*draft_snapshot(engine, queries, made_from(), notes))
