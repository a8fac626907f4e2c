"""Gives closed months the dimensions, departments and tables that came after their close. No amount changes."""

from collections.abc import Sequence

import pyarrow.parquet as pq

from finops.closing.periods import Periods
from finops.common.days import month_span
from finops.common.errors import listing
from finops.config.dimensions import Dimension
from finops.engine.database import Rows
from finops.stages.filling import TAGS, fill_states, fill_tags, fill_tree, fill_use
from finops.stages.inputs.team_inputs import directory_inputs, parent_rows
from finops.stages.ledger_tables import Ledger
from finops.store.migrations.older_closes import left_renamed_teams_out
from finops.store.snapshots import Tables


def added_dimensions(periods: Periods, month: str) -> list[str]:
    at_close = periods.as_closed(month).settings.dimensions if "tagged_cost" in periods.closed[month].close.rows else []
    return _missing(periods.workspace.settings.dimensions, [one.source for one in at_close])


def _missing(dimensions: list[Dimension], held: Sequence[object]) -> list[str]:
    return [one.name for one in dimensions if one.source not in held]


def filled_ledger(periods: Periods, month: str, revised: Tables | None) -> Ledger:
    """`revised` is the month worked out again from its inputs, if they are all there."""
    closed = periods.closed[month]
    ledger = _with_tags(periods, Ledger.of(month, closed.tables, closed), revised)
    with ledger.path("tagged_cost").open("rb") as file:
        if ledger.filled or "unused_cost" not in pq.read_schema(file).names:
            ledger = ledger.filled_with(fill_use(periods.data, ledger))
    if "gpu_time" not in ledger.manifest.tables:
        ledger = ledger.filled_with(fill_states(periods.data, ledger))
    return _with_tree(periods, ledger)


def unfilled_rows(ledgers: list[Ledger]) -> Rows:
    return [
        {
            "month": month_span(one.month)[0],
            "dimensions": listing(tables.notes["added"]),
            "cost": tables.notes["unfilled"],
        }
        for one in ledgers
        for tables in one.filled
        if tables.notes.get("unfilled")
    ]


def _with_tags(periods: Periods, ledger: Ledger, revised: Tables | None) -> Ledger:
    added = added_dimensions(periods, ledger.month)
    if not added and "tagged_cost" in ledger.manifest.tables:
        return ledger
    # The inputs are gone, so the dimensions that were filled in while they were there are kept.
    if not revised and (last := periods.data.snapshot(TAGS, ledger.month).current(None)):
        ledger = ledger.filled_with(last)
        added = _missing(periods.workspace.settings.dimensions, last.notes["dimensions"])
        if not added:
            return ledger
    tags = fill_tags(periods.data, periods.workspace, ledger, added, [revised] if revised and added else [])
    return Ledger.of(ledger.month, periods.closed[ledger.month].tables, ledger.closed).filled_with(tags)


def _with_tree(periods: Periods, ledger: Ledger) -> Ledger:
    """A month keeps the tree of its close or its restatement. If that had no departments, it takes today's."""
    month, at_close = ledger.month, periods.as_closed(ledger.month).settings.teams
    kept, today = periods.workspace_for(month).settings.teams, periods.workspace.settings.teams
    teams = next((one for one in (kept, today) if parent_rows(one, month)), kept)
    is_same = parent_rows(teams, month) == parent_rows(at_close, month) and "team_tree" in ledger.manifest.tables
    # No correction can put a renamed team back into its department, so such a tree is made again.
    if is_same and teams.has_departments and left_renamed_teams_out(periods.closed[month]):
        is_same = not any(row["successor"] for row in directory_inputs(teams, month)["entry_fallback"])
    if is_same:
        return ledger
    return ledger.filled_with(fill_tree(periods.data, periods.workspace.with_settings(teams=teams), ledger))
