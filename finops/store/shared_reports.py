"""Lets the days of one gateway see each other's reports of a call, so that one that is reported on two counts once.

Each day has a small file of hashes and counts beside its requests. It outlives them, since a later day still needs it.
"""

from dataclasses import replace
from datetime import timedelta
from functools import lru_cache
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from finops.common.days import DAY
from finops.common.errors import SourceError
from finops.engine.database import Engine, quote_text, scan
from finops.store.atomic import replacing
from finops.store.datasets import SCHEMAS
from finops.store.digests import stamp
from finops.store.inputs import Partition

_REPORT = pa.schema(
    {
        "link_key": pa.uint64(),
        "linked_by": pa.string(),
        "request_key": pa.uint64(),
        "started_at": pa.timestamp("us"),
        "call_role": pa.string(),
        "parent_key": pa.uint64(),
        "reporter_key": pa.uint64(),
        "is_call": pa.bool_(),
        "has_failed": pa.bool_(),
        "has_team": pa.bool_(),
        "input_tokens": pa.int64(),
        "tokens": pa.int64(),
        "spend": pa.float64(),
    }
)
_NO_REPORTS = _REPORT.empty_table()
_IS_RESULT = pc.field("linked_by") == "result"
_IS_AGENT = (pc.field("call_role") == "wrapper") & pc.field("is_call")
_AGENT_DAYS = range(1, 8)
"""The calls of an agent are looked for on these days after its start."""
_RESULT_DAYS = 62
"""Older files, which have no link_key, are searched this far back for a batch result. Vendors keep one for a month."""


def _path(log: Partition) -> Path:
    return log.path.parent / "shared" / log.path.name


def share_reports(engine: Engine, log: Partition) -> None:
    """Brings the day's file up to date with its stored requests."""
    # An agent's span is logged when it ends, so the days of its calls may be stored already.
    if _update_reports(engine, log).filter(_IS_AGENT).num_rows:
        for later in filter(Partition.is_readable, _week_from(log, DAY)):
            with engine.apart() as other:
                _update_reports(other, later)


def _update_reports(engine: Engine, log: Partition) -> pa.Table:
    with log.lock():
        reports = _find_reports(engine, log) if log.stored(engine) else _NO_REPORTS
        if reports.num_rows:
            _write(log, reports)
        else:
            _path(log).unlink(missing_ok=True)
        return reports


def _week_from(log: Partition, step: timedelta) -> list[Partition]:
    return [replace(log, day=log.day + step * days) for days in _AGENT_DAYS]


def mark_paid(engine: Engine, log: Partition) -> None:
    """Notes which reads of results the day has paid for, before its inputs expire. The engine must hold those."""
    with log.lock():
        engine.provide_arrow("_own", _read(_path(log)))
        engine.build("restated_report")
        report_id = f"report_id_of({quote_text(log.source)}, request_key, started_at)"
        counts = f"linked_by = 'result' and is_call and {report_id} not in (from restated_report)"
        marked = f"select * replace (if({counts}, 'paid', call_role) as call_role) from _own"
        _write(log, engine.connection.sql(marked).to_arrow_table().cast(_REPORT))


def has_results(log: Partition) -> bool:
    return bool(_read(_path(log)).filter(_IS_RESULT).num_rows)


def _write(log: Partition, reports: pa.Table) -> None:
    with replacing(_path(log)) as draft, draft.open("wb") as file:
        pq.write_table(reports, file, compression="zstd", write_page_checksum=True)


def _find_reports(engine: Engine, log: Partition) -> pa.Table:
    last_week = pa.concat_tables(_read(_path(one)) for one in _week_from(log, -DAY))
    engine.provide_arrow("earlier_agent", last_week.filter(_IS_AGENT))
    engine.provide_view("kept_request", log.query())
    engine.build("cross_day_request")
    if not (roles := {row["call_role"] for row in engine.rows("select distinct call_role from cross_day_request")}):
        return _NO_REPORTS
    earlier = [replace(log, day=log.day - DAY * back) for back in range(1, _RESULT_DAYS) if "result" in roles]
    if unlinked := [one.path for one in earlier if one.is_readable() and "link_key" not in one.columns()]:
        engine.provide_view(
            "unlinked_request", f"select request_key, started_at, outcome, input_tokens from {scan(unlinked)}"
        )
    else:
        engine.provide_arrow("unlinked_request", SCHEMAS["request"].empty_table())
    engine.build("outgoing_report")
    return engine.connection.sql("from outgoing_report order by all").to_arrow_table().cast(_REPORT)


def shared_reports(logs: list[Partition]) -> pa.Table:
    """Returns all reports of the calls that the day shares with another day."""
    tables = [(log.source, _linked_reports(log)) for log in logs] or [("", _NO_REPORTS)]
    return pa.concat_tables(table.append_column("gateway", pa.repeat(name, len(table))) for name, table in tables)


def _linked_reports(log: Partition) -> pa.Table:
    path = _path(log)
    if not (own := _read(path)).num_rows:
        return own
    neighbours = {_path(replace(log, day=log.day + step)) for step in (-DAY, DAY)}
    if own.filter(_IS_AGENT).num_rows:
        neighbours |= set(map(_path, _week_from(log, DAY)))
    others = [_read(one) for one in sorted(neighbours)]
    if own.filter(_IS_RESULT).num_rows:
        distant = set(path.parent.glob("*.parquet")) - neighbours - {path}
        others += [_results(one, stamp(one)) for one in sorted(distant)]
    reports = pa.concat_tables([own, *others])
    elsewhere = reports.filter(pc.field("started_at").cast(pa.date32()) != log.day)
    elsewhere = elsewhere.filter(pc.is_in(elsewhere["link_key"], own["link_key"]))
    return reports.filter(pc.is_in(reports["link_key"], elsewhere["link_key"]))


@lru_cache(maxsize=4096)
def _results(path: Path, state: str) -> pa.Table:
    """Each day with a result looks through all others, so a file is read once for each `state` that it has."""
    return _read(path).filter(_IS_RESULT)


def _read(path: Path) -> pa.Table:
    try:
        with path.open("rb") as file:
            return pq.ParquetFile(file, page_checksum_verification=True).read(use_threads=False).cast(_REPORT)
    except FileNotFoundError:
        return _NO_REPORTS
    except (pa.ArrowException, OSError, ValueError):
        raise SourceError(f"{path} is damaged. Run {path.stem} again, or restore the file from a backup.") from None
