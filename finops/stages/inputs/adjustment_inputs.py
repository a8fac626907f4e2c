"""The adjustments of one day, as the table that the facts stage reads."""

from datetime import date

from finops.config.fields import nearest
from finops.config.manual_amounts import EVERYONE, Adjustment, ManualAmount
from finops.config.spreadsheet import one_of
from finops.config.workspace import Workspace
from finops.engine.database import Rows


def adjustment_inputs(workspace: Workspace, day: date) -> dict[str, Rows]:
    book = workspace.price_book
    return {
        "adjustment_entry": [
            {
                **{key: getattr(one, key) for key in ("description", "part", "team", "cluster", "namespace")},
                "origin": origin_of(workspace, one),
                "pool": _pool(workspace, one, day),
                "amount": f"{one.amount:.6f}",
                "exchange_rate": book.rate(one.currency, day, f"{one.row.path.name}, row {one.row.number},"),
                "day_number": (day - one.since).days + 1,
                "days": (one.until - one.since).days,
            }
            for one in book.adjustments
            if one.since <= day < one.until
        ]
    }


def origin_of(workspace: Workspace, entry: ManualAmount) -> str | None:
    """A vendor is checked against the rules of its month, which may have been closed under others than today's."""
    if entry.part != "external":
        return entry.origin
    vendors = {model.vendor or model.name for model in workspace.settings.external_models}
    return entry.row.optional("vendor", one_of(vendors, "vendor of an external model in finops.yaml"))


def _pool(workspace: Workspace, adjustment: Adjustment, day: date) -> str | None:
    if adjustment.pool is None:
        return None
    pools = [*(pool.name for pool in workspace.settings.policy_on(day).shared if pool.applies_on(day)), EVERYONE]
    for pool in sorted(pools, key=lambda pool: pool != adjustment.pool):
        if pool.lower() == adjustment.pool.lower():
            return pool
    raise adjustment.row.error(
        "pool", f"the policy of {day} has no pool '{adjustment.pool}'. {nearest(adjustment.pool, pools)}"
    )
