"""Tells a month what later days know of the runs that were still going when it ended."""

from collections.abc import Mapping
from datetime import date

import polars as pl
import pyarrow.parquet as pq

from finops.common.days import DAY, midnight, month_of
from finops.engine.database import Rows
from finops.stages.build import reading
from finops.store.snapshots import Tables

_TABLE = "midnight_run"
_COLUMNS = ["day", "run_key", "ended_ms", "outcome"]


class LaterRuns:
    """A month is given only the rows that change it, so that it is not settled again each night."""

    def __init__(self, facts: Mapping[date, Tables]) -> None:
        self._facts = {day: tables for day, tables in sorted(facts.items()) if _TABLE in tables.manifest.tables}
        self._read: dict[date, pl.DataFrame] = {}

    def of(self, month: str) -> Rows:
        last = max((day for day in self._facts if month_of(day) == month), default=None)
        later = [day for day in self._facts if month_of(day) > month]
        if not (last and later):
            return []
        going = self._runs(last).filter(pl.col("ended_ms").is_null() | (pl.col("outcome") == "unknown"))["run_key"]
        rows: Rows = [{"day": last + DAY}] * (last + DAY in later and len(going) > 0)
        last_seen: dict[int, date] = {}
        for day in later:
            if going.is_empty():
                break
            known = self._runs(day).filter(pl.col("run_key").is_in(going.implode()))
            last_seen |= dict.fromkeys(known["run_key"], day)
            rows += known.filter(pl.col("ended_ms").is_not_null() | (day == later[0])).to_dicts()
            going = going.filter(~going.is_in(known.filter(pl.col("ended_ms").is_not_null())["run_key"].implode()))
        gone = {key: last_seen[key] + DAY for key in going if key in last_seen and last_seen[key] + DAY in self._facts}
        return rows + [
            {"day": day, "run_key": key, "ended_ms": int(midnight(day).timestamp()) * 1000, "outcome": "unknown"}
            for key, day in gone.items()
        ]

    def _runs(self, day: date) -> pl.DataFrame:
        if day not in self._read:
            with reading([path := self._facts[day].path(_TABLE)]), path.open("rb") as file:
                self._read[day] = pl.DataFrame(pq.read_table(file, columns=_COLUMNS))
        return self._read[day]
