"""Turns a day's answers into tables, with a few columns that only the merge reads. `copy_rank` numbers the answers."""

from datetime import date

import pyarrow as pa

from finops.sources.slurm.answer import Answer, Run, Wait
from finops.sources.slurm.coverage import DAY_SECONDS, day_span
from finops.sources.slurm.outages import OutageAnswer
from finops.store.datasets import SCHEMAS

_COPY_RANK = pa.field("copy_rank", pa.int64())
_JOBS = pa.schema([*SCHEMAS["job"], _COPY_RANK, ("zone_set", pa.string())])


def _in_seconds(schema: pa.Schema) -> pa.Schema:
    return pa.schema(one.with_type(pa.timestamp("s")) if one.name.endswith("_at") else one for one in schema)


def _ranked(rows: list[dict[str, object]], dataset: str) -> pa.Table:
    schema = SCHEMAS[dataset].append(_COPY_RANK)
    return pa.Table.from_pylist(rows, _in_seconds(schema)).cast(schema)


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
    tables = [_in_seconds(_JOBS).empty_table()]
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
        tables.append(pa.table(columns, schema=_in_seconds(_JOBS)))
    return pa.concat_tables(tables).cast(_JOBS)


def waits(found: list[Answer], day: date) -> pa.Table:
    """Returns the waits for devices that no run of the day shows. A row without a job says that waits are known."""
    start, end = day_span(day)
    covering = [answer for answer in found if answer.covers_any_of(start, end)]
    is_known = bool(covering) and all(answer.shows_waits for answer in covering)
    rows: list[dict[str, object]] = [{"copy_rank": 1}] * is_known
    for rank, answer in enumerate(found, 1):
        later = [Wait.of(run) for run in answer.runs if (run.eligible_at or end) < end <= run.started_at]
        rows += [
            wait._asdict() | {"seen_at": None if wait.ended_at else min(answer.asked_at, end), "copy_rank": rank}
            for wait in (*answer.waits, *later)
            if wait.gres and max(wait.eligible_at, start) < min(wait.ended_at or answer.asked_at, end)
        ]
    return _ranked(rows, "job_wait")


def outages(found: list[OutageAnswer], day: date) -> pa.Table:
    """A row without a node says that the list was read for the day. `is_over` marks what can no longer change."""
    end = day_span(day)[1]
    rows: list[dict[str, object]] = []
    for rank, answer in enumerate(sorted(found, key=lambda one: one.asked_at), 1):
        listed = {"entity": answer.entity, "copy_rank": rank}
        rows += [listed] * answer.is_of_the_day
        for one in answer.outages:
            is_over = one.ended_at is not None and one.ended_at <= answer.asked_at
            # One that ended before the day is given too, as it ends a copy that is held as open.
            if one.started_at < end and (is_over or answer.is_of_the_day):
                rows.append(one._asdict() | listed | {"is_over": is_over})
    return _ranked(rows, "outage")
