"""No copy may lose a close. A month that a copy has as closed is replaced only by that same close."""

from collections.abc import Mapping

from finops.common.errors import FinopsError, listing
from finops.config.workspace import Workspace
from finops.showback.report import Report
from finops.store.closed import ClosedMonth
from finops.store.conform import all_months
from finops.store.data_folder import DataFolder

Seals = Mapping[str, str | None]
"""Closed months, each with the SHA-256 of its manifest. It is None where a copy does not say."""


class LostCloseError(FinopsError):
    """A copy has a close that the workspace lacks."""


def closes_of(workspace: Workspace, report: Report | None = None) -> dict[str, str]:
    """With the warehouse's report, only those that it has as they were frozen."""
    closed = DataFolder(workspace).closed_months()
    return {month: one.seal for month, one in closed.items() if not report or _is_published(one, report)}


def _is_published(closed: ClosedMonth, report: Report) -> bool:
    if report.periods.get(closed.month, {}).get("status") != "closed":
        return False
    query = f"""
        select count(*) = 0 from {all_months([closed.tables], "team_cost")}
        anti join team_cost using (day, team, total_cost)
    """
    return bool(report.engine.value(query))


def require_closes(workspace: Workspace, own: Seals, held: Seals, place: str, elsewhere: str) -> None:
    """`held` are the copy's, and `elsewhere` says how to publish to another place."""
    if lost := sorted(month for month, seal in held.items() if month not in own or seal not in (None, own[month])):
        raise LostCloseError(
            f"{place} has a close of {listing(lost)} that this workspace has not published, so it was left as it is. "
            f"Restore {DataFolder(workspace).closed_dir} from a backup that has it, and run `finops run`. Without such "
            f"a backup, keep that copy as the record, and {elsewhere}."
        )
