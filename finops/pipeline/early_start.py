"""Refuses a run whose first day seems to have a mistyped year, as it would spend hours on thousands of empty days."""

from datetime import date

from finops.common.days import DAY
from finops.common.errors import ConfigError
from finops.common.run_options import RunOptions
from finops.config.workspace import Workspace
from finops.stages.ingest import ingest, kinds_in_use
from finops.store.data_folder import DataFolder

_YEAR = 366 * DAY


def refuse_early_start(workspace: Workspace, days: list[date], options: RunOptions) -> None:
    """Fetches a suspect first day, and refuses if no source has it. A gateway counts, as it can predate the nodes."""
    first, reason = days[0], _why_suspect(workspace, days)
    if not reason or options.allow_gaps or first in DataFolder(workspace).days_run():
        return
    found = (rows for kind in kinds_in_use(workspace.settings) for _, rows in ingest(workspace, kind, [first], options))
    if not any(list(found)):
        given = "`start` in finops.yaml" if first == workspace.settings.start else "--from"
        raise ConfigError(
            f"No source has data for {first}, {reason}. Check the year of {given}, or add --allow-gaps to run "
            "these days all the same."
        )


def _why_suspect(workspace: Workspace, days: list[date]) -> str | None:
    book = workspace.price_book
    starts = [*(one.in_service for one in book.placements), *(rule.since for rule in book.hardware.rented)]
    earliest = min(starts, default=date.min)
    if earliest - days[0] > _YEAR:
        return f"which is over a year before the first node, of {earliest}"
    # With `start`, days that a source no longer keeps are meant to be booked as unobserved.
    if earliest <= days[0] and days[-1] - days[0] > _YEAR and not workspace.settings.start:
        return f"the first of {len(days):,} days"
    return None
