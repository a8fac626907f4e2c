"""Adds the requests that a day's files hold of other days to those days, which no run may come back to."""

from collections.abc import Iterable
from datetime import date

from finops.store.data_folder import DataFolder
from finops.store.shared_reports import share_reports


def hand_over(data: DataFolder, gateway: str, staged: str, days: Iterable[date]) -> list[date]:
    """`staged` is the query of the files' records. Returns the days that were stored, and so have theirs."""
    logs = [data.partition("request", gateway, day) for day in sorted(days)]
    logs = [log for log in logs if log.is_readable()]
    for log in logs:
        with data.engine() as engine, log.lock():
            engine.connection.execute("set variable fetch_day = ?", [log.day])
            engine.provide_view("staged_request", staged)
            engine.provide_view("kept_request", log.query())
            engine.build("stray_request")
            if (held := log.stored(engine)) and engine.value("select count(*) from stray_request"):
                # The held rows count as fetched, so that a stray cannot pass for one of them that was read anew.
                kept = "select *, copy_time(started_at) as copy_ms from kept_request"
                engine.provide_view("fetched_request", f"{kept} union all by name from stray_request")
                log.merge(engine, replace=False, notes={**held.notes})
                share_reports(engine, log)
    return [log.day for log in logs]
