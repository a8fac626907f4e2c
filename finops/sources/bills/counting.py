"""Works out the rows of a month that count, from what is stored and what the files have."""

import uuid
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
from msgspec.structs import replace

from finops.engine.database import Engine, Rows, scan
from finops.sources.bills.members import Member
from finops.sources.bills.order import Order
from finops.sources.bills.reader import Reader
from finops.sources.bills.restating import Restatement

Share = tuple[date, bool]
"""A file's rows of one day: those that span days, or the others."""


@dataclass(frozen=True)
class Counted:
    rows: Path
    members: dict[str, Member]
    """Without those that are gone and have no row left."""
    days: dict[str, set[date]]
    """On which each member has rows that count."""
    left_out: dict[str, dict[str, Decimal]]
    """The billed cost that each member lost, by currency."""


def count_rows(
    order: Order,
    month: date,
    members: dict[str, Member],
    stored: dict[str, str],
    restatements: list[Restatement],
    reader: Reader,
    doubted: set[str],
) -> Counted:
    """`stored` has the held name of each member whose stored rows serve. The `doubted` are read, for their cost."""
    with order.data.engine(is_large=False) as engine:
        held = f"({order.held[month].partition.query()})" if stored else None
        restatements = _possible(engine, held, stored, restatements)
        restated: dict[str, set[Share]] = defaultdict(set)
        for one in restatements:
            for name in one.export.members:
                restated[name].add((one.day, one.spans_days))
        # Rows that had been replaced are no longer stored, so a file is read again if they may count.
        stored = {
            name: held_name
            for name, held_name in stored.items()
            if members[name].former_name or (restated[name] >= set(members[name].restated) and name not in doubted)
        }
        parts = []
        if fresh := reader.rows(sorted(members.keys() - stored.keys())):
            parts.append(f"select * exclude (month) from {scan(fresh)} where month = date '{month}'")
        if stored:
            engine.provide_arrow("names", pa.table({"name": list(stored), "file": list(stored.values())}))
            parts.append(f"select * exclude (name, file), name as file from {held} join names using (file)")
        engine.provide_view("delivered_bill_row", " union all by name ".join(parts))
        engine.provide_rows({"bill_restatement": _as_rows(restatements)})
        engine.build("counted_bill_row")
        path = order.scratch / f"{uuid.uuid4().hex}.parquet"
        engine.write(f"select date '{month}' as month, * from counted_bill_row", path, bulk=True)
        query = f"select file, list(distinct day) from {scan([path])} group by file"
        days = {name: set(own) for name, own in engine.execute(query).fetchall()}
        left_out = _left_out(engine, path, doubted) if doubted else {}
    kept = {
        name: replace(one, restated=sorted(restated[name]))
        for name, one in members.items()
        if name in days or not one.former_name
    }
    return Counted(path, kept, days, left_out)


def _possible(
    engine: Engine, held: str | None, stored: dict[str, str], restatements: list[Restatement]
) -> list[Restatement]:
    """A file that is gone replaces nothing on a day of which it has no rows left, unless its manifest vouches."""
    if not (held and any(one.successor.is_gone for one in restatements)):
        return restatements
    left = set(engine.execute(f"select distinct file, day, spans_days from {held}").fetchall())
    return [
        one
        for one in restatements
        if one.successor.run
        or not one.successor.is_gone
        or any((stored[name], one.day, one.spans_days) in left for name in one.successor.members)
    ]


def _as_rows(restatements: list[Restatement]) -> Rows:
    return [
        {
            "files": list(one.export.members),
            "successors": list(one.successor.members),
            "day": one.day,
            "spans_days": one.spans_days,
            "is_whole": one.is_whole,
            "spares_use": one.spares_use,
            "is_for_all_accounts": one.is_for_all_accounts,
        }
        for one in restatements
    ]


def _left_out(engine: Engine, counted: Path, names: set[str]) -> dict[str, dict[str, Decimal]]:
    query = f"""
        select file, map_from_entries(list((currency, cost))) from (
            select file, currency, sum(cost) as cost from (
                select file, currency, billed_cost as cost from delivered_bill_row
                union all select file, currency, -billed_cost from {scan([counted])}
            ) where list_contains(?, file) group by all
        ) group by file
    """
    return dict(engine.execute(query, sorted(names)).fetchall())
