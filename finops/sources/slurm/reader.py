"""Reads one day of one cluster, from sacct or from saved files."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from finops.common.days import DAY, now
from finops.common.errors import SourceError, listing
from finops.config.slurm import Slurm
from finops.config.sources import Cluster
from finops.config.workspace import Workspace
from finops.engine.database import Engine
from finops.sources.fetched import Fetched
from finops.sources.files import FileIndex, find_files, is_dated, text_blocks, whole
from finops.sources.slurm import command, coverage
from finops.sources.slurm.answer import Account, Answer, Run
from finops.sources.slurm.coverage import DAY_SECONDS, Coverage
from finops.sources.slurm.json_answer import read_json
from finops.sources.slurm.text_answer import read_text
from finops.store.inputs import SCHEMAS

_log = logging.getLogger(__name__)
_Row = TypeVar("_Row", Run, Account)


@dataclass(frozen=True)
class _Found:
    answer: Answer
    covers: Coverage


_NOTHING = _Found(Answer(), Coverage(0, 0, 0, frozenset()))


def place_of(cluster: Cluster) -> str:
    return f"Slurm of cluster {cluster.name}"


def parse(place: str, content: bytes, source: Slurm) -> Answer:
    is_json = content[:1000].lstrip().startswith(b"{")
    return read_json(place, content) if is_json else read_text(place, content, source.zone)


def fetch(engine: Engine, workspace: Workspace, cluster: Cluster, day: date, index: FileIndex) -> Fetched:
    assert cluster.slurm
    reader = _Reader(workspace, cluster, day, index)
    found = reader.answers()
    start, end = coverage.day_span(day)
    # Later copies come last.
    found.sort(key=lambda one: one.covers.asked_at)
    jobs = [_job_table(one, rank, day, cluster.slurm.zone.key) for rank, one in enumerate([_NOTHING, *found])]
    spans = [
        {
            "seen_from": max(one.covers.start, start) * 10**6,
            "seen_until": min(one.covers.end, end) * 10**6,
            "remarks": sorted(one.covers.remarks),
        }
        for one in found
        if max(one.covers.start, start) < min(one.covers.end, end)
    ]
    engine.provide_rows({"fetch_day": [{"day": day}]})
    engine.provide_arrow("fetched_job", pa.concat_tables(jobs))
    engine.provide_arrow("fetched_job_answer", pa.Table.from_pylist(spans, SCHEMAS["job_answer"]))
    schema = SCHEMAS["account"].append(pa.field("is_saved", pa.bool_()))
    engine.provide_arrow("fetched_account", pa.Table.from_pylist(reader.accounts(), schema))
    # A day that Slurm has purged looks idle, and must not replace what is stored unasked.
    has_jobs = any(run.started_at < end and (run.ended_at or end) > start for one in found for run in one.answer.runs)
    return Fetched(has_day=bool(spans) and has_jobs, notes={"is_answered": bool(spans)})


def reaches_back(workspace: Workspace, cluster: Cluster, day: date) -> bool:
    assert cluster.slurm
    return bool(_ask(workspace, cluster, command.job_query(cluster.slurm, day)).runs)


def _ask(workspace: Workspace, cluster: Cluster, arguments: list[str]) -> Answer:
    assert cluster.slurm
    output = command.run(place_of(cluster), arguments, cluster.slurm, workspace.root)
    try:
        return parse("its answer", output, cluster.slurm)
    except SourceError as fault:
        raise SourceError(
            f"{place_of(cluster)}: {str(fault).partition('. ')[0]}. "
            "Check that the command passes on its arguments, and prints nothing else."
        ) from None


def _job_table(found: _Found, rank: int, day: date, zone: str) -> pa.Table:
    """The stored columns, and two that only the merge reads."""
    start, end = coverage.day_span(day)
    # A run outside the day can still correct a copy that is held.
    runs = [
        run
        for run in found.answer.runs
        if run.started_at < end + DAY_SECONDS
        and ((run.ended_at or end) >= start - DAY_SECONDS or run.ended_at == run.started_at)
    ]
    columns = {name: [run[index] for run in runs] for index, name in enumerate(Run._fields)}
    # A day after the day's end tells a runaway. Any later time would only make each fetch differ from the last.
    seen_at = min(found.covers.asked_at, end + DAY_SECONDS)
    columns["seen_at"] = [None if run.ended_at else seen_at for run in runs]
    columns["is_withdrawn"] = [False] * len(runs)
    columns["zone"] = [zone if found.answer.has_local_times else None] * len(runs)
    arrays = {
        one.name: pa.array(columns[one.name], pa.timestamp("s") if pa.types.is_timestamp(one.type) else one.type)
        for one in SCHEMAS["job"]
    }
    table = pa.table(arrays).cast(SCHEMAS["job"])
    return table.append_column("copy_rank", pa.repeat(rank, len(runs))).append_column(
        "zone_set", pa.repeat(zone, len(runs))
    )


class _Reader:
    def __init__(self, workspace: Workspace, cluster: Cluster, day: date, index: FileIndex) -> None:
        assert cluster.slurm
        self._workspace, self._cluster, self._source = workspace, cluster, cluster.slurm
        self._day, self._index = day, index
        self._saved_accounts: list[Account] = []
        self._clusters_seen: set[str] = set()

    def answers(self) -> list[_Found]:
        found = self._from_files() if self._source.files else [self._from_command()]
        is_assumed = self._source.timezone is None
        return [_remarked(one, "zone_assumed") if is_assumed and one.answer.has_local_times else one for one in found]

    def accounts(self) -> list[dict[str, object]]:
        saved, asked = self._saved_accounts, []
        for path in find_files(self._workspace, self._source.account_files, self._day):
            if (accounts := self._read(path).accounts) is None:
                raise SourceError(f"{path} lists jobs, not accounts. Narrow slurm.account_files.")
            saved += accounts
        if query := command.account_query(self._source):
            try:
                asked = _ask(self._workspace, self._cluster, query).accounts or []
            except SourceError as failure:
                if self._source.account_command:
                    raise
                # Jobs can be priced without the tree, and a finding says where a rule needed it.
                _log.warning("The accounts could not be listed. %s Or set slurm.account_command.", failure)
        latest = {one.account: one for one in self._own("The list of accounts", [*saved, *asked])}
        return [{"account": one.account, "parent": one.parent, "is_saved": not asked} for one in latest.values()]

    def _from_command(self) -> _Found:
        before = int(now().timestamp())
        answer = _ask(self._workspace, self._cluster, command.job_query(self._source, self._day))
        if answer.has_local_times and answer.asked_at:
            self._check_zone(answer.asked_at - before, int(now().timestamp()) - before)
        answer.runs = self._own(place_of(self._cluster), answer.runs)
        return _Found(answer, coverage.of_command(answer, self._day, before))

    def _check_zone(self, ahead: int, took: int) -> None:
        """A running job shows sacct's clock. Zones differ by quarters of an hour."""
        quarters = round(ahead / 900)
        if 0 < abs(quarters) <= 104 and abs(ahead - quarters * 900) <= 60 + took:
            raise SourceError(
                f"{place_of(self._cluster)}: sacct's times are {quarters / 4:+g} hours from {self._source.zone.key}. "
                "Set slurm.timezone to the zone of the machine that runs it."
            )

    def _from_files(self) -> list[_Found]:
        dated = [pattern for pattern in self._source.files if is_dated([pattern])]
        named = find_files(self._workspace, dated, self._day)
        undated = [pattern for pattern in self._source.files if pattern not in dated]
        others = [path for path in find_files(self._workspace, undated, self._day) if path not in named]
        found = list(self._saved(named, self._day))
        if found:
            found = self._with_neighbours(found, dated, {*named, *others})
        start, end = (datetime.fromtimestamp(edge, UTC) for edge in coverage.day_span(self._day))
        found += self._saved([path for path in others if self._index.may_hold(path, start, end)], None)
        self._index.save()
        return found

    def _with_neighbours(self, found: list[_Found], patterns: Sequence[str], read: set[Path]) -> list[_Found]:
        """A local day lacks an edge of the UTC day, and the next day's file knows when running jobs ended."""
        start, end = coverage.day_span(self._day)
        is_local = any(one.answer.has_local_times or one.answer.window or not one.answer.runs for one in found)
        offset = coverage.offset_at(self._source.zone, start + DAY_SECONDS // 2) if is_local else 0
        days = {self._day + (DAY if offset > 0 else -DAY)} if offset else set()
        edge = set(days)
        if any(one.covers.end < end or "query_time_guessed" in one.covers.remarks for one in found):
            days.add(self._day + DAY)
        beside: list[_Found] = []
        for day in sorted(days):
            paths = [path for path in find_files(self._workspace, patterns, day) if path not in read]
            try:
                answers = list(self._saved(paths, day, with_accounts=False))
            except SourceError:
                # That file fails its own day.
                continue
            beside += answers
            edge -= {day} if answers else set()
        return [_remarked(one, "local_day") if edge else one for one in found] + beside

    def _saved(self, paths: Iterable[Path], named_for: date | None, *, with_accounts: bool = True) -> Iterator[_Found]:
        for path in paths:
            answer = self._read(path)
            if answer.accounts is not None:
                self._saved_accounts += answer.accounts if with_accounts else []
                continue
            covers = coverage.of_file(answer, named_for, int(path.stat().st_mtime), self._source.zone)
            if not named_for:
                times = [covers.start, covers.end] if covers.start < covers.end else []
                times += [at for run in answer.runs for at in (run.started_at, run.ended_at or covers.asked_at)]
                first, last = min(times, default=0), max(times, default=0) + DAY_SECONDS
                self._index.record(path, datetime.fromtimestamp(first, UTC), datetime.fromtimestamp(last, UTC))
            answer.runs = self._own(str(path), answer.runs)
            yield _Found(answer, covers)

    def _read(self, path: Path) -> Answer:
        return parse(str(path), whole(path, text_blocks(path)), self._source)

    def _own(self, place: str, rows: list[_Row]) -> list[_Row]:
        """One database can serve several clusters. Slurm's name for this one need not be ours."""
        names = {row.cluster.lower() for row in rows if row.cluster}
        entries = {_slurm_name(one) for one in self._workspace.settings.clusters if one.slurm}
        own = _slurm_name(self._cluster)
        # A cluster without jobs is absent from an answer that it shares with another entry.
        if own not in names and not names <= entries:
            if not self._source.cluster and len(names) == 1:
                own = min(names)
            elif not self._source.cluster and len(self._clusters_seen & names) == 1:
                own = min(self._clusters_seen & names)
            else:
                raise SourceError(
                    f"{place} names the clusters {listing(sorted(names))}, and not {own}. "
                    f"Set slurm.cluster of {self._cluster.name} to Slurm's name for it."
                )
        self._clusters_seen |= {own} & names
        return rows if names <= {own} else [row for row in rows if (row.cluster or own).lower() == own]


def _slurm_name(cluster: Cluster) -> str:
    return ((cluster.slurm and cluster.slurm.cluster) or cluster.name).lower()


def _remarked(found: _Found, remark: str) -> _Found:
    return replace(found, covers=replace(found.covers, remarks=found.covers.remarks | {remark}))
