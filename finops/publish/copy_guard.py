"""Keeps a copy from losing a close, a restatement or a day. After a lost disk, it may be all that is left of them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path

from finops.common.days import DAY, day_ranges, days_between, month_span, today
from finops.common.errors import FinopsError, listing
from finops.config.workspace import Workspace
from finops.engine.database import Engine, scan
from finops.store.closed import ClosedMonth
from finops.store.conform import all_months
from finops.store.data_folder import DataFolder
from finops.views.report import Report

Seen = tuple[date, str, float, int]
"""This is a day, a source, the share of the day that it saw, and the number of its records."""
DAY_TABLES = ("focus", "coverage", "node_price", "periods")
"""These tables show which days a copy has."""


class LostCloseError(FinopsError):
    """A copy has a close, a restatement or days that the workspace lacks."""


@dataclass
class Copy:
    """This describes what a bucket, a database or a folder of Parquet files holds."""

    place: str
    elsewhere: str
    """This tells the user how to publish to another place."""
    charged_days: Callable[[str], Iterable[date]]
    """Given a month, it reads the days with charges from then on. It is called only if the workspace lacks days."""
    months: list[str] = field(default_factory=list)
    closes: dict[str, str | None] = field(default_factory=dict)
    """Each closed month has the SHA-256 of its manifest, or None if the copy does not say."""
    restated: dict[str, str] = field(default_factory=dict)
    """Each restated month has the time of its latest restatement."""
    seen: list[Seen] = field(default_factory=list)
    """This covers the open days, and the days that were `seen_late`."""


def refuse_loss(workspace: Workspace, copy: Copy, closes: Mapping[str, str]) -> None:
    """Fails if the copy has more than the workspace, whose `closes` are about to be written to it."""
    data = DataFolder(workspace)
    closed, held = data.closed_months(), copy.closes
    own = {
        month: [None, seal, *(closed[month].former_seals if month in closed else [])] for month, seal in closes.items()
    }
    if lost := sorted(month for month, seal in held.items() if seal not in own.get(month, [])):
        raise LostCloseError(
            f"{copy.place} has a close of {listing(lost)} that this workspace has not published, so it was left as it "
            f"is. Restore {data.closed_dir} from a backup that has it, and run `finops run`. Without such a backup, "
            f"keep that copy as the record, and {copy.elsewhere}."
        )
    if lost := [month for month, one in closed.items() if copy.restated.get(month, "") > one.restated_at]:
        raise LostCloseError(
            f"{copy.place} has a restatement of {listing(lost)} that this workspace lacks, so it was left as it is. "
            f"Restore {data.closed_dir} from a later backup and run `finops run`, or put the rules back into "
            "finops.yaml and `finops restate` the month again."
        )
    if days := _lost_days(workspace, copy, after=max(closed, default="")):
        raise LostCloseError(
            f"{copy.place} has days, or parts of days, that this workspace lacks, so it was left as it is: "
            f"{day_ranges(days)}. Run them, or restore {data.root / 'inputs'} from a backup. If neither has them, keep "
            f"that copy as the record, and {copy.elsewhere}."
        )


def _lost_days(workspace: Workspace, copy: Copy, after: str) -> set[date]:
    data, lost = DataFolder(workspace), set()
    run, most_seen = data.days_run(), cache(data.day_records.most_seen)
    for month in (month for month in copy.months if month > after):
        first, last = month_span(month)
        days = set(filter(workspace.settings.accounts_for, days_between(first, min(last, today() - DAY))))
        if lacking := days.difference(run):
            lost |= lacking.intersection(copy.charged_days(month))
    for day, source, share, records in copy.seen:
        # A workspace that once had as much has given it up on purpose, as with --replace-inputs.
        most_share, most_records = most_seen(day).get(source, (share, records))
        if workspace.settings.accounts_for(day) and (share > most_share or records > most_records):
            lost.add(day)
    return lost


def closes_of(workspace: Workspace, report: Report | None = None) -> dict[str, str]:
    """Returns each close's seal. Given the warehouse's report, it returns only those that are published as frozen."""
    closed = DataFolder(workspace).closed_months()
    return {month: one.seal for month, one in closed.items() if not report or _is_published(one, report)}


def _is_published(closed: ClosedMonth, report: Report) -> bool:
    query = f"""
        select count(*) = 0 from {all_months([closed.tables], "team_cost")}
        anti join team_cost using (day, team, total_cost)
    """
    return report.periods.get(closed.month, {}).get("status") == "closed" and bool(report.engine.value(query))


def restatements_of(workspace: Workspace) -> dict[str, str]:
    return {month: one.restated_at for month, one in DataFolder(workspace).closed_months().items() if one.restated_at}


def charged_days_query(focus: str, month: str) -> str:
    """Both DuckDB and PostgreSQL can run this query, and the next."""
    return f"""
        select distinct cast("ChargePeriodStart" at time zone 'UTC' as date) from {focus}
        where "ChargeCategory" = 'Usage' and "ChargeClass" is null and "ChargePeriodStart" >= '{month}-01 00:00:00+00'
    """


def seen_query(status: str, table: Callable[[str], str] = str) -> str:
    """It asks how much each source had of each priced day. A bill's rows are not counted, as a vendor may sum them."""
    return f"""
        select day, source, share_seen, case when kind = 'bill' then 0 else records end from {table("coverage")}
        where day in (select day from {table("node_price")})
        and cast(date_trunc('month', day) as date) in (select month from {table("periods")} where status = '{status}')
        order by day, source
    """


def charged_days_in(engine: Engine, focus: Path, month: str) -> list[date]:
    return [day for (day,) in engine.execute(charged_days_query(scan([focus]), month)).fetchall()]


def seen_in(report: Report, status: str) -> list[Seen]:
    return report.engine.execute(seen_query(status)).fetchall()


def seen_late(workspace: Workspace, report: Report) -> list[Seen]:
    """Returns the closed days of which a source has given more since. Their frozen `coverage` does not show it."""
    most_seen, late = cache(DataFolder(workspace).day_records.most_seen), []
    for day, source, share, records in seen_in(report, "closed"):
        most_share, most_records = most_seen(day).get(source, (share, records))
        most_records = 0 if source.startswith("bill/") else most_records
        if most_share > share or most_records > records:
            late.append((day, source, most_share, most_records))
    return late
