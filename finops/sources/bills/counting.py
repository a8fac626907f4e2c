"""Works out the rows of a month that count, from what is stored and what the files have."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pyarrow as pa
from msgspec.structs import replace

from finops.engine.database import Engine, Rows, scan
from finops.sources.bills.members import Member
from finops.sources.bills.order import Order
from finops.sources.bills.reader import Reader
from finops.sources.bills.restating import Restatement
from finops.sources.bills.summing import save_rows


@dataclass(frozen=True)
class Counted:
    rows: Path
    members: dict[str, Member]
    """A member is left out if it is gone and has no row left."""
    days: dict[str, set[date]]
    """Each member has rows that count on these days."""
    aside: Rows
    """This billed cost is set aside. It is summed by file and currency, with its days."""


def count_rows(
    order: Order,
    month: date,
    members: dict[str, Member],
    stored: dict[str, str],
    restatements: list[Restatement],
    reader: Reader,
) -> Counted:
    """`stored` maps each member whose stored rows can be reused to the name under which they are stored."""
    with order.engine.apart() as engine:
        held = f"({order.held[month].partition.query()})" if stored else None
        restatements = _without_empty_successors(engine, held, stored, restatements)
        restated: dict[str, set[tuple[date, bool]]] = defaultdict(set)
        for one in restatements:
            for name in one.export.members:
                restated[name].add((one.day, one.spans_days))
        doubted = {name for one in restatements if one.is_doubted for name in one.export.members}
        # Rows that had been replaced are no longer stored, so a file is read again if they may count.
        stored = {
            name: held_name
            for name, held_name in stored.items()
            if members[name].former_name or (restated[name] >= set(members[name].restated) and name not in doubted)
        }
        parts = []
        if fresh := reader.rows(members.keys() - stored.keys()):
            parts.append(f"select * exclude (month) from {scan(fresh)} where month = date '{month}'")
        if stored:
            # A file that is gone cannot be read again, so its rows stay aside until they are restated or `deliveries`
            # is add.
            stays = [bool(members[name].former_name) and order.bill.deliveries != "add" for name in stored]
            engine.provide_arrow("names", pa.table({"name": [*stored], "file": [*stored.values()], "stays": stays}))
            columns = "* exclude (name, stays) replace (name as file, is_aside and stays as is_aside)"
            parts.append(f"select {columns} from {held} join names using (file)")
        engine.provide_view("delivered_bill_row", " union all by name ".join(parts))
        engine.provide_rows({"bill_restatement": [one.as_row() for one in restatements]})
        path = save_rows(engine, order, "counted_bill_row")
        totals = engine.rows(
            "select file, is_aside, currency, sum(billed_cost) as cost, list(distinct day) as days "
            f"from {scan([path])} group by all order by all"
        )
    aside, days = [row for row in totals if row["is_aside"]], dict[str, set[date]]()
    for row in totals:
        if not row["is_aside"]:
            days.setdefault(row["file"], set()).update(row["days"])
    left = {row["file"] for row in totals} | {name for name, one in members.items() if not one.former_name}
    kept = {name: replace(one, restated=sorted(restated[name])) for name, one in members.items() if name in left}
    return Counted(path, kept, days, aside)


def _without_empty_successors(
    engine: Engine, held: str | None, stored: dict[str, str], restatements: list[Restatement]
) -> list[Restatement]:
    """A file that is gone replaces nothing on a day of which it has no rows left, unless it had a manifest."""
    if not (held and any(one.successor.is_gone for one in restatements)):
        return restatements
    # Rows that are set aside put no others in doubt, or both sides could be left out.
    query = f"select distinct file, day, spans_days, unnest([false, is_aside is null]) from {held}"
    left = set(engine.execute(query).fetchall())
    return [
        one
        for one in restatements
        if one.successor.run
        or not one.successor.is_gone
        or any((stored[name], one.day, one.spans_days, one.is_doubted) in left for name in one.successor.members)
    ]
