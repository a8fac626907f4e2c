"""A day's files can hold requests of other days. They are added to those days, as no run may come back to them."""

from datetime import date

from finops.config.sources import Gateway
from finops.engine.database import Rows
from finops.sources.files import is_dated
from finops.store.data_folder import DataFolder
from finops.store.digests import fingerprint
from finops.store.inputs import Partition
from finops.store.shared_reports import share_reports

_WITHOUT_SAY_IN_IDS = {"ended_at", "duration_ms", "audio_seconds", "images"}


def mapping_of(gateway: Gateway) -> str:
    """Returns a hash of the field mapping. Read with another, a request can get another id and be stored twice."""
    fields = gateway.fields.model_dump(exclude=_WITHOUT_SAY_IN_IDS)
    return fingerprint(gateway.format, fields, gateway.defaults.model_dump())


def hand_over(data: DataFolder, gateway: Gateway, staged: str, summaries: Rows) -> list[date]:
    """Hands over the staged records of the summarised files. Returns the days that were stored with this mapping."""
    files = [summary["file"] for summary in summaries]
    days = sorted({day for summary in summaries for day in summary["other_days"]})
    logs = [data.partition("request", gateway.name, day) for day in days]
    logs = [log for log in logs if _is_read_alike(log, gateway)]
    for log in logs:
        with data.engine() as engine, log.lock():
            engine.set_variables(fetch_day=log.day)
            engine.provide_view("staged_request", f"from ({staged}) where list_contains({files}, file)")
            engine.provide_view("kept_request", log.query())
            engine.build("other_day_request")
            if (held := log.stored(engine)) and engine.value("select count(*) from other_day_request"):
                # The held rows count as fetched, so that a new request cannot be taken for one that was read anew.
                kept = "select *, copy_time(started_at) as copy_ms from kept_request"
                engine.provide_view("fetched_request", f"{kept} union all by name from other_day_request")
                log.merge(engine, replace=False, notes={**held.notes})
                share_reports(engine, log)
    return [log.day for log in logs]


def _is_read_alike(log: Partition, gateway: Gateway) -> bool:
    if not (held := log.stored_unless_damaged()):
        return False
    # Earlier releases noted no mapping, and a file that is named for no day could repeat all that they stored.
    return held.notes["mapping"] == mapping_of(gateway) if "mapping" in held.notes else is_dated(gateway.files)
