"""Turns the facts of a month into its ledger and the tables that are made from it."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

from finops import __version__, schema
from finops.config.workspace import Workspace
from finops.days import days_between, month_before, month_of, month_span
from finops.each_day import each_day
from finops.engine import Engine, Rows, model_version, quote_name, scan
from finops.errors import FinopsError, listing
from finops.model.allocate import FACTS, allocate_day
from finops.store.data_folder import DataFolder
from finops.store.snapshots import Manifest, Snapshot, draft_snapshot, fingerprint

CHECKS = {
    "money_violation": "Money is not conserved",
    "focus_violation": "The FOCUS rows break a rule",
}


@dataclass(frozen=True)
class Ledger:
    """One month, settled."""

    month: str
    snapshot: Snapshot
    manifest: Manifest

    def path(self, table: str) -> Path:
        return self.snapshot.path(self.manifest, table)


def _days_run(workspace: Workspace) -> list[date]:
    return list(filter(workspace.settings.accounts_for, DataFolder(workspace).days_run()))


def refresh_days(workspace: Workspace) -> None:
    """Does ahead of `settle`, without its lock and in parallel, the pricing that it would do one day at a time."""
    for _ in each_day(_days_run(workspace), partial(allocate_day, workspace)):
        pass


def settle(workspace: Workspace) -> list[Ledger]:
    """Brings every day that was ever run up to date, so that no month mixes two price books or sets of rules."""
    data = DataFolder(workspace)
    with data.lock():
        months = defaultdict(list)
        for day in _days_run(workspace):
            months[month_of(day)].append(day)
        ledgers: dict[str, Ledger] = {}
        for month, days in months.items():
            ledgers[month] = _settle_month(workspace, data, days, ledgers.get(month_before(month)))
        return list(ledgers.values())


def settled(workspace: Workspace) -> list[Ledger]:
    """The ledgers as `settle` last left them."""
    snapshots = {month: DataFolder(workspace).ledger(month) for month in map(month_of, _days_run(workspace))}
    return [Ledger(month, one, manifest) for month, one in snapshots.items() if (manifest := one.manifest())]


def violations(ledgers: list[Ledger], check: str) -> list[str]:
    return [f"{ledger.month}: {text}" for ledger in ledgers for text in ledger.manifest.notes[check]]


def failed_check(check: str, found: list[str]) -> FinopsError:
    return FinopsError(
        f"{CHECKS[check]}, so nothing was published: {listing(found, most=3)}. "
        "This is a fault in finops; please report it with this message."
    )


def _month_inputs(workspace: Workspace, month: str) -> dict[str, Rows]:
    settings, office = workspace.settings, workspace.settings.waste.office_hours
    days = [day for day in days_between(*month_span(month)) if day >= (settings.start or day)]
    return {
        "run_month": [
            {
                "month": days[0].replace(day=1),
                "first_day": days[0],
                "days_expected": len(days),
                "organisation": settings.organisation,
                "currency": settings.currency,
                "idle_minutes": settings.waste.idle_minutes,
                "office_from": office.since,
                "office_until": office.until,
                "office_timezone": office.timezone,
            }
        ],
        "team_entry": [
            {"team": team, "cost_centre": entry.cost_centre, "budget": entry.budget_per_month}
            for team, entry in settings.teams.directory_on(days[-1]).items()
        ],
        "finding_code": [{"code": entry.code, "severity": entry.severity} for entry in schema.finding_codes()],
    }


def _settle_month(workspace: Workspace, data: DataFolder, days: list[date], prior: Ledger | None) -> Ledger:
    """The month before gives forecasts and anomalies their history. No charge depends on it."""
    month = month_of(days[0])
    inputs, snapshot = _month_inputs(workspace, month), data.ledger(month)
    facts = {day: allocate_day(workspace, day, verify=True) for day in days}
    contents = [(day, manifest.content) for day, manifest in facts.items()]
    history = prior and prior.manifest.tables["ledger"]
    made_from = fingerprint(__version__, model_version(), schema.tables(), inputs, contents, history)
    if current := snapshot.current(made_from, verify=True):
        return Ledger(month, snapshot, current)
    with data.engine() as engine:
        engine.provide_rows(inputs)
        for name in FACTS:
            engine.provide_table(name, f"from {scan([data.facts(day).path(facts[day], name) for day in days])}")
        engine.build("ledger")
        engine.provide_view("prior_ledger", f"from {scan([prior.path('ledger')])}" if prior else "from ledger limit 0")
        queries = {name: _as_declared(engine, table) for name, table in schema.tables().items()}
        notes: dict[str, object] = {
            check: [", ".join(f"{key} {value}" for key, value in row.items()) for row in engine.read(check)[:20]]
            for check in CHECKS
        }
        notes["cost"] = engine.value("select coalesce(sum(cost), 0)::double from ledger")
        draft, manifest = draft_snapshot(engine, queries, made_from, notes)
        snapshot.commit(draft, manifest)
    return Ledger(month, snapshot, manifest)


def _as_declared(engine: Engine, table: schema.Table) -> str:
    """The relation with exactly the declared columns and types, in the order of its key."""
    engine.build(table.name)
    has_currency = "currency" in engine.connection.table(table.name).columns

    def value(column: schema.Column) -> str:
        if column.name == "currency" and not has_currency:
            return "(select currency from run_month)"
        return "null" if column.is_unused else quote_name(column.name)

    columns = ", ".join(f"cast({value(one)} as {one.sql_type}) as {quote_name(one.name)}" for one in table.columns)
    return f"select {columns} from {table.name} order by {', '.join(map(quote_name, table.key))}"
