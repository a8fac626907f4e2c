"""Reads one day of one gateway into the relation `fetched_request`."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date
from pathlib import Path

import pyarrow as pa

from finops.common.days import DAY, finished_hours, midnight
from finops.common.errors import SourceError
from finops.common.progress import counted
from finops.config.sources import Gateway
from finops.config.workspace import Workspace
from finops.engine.database import Engine, Rows
from finops.sources.fetched import Fetched
from finops.sources.files import FileIndex, find_files, is_dated, text_blocks
from finops.sources.gateways.csv_log import csv_records
from finops.sources.gateways.formats import Details, field_paths
from finops.sources.gateways.litellm_api import KEY_ADVICE, SpendLogs
from finops.sources.gateways.litellm_database import SpendTable, open_spend_table
from finops.sources.gateways.malformed import Summaries, malformed_places, refuse_unreadable
from finops.sources.gateways.other_days import hand_over, mapping_of
from finops.sources.gateways.records import is_json, json_records
from finops.sources.gateways.staging import Staging
from finops.sources.http import Server
from finops.store.data_folder import DataFolder

_WIDEST_OFFSET_HOURS = 14
"""A file that is named in local time can hold this many hours of a neighbouring day, and lack the rest."""


@dataclass(frozen=True)
class _LogRead:
    is_present: bool
    """It is false if nothing shows that the log covers the day. A quiet day is present."""
    summaries: Summaries
    """These cover only the day's own files, as flaws in a neighbouring day's file are reported on that day."""
    tally: Rows
    hours_seen: int = 24


def place_of(gateway: Gateway) -> str:
    return f"Gateway {gateway.name}"


@contextmanager
def _open_log(workspace: Workspace, gateway: Gateway) -> Iterator[SpendLogs | SpendTable]:
    place = place_of(gateway)
    if gateway.database_url_env:
        with open_spend_table(gateway, gateway.database_url_env, place, Details.of(workspace)) as table:
            yield table
    else:
        with Server(workspace, gateway, place, quotes_errors=False, key_advice=KEY_ADVICE) as server:
            logs = SpendLogs(server)
            logs.require_all_teams()
            yield logs


def fetch(engine: Engine, workspace: Workspace, gateway: Gateway, day: date, index: FileIndex) -> Fetched:
    details = Details.of(workspace)
    with ThreadPoolExecutor(1) as worker:
        staging = Staging(engine, gateway, day, details, worker)
        if gateway.files:
            log = _read_files(staging, workspace, gateway, day, index)
        else:
            log = _read_server(staging, workspace, gateway, day)
    refuse_unreadable(place_of(gateway), gateway, details, log.summaries)
    index.save()
    unset = [set(summary["unset_fields"]) for summary in log.summaries.values() if summary["has_counted_request"]]
    unfound = [field for field in details.mapped_fields(gateway) if unset and field in set.intersection(*unset)]
    notes = {
        "is_present": log.is_present,
        "malformed_lines": sum(summary["malformed"] for summary in log.summaries.values()),
        "malformed_places": malformed_places(log.summaries),
        "unfound_fields": ", ".join(unfound),
        "tally": json.dumps(log.tally),
        "hours_seen": log.hours_seen if log.is_present else 0,
        "mapping": mapping_of(gateway),
    }
    # What a neighbouring day's file holds of a missing day is charged all the same.
    has_remarks = not log.is_present and bool(log.tally or engine.rows("from fetched_request limit 1"))
    return Fetched(log.is_present, notes, has_remarks=has_remarks)


def reaches_back(workspace: Workspace, gateway: Gateway, day: date) -> bool:
    with _open_log(workspace, gateway) as log:
        return log.has_rows_before(midnight(day) + DAY)


def _read_server(staging: Staging, workspace: Workspace, gateway: Gateway, day: date) -> _LogRead:
    with _open_log(workspace, gateway) as log:
        for records in counted(log.records(midnight(day), midnight(day) + DAY), "pages of a gateway's log"):
            staging.add(records)
        # All pages count as one file, which has no summary if it has no records.
        summaries = dict(zip([gateway.url or "the database"], staging.finish(), strict=False))
        # An empty answer is a quiet day only if the log reaches back before it; else retention may have taken it.
        is_present = any(one["hours_on_day"] for one in summaries.values()) or log.has_rows_before(midnight(day))
    # The table holds each request once, so copies and other days come only from the edges of our own windows.
    tally = [row for row in staging.tally([0]) if row["outcome"] in ("malformed", None)]
    return _LogRead(is_present, summaries, tally, len(finished_hours(day)))


def _read_files(staging: Staging, workspace: Workspace, gateway: Gateway, day: date, index: FileIndex) -> _LogRead:
    start, end = midnight(day), midnight(day) + DAY
    own = set(find_files(workspace, gateway.files, day))
    # A file is named for when it was written, perhaps in local time, so its neighbours can hold some of the day.
    nearby = {path for other in (day - DAY, day + DAY) for path in find_files(workspace, gateway.files, other)}
    is_named = is_dated(gateway.files)
    files = [path for path in sorted(own | nearby) if index.may_hold(path, start, end) or (is_named and path in own)]
    new = {path for path in files if not index.span(path)}
    unfinished = _stage_files(staging, workspace, gateway, files, own)
    summaries = {files[summary["file"]]: summary for summary in staging.finish()}
    for path, summary in summaries.items():
        if summary["unreadable"] > gateway.max_malformed_share * summary["records"]:
            # With so many times unread, the file could hold any day.
            summary["reaches_day"] = True
        elif path not in unfinished and summary["first_at"]:
            index.record(path, summary["first_at"].replace(tzinfo=UTC), summary["last_at"].replace(tzinfo=UTC))

    of_own = {path: summary for path, summary in summaries.items() if path in own}
    most_hours = max((summary["hours_on_day"] for summary in summaries.values()), default=0)
    if is_named:
        # An empty file is a quiet day. One that holds only other days is a stale copy, or misnamed.
        is_present = most_hours > _WIDEST_OFFSET_HOURS or (bool(own) and (most_hours > 0 or not of_own))
    else:
        spans = list(filter(None, map(index.span, own)))
        is_spanned = any(first < end for first, _ in spans) and any(last >= start for _, last in spans)
        is_present = most_hours > 0 or is_spanned

    # A file that is named for no day is handed over when it is new or has changed.
    handing_over = [summary for path, summary in of_own.items() if is_named or path in new]
    handed_over = hand_over(DataFolder(workspace), gateway, staging.query(), handing_over)
    assessed = {_shown(workspace, path): one for path, one in of_own.items() if is_named or one["reaches_day"]}
    return _LogRead(is_present, assessed, staging.tally([one["file"] for one in assessed.values()], handed_over))


def _stage_files(
    staging: Staging, workspace: Workspace, gateway: Gateway, files: list[Path], own: set[Path]
) -> set[Path]:
    """Returns the neighbours' files that could not be read to their end."""
    unfinished = set()
    read_directly = staging.add_tidy_files(dict(enumerate(files)))
    for number, path in counted([one for one in enumerate(files) if one[0] not in read_directly], "files of a gateway"):
        try:
            for records in _file_records(workspace, gateway, path):
                staging.add(records, number)
        except SourceError:
            # Tomorrow's file may be half written. Its own day reports that.
            if path in own:
                raise
            unfinished.add(path)
    return unfinished


def _shown(workspace: Workspace, path: Path) -> str:
    return str(path.relative_to(workspace.root) if path.is_relative_to(workspace.root) else path)


def _file_records(workspace: Workspace, gateway: Gateway, path: Path) -> Iterator[pa.Table]:
    blocks = text_blocks(path)
    head = next(blocks, b"")
    if is_json(head):
        return json_records(path, head, blocks)
    details = Details.of(workspace)
    mapped = list(details.mapped_fields(gateway).values())
    return csv_records(path, head, blocks, field_paths(gateway, details), mapped, workspace.settings.spreadsheets)
