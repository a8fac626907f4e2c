"""Turns a day's answers into tables, with a few columns that only the merge reads. `copy_rank` numbers the answers."""

from datetime import date

import pyarrow as pa

from finops.sources.slurm.answer import Answer, Run
from finops.sources.slurm.coverage import DAY_SECONDS, day_span
from finops.store.datasets import SCHEMAS

_COPY_RANK = pa.field("copy_rank", pa.int64())
_JOBS = pa.schema([*SCHEMAS["job"], _COPY_RANK, ("zone_set", pa.string())])
_JOBS_IN_SECONDS = pa.schema(one.with_type(pa.timestamp("s")) if one.name.endswith("_at") else one for one in _JOBS)


def spans(found: list[Answer], start: int, end: int) -> pa.Table:
    rows = [
        {
            "seen_from": max(answer.start, start) * 10**6,
            "seen_until": min(answer.end, end) * 10**6,
            "remarks": sorted(answer.remarks),
            "copy_rank": rank,
        }
        for rank, answer in enumerate(found, 1)
        if answer.covers_any_of(start, end)
    ]
    return pa.Table.from_pylist(rows, SCHEMAS["job_answer"].append(_COPY_RANK))


def jobs(found: list[Answer], day: date, zone: str, hosts: set[str]) -> pa.Table:
    """`hosts` are the nodes of the suspended jobs. Runs on them are kept whatever their day."""
    start, end = day_span(day)
    tables = [_JOBS_IN_SECONDS.empty_table()]
    for rank, answer in enumerate(found, 1):
        # A run outside the day can still correct a copy that is held.
        runs = [
            run
            for run in answer.runs
            if run.is_within(start - DAY_SECONDS, end + DAY_SECONDS)
            or run.ended_at == run.started_at
            or not hosts.isdisjoint(run.nodes)
        ]
        # A runaway job shows within a day of the day's end. A later time would only make each fetch differ from the
        # last. A suspension may lie anywhere up to the time of the query.
        seen_at = answer.asked_at if hosts else min(answer.asked_at, end + DAY_SECONDS)
        columns = {name: [run[index] for run in runs] for index, name in enumerate(Run._fields)}
        columns["seen_at"] = [None if run.ended_at else seen_at for run in runs]
        read_in = zone if answer.has_local_times else None
        for name, value in {"is_withdrawn": False, "zone": read_in, "zone_set": zone, "copy_rank": rank}.items():
            columns[name] = [value] * len(runs)
        tables.append(pa.table(columns, schema=_JOBS_IN_SECONDS))
    return pa.concat_tables(tables).cast(_JOBS)
