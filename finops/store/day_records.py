"""The record of which days have been run, and of the gaps that were accepted on them.

Nothing else can tell: a day may have stored inputs and have failed, or have none and be booked as a gap.
"""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import duckdb
import msgspec

from finops.engine.database import open_engine, quote_text
from finops.store.atomic import drafting, locked, read_notes


@dataclass(frozen=True)
class DayRecords:
    folder: Path
    lock: Path

    def days(self) -> list[date]:
        return sorted(date.fromisoformat(path.stem) for path in self.folder.glob("????-??-??.json"))

    def accepted_gaps(self, day: date) -> list[str]:
        """The clusters that had no holdings at all."""
        return read_notes(self.folder / f"{day}.json", list[str]).get("accepted_gaps", [])

    def add(self, day: date, accepted_gaps: list[str]) -> None:
        path = self.folder / f"{day}.json"
        if not path.exists() or self.accepted_gaps(day) != accepted_gaps:
            with locked(self.lock), drafting() as drafts:
                drafts.add(path).write_bytes(msgspec.json.encode({"accepted_gaps": accepted_gaps}))


def published_days(warehouse: Path) -> dict[date, list[str]]:
    """The days that a warehouse has priced, each with the gaps that format 2 had accepted. Empty if unreadable."""
    if warehouse.is_file():
        with open_engine() as engine, suppress(duckdb.Error):
            engine.connection.execute(f"attach {quote_text(warehouse)} as warehouse (read_only)")
            query = """
                select day, coalesce(list(name order by name) filter (kind = 'opencost' and hours_seen = 0), []) as gaps
                from (select distinct day from warehouse.node_price) left join warehouse.coverage using (day)
                group by day
            """
            return {row["day"]: row["gaps"] for row in engine.rows(query)}
    return {}
