"""Turns the facts of a month into its ledger and the tables that are made from it."""

from functools import partial

from finops import __version__, schema
from finops.config.workspace import Workspace
from finops.days import month_before
from finops.each_day import each_day
from finops.engine import model_version
from finops.model.allocate import allocate_day
from finops.model.books import Books, Trial
from finops.model.integrity import require_unchanged
from finops.model.ledgers import CHECKS, Ledger, all_months, as_declared
from finops.model.month_facts import MonthFacts
from finops.model.month_inputs import month_inputs
from finops.model.revise import NO_REVISIONS, Revisions, lost_inputs, revise
from finops.store.data_folder import DataFolder
from finops.store.snapshots import draft_snapshot, fingerprint


def refresh_days(workspace: Workspace) -> None:
    """Does ahead of `settle`, without its lock and in parallel, the pricing that it would do one day at a time."""
    books, days = Books(workspace), []
    for month in books.days:
        closed, facts = books.closed.get(month), MonthFacts(books, month)
        if not facts.remembered() and not (closed and (closed.expired.exists() or lost_inputs(closed, facts))):
            days += facts.days
    for _ in each_day(days, partial(allocate_day, books)):
        pass


def settle(workspace: Workspace, trial: Trial | None = None) -> list[Ledger]:
    """Brings every open day up to date, so that no month mixes two price books or sets of rules."""
    with DataFolder(workspace).lock():
        books = Books(workspace, trial)
        require_unchanged(books)
        ledgers = {month: Ledger.of(month, closed.tables, closed) for month, closed in books.closed.items()}
        for month in books.open_months:
            revisions = revise(books) if month == books.booking_month else NO_REVISIONS
            ledger = _settle_month(books, month, ledgers.get(month_before(month)), revisions)
            has_rows = month in books.days or ledger.rows("ledger") or ledger.rows("findings")
            if has_rows or (trial and trial.closing == month):
                ledgers[month] = ledger
        return list(ledgers.values())


def settled(workspace: Workspace) -> list[Ledger]:
    """The open months as `settle` last left them."""
    books = Books(workspace)
    return [Ledger.of(month, last) for month in books.open_months if (last := books.target("ledger", month).last())]


def _settle_month(books: Books, month: str, prior: Ledger | None, revisions: Revisions) -> Ledger:
    """The month before gives forecasts and anomalies their history. No charge depends on it."""
    status = "closed" if books.trial and books.trial.closing == month else "open"
    inputs, facts = month_inputs(books.workspace, month, status), MonthFacts(books, month)
    history = prior and prior.manifest.tables["ledger"].checksum

    def made_from() -> str:
        sources = inputs, facts.content(), history, revisions.content
        return fingerprint(__version__, model_version(), schema.tables(), sources)

    if current := books.current("ledger", month, made_from(), verify=True):
        return Ledger.of(month, current)
    with facts.loaded() as engine:
        engine.provide_rows(inputs)
        revisions.provide(engine)
        engine.provide_view("prior_ledger", f"from {all_months([prior] if prior else [], 'ledger')}")
        queries = {name: as_declared(engine, name) for name in schema.tables()}
        notes: dict[str, object] = {
            check: [", ".join(f"{key} {value}" for key, value in row.items()) for row in engine.read(check)[:20]]
            for check in CHECKS
        }
        notes["cost"] = engine.value("select coalesce(sum(cost), 0)::double from ledger")
        draft, manifest = draft_snapshot(engine, queries, made_from(), notes)
        return Ledger.of(month, books.target("ledger", month).commit(draft, manifest))
