"""This module reads one day of one cluster, from sacct or from saved files."""

import contextlib
import logging
from collections.abc import Collection, Iterator
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from finops.common.days import DAY, days_between, midnight, now
from finops.common.errors import SourceError, listing
from finops.config.slurm import Slurm
from finops.config.sources import Cluster
from finops.config.workspace import Workspace
from finops.engine.database import Engine
from finops.sources.fetched import Fetched
from finops.sources.files import FileIndex, find_files, is_dated, text_blocks, whole
from finops.sources.slurm import command, coverage, rows, visibility
from finops.sources.slurm.answer import Account, Answer, Run, Wait
from finops.sources.slurm.coverage import DAY_SECONDS
from finops.sources.slurm.json_answer import read_json
from finops.sources.slurm.outages import LISTINGS, Listing, Outage, OutageAnswer
from finops.sources.slurm.text_answer import read_text
from finops.store.datasets import SCHEMAS

_log = logging.getLogger(__name__)
_Row = TypeVar("_Row", Run, Wait, Account, Outage)


def place_of(cluster: Cluster) -> str:
    return f"Slurm of cluster {cluster.name}"


def parse(place: str, content: bytes, source: Slurm, private: Collection[str] = ()) -> Answer:
    if content[:1000].lstrip().startswith(b"{"):
        return read_json(place, content, private)
    return read_text(place, content, source.zone, source.columns, private)


def fetch(engine: Engine, workspace: Workspace, cluster: Cluster, day: date, index: FileIndex) -> Fetched:
    assert cluster.slurm
    reader = _Reader(workspace, cluster, day, index)
    found = reader.answers()
    start, end = coverage.day_span(day)
    if index.since:
        since = index.since.timestamp()
        for answer in found:
            answer.runs = [run for run in answer.runs if (run.ended_at or end) >= since]
    is_answered = any(answer.covers_any_of(start, end) for answer in found)
    runs = [(run, answer.asked_at) for answer in found for run in answer.runs if run.is_within(start, end)]
    suspended = [run for run, _ in runs if run.suspended_seconds]
    # A command's answer already has the latest of each job.
    overdue = [run for run, asked_at in runs if cluster.slurm.files and not run.ended_at and run.due_at < asked_at]
    found += reader.other_days(*coverage.relevant_span(suspended, overdue, day))
    # Later copies come last.
    found.sort(key=lambda answer: answer.asked_at)
    hosts = {host for run in suspended for host in run.nodes}
    engine.provide_arrow("fetch_day", pa.table({"day": [day]}))
    engine.provide_arrow("fetched_job", rows.jobs(found, day, cluster.slurm.zone.key, hosts))
    engine.provide_arrow("fetched_job_answer", rows.spans(found, *coverage.relevant_span(suspended, [], day)))
    engine.provide_arrow("fetched_job_wait", rows.waits(found, day))
    engine.provide_arrow("fetched_outage", rows.outages(reader.outages(), day))
    schema = SCHEMAS["account"].append(pa.field("is_saved", pa.bool_()))
    engine.provide_arrow("fetched_account", pa.Table.from_pylist(reader.accounts(), schema))
    # A day that Slurm has purged looks idle, and must not replace what is stored unasked.
    return Fetched(has_day=is_answered and bool(runs), notes={"is_answered": is_answered})


def reaches_back(workspace: Workspace, cluster: Cluster, day: date) -> bool:
    assert cluster.slurm
    return bool(_ask(workspace, cluster, command.job_query(cluster.slurm, day)).runs)


def _ask(workspace: Workspace, cluster: Cluster, arguments: list[str]) -> Answer:
    assert cluster.slurm
    output = command.run(place_of(cluster), arguments, cluster.slurm, workspace.root)
    try:
        return parse("its answer", output, cluster.slurm, workspace.settings.slurm_fields)
    except SourceError as fault:
        raise SourceError(
            f"{place_of(cluster)}: {str(fault).partition('. ')[0]}. "
            "Check that the command passes on its arguments, and prints nothing else."
        ) from None


class _Reader:
    def __init__(self, workspace: Workspace, cluster: Cluster, day: date, index: FileIndex) -> None:
        assert cluster.slurm
        self._workspace, self._cluster, self._source = workspace, cluster, cluster.slurm
        self._day, self._index = day, index
        self._saved_accounts: list[Account] = []
        self._clusters_seen: set[str] = set()
        self._paths_read: set[Path] = set()
        self._dated = [pattern for pattern in self._source.files if is_dated([pattern])]

    def answers(self) -> list[Answer]:
        found = self._from_files() if self._source.files else [self._from_command(self._day)]
        hides_jobs, name = self._workspace.hides_jobs, self._cluster.name
        if self._source.command and name not in hides_jobs:
            hides_jobs[name] = visibility.hides_jobs(self._source, self._workspace.root)
        for answer in found:
            if hides_jobs.get(name):
                answer.remarks.add("private")
            if answer.has_local_times and self._source.timezone is None:
                answer.remarks.add("zone_assumed")
        return found

    def other_days(self, start: int, end: int) -> list[Answer]:
        """Returns the answers for that span that have not been read yet."""
        first, last = (datetime.fromtimestamp(edge, UTC) for edge in (start, end - 1))
        days = [day for day in days_between(first.date(), min(last, now()).date()) if day != self._day]
        found = [one for day in days for one in self._answers_of(day)]
        return found + self._undated(first, last) if days else found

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
        latest = {one.account: one for one in self._of_this_cluster("The list of accounts", [*saved, *asked])}
        return [{"account": one.account, "parent": one.parent, "is_saved": not asked} for one in latest.values()]

    def outages(self) -> list[OutageAnswer]:
        """A list that is neither saved nor to be had from sacctmgr leaves the nodes' health unknown."""
        return [
            answer
            for one in LISTINGS
            for answer in (self._saved_outages(one) if getattr(self._source, one.setting) else self._asked_outages(one))
        ]

    def _asked_outages(self, kind: Listing) -> Iterator[OutageAnswer]:
        place, asked_at = place_of(self._cluster), int(now().timestamp())
        if query := command.outage_query(self._source, self._day, kind.entity, kind.fields):
            try:
                output = command.run(place, query, self._source, self._workspace.root)
                yield self._outages_in(kind, f"{place}: its answer", output, asked_at)
            except SourceError as failure:
                # Jobs can be priced without it.
                cause = str(failure).partition(". ")[0]
                _log.warning("%s. So its %ss are not known, nor which nodes are down.", cause, kind.entity)

    def _saved_outages(self, kind: Listing) -> Iterator[OutageAnswer]:
        def read(path: Path) -> OutageAnswer:
            return self._outages_in(kind, str(path), whole(path, text_blocks(path)), int(path.stat().st_mtime))

        start = coverage.day_span(self._day)[0]
        for pattern in getattr(self._source, kind.setting):
            for answer in map(read, find_files(self._workspace, [pattern], self._day)):
                yield answer._replace(is_of_the_day=is_dated([pattern]) or answer.asked_at > start)
            # A file of a local day lacks an edge of the UTC day.
            for day in (self._day - DAY, self._day + DAY) if is_dated([pattern]) else ():
                for path in find_files(self._workspace, [pattern], day):
                    with contextlib.suppress(SourceError):
                        yield read(path)._replace(is_of_the_day=False)

    def _outages_in(self, kind: Listing, place: str, content: bytes, asked_at: int) -> OutageAnswer:
        listed = list(kind.read(place, content, self._source.zone))
        return OutageAnswer(kind.entity, self._own_only(place, listed), asked_at)

    def _from_command(self, day: date) -> Answer:
        before, private = int(now().timestamp()), self._workspace.settings.slurm_fields
        answer = _ask(self._workspace, self._cluster, command.job_query(self._source, day, private))
        if answer.has_local_times and answer.clock:
            self._check_zone(answer.clock - before, int(now().timestamp()) - before)
        self._keep_own(place_of(self._cluster), answer)
        coverage.set_for_command(answer, day, before)
        return answer

    def _check_zone(self, ahead: int, took: int) -> None:
        """A running job shows sacct's clock. Zones differ by quarters of an hour."""
        quarters = round(ahead / 900)
        if 0 < abs(quarters) <= 104 and abs(ahead - quarters * 900) <= 60 + took:
            raise SourceError(
                f"{place_of(self._cluster)}: sacct's times are {quarters / 4:+g} hours from {self._source.zone.key}. "
                "Set slurm.timezone to the zone of the machine that runs it."
            )

    def _from_files(self) -> list[Answer]:
        named = list(self._saved(find_files(self._workspace, self._dated, self._day), self._day))
        undated = self._undated(midnight(self._day), midnight(self._day) + DAY)
        return (self._with_neighbours(named) if named else []) + undated

    def _undated(self, start: datetime, end: datetime) -> list[Answer]:
        patterns = [pattern for pattern in self._source.files if pattern not in self._dated]
        paths = find_files(self._workspace, patterns, self._day)
        found = list(self._saved([path for path in paths if self._index.may_hold(path, start, end)], None))
        self._index.save()
        return found

    def _answers_of(self, day: date) -> list[Answer]:
        # An answer that cannot be read fails the run of its own day, and not this one.
        with contextlib.suppress(SourceError):
            if self._source.command:
                return [self._from_command(day)]
            return list(self._saved(find_files(self._workspace, self._dated, day), day))
        return []

    def _with_neighbours(self, found: list[Answer]) -> list[Answer]:
        """Adds the neighbouring days' files: a local day lacks an edge of the UTC day, and running jobs end later."""
        start, end = coverage.day_span(self._day)
        is_local = any(answer.has_local_times or answer.window or not answer.runs for answer in found)
        offset = coverage.offset_at(self._source.zone, start + DAY_SECONDS // 2) if is_local else 0
        beside = self._answers_of(self._day + (DAY if offset > 0 else -DAY)) if offset else []
        is_short = any(answer.end < end or "query_time_guessed" in answer.remarks for answer in found)
        if offset and not beside:
            found = [part for answer in found for part in coverage.cut_to(answer, start - offset, end - offset)]
        return found + beside + (self._answers_of(self._day + DAY) if is_short else [])

    def _saved(self, paths: list[Path], named_for: date | None) -> Iterator[Answer]:
        """Yields the answers of sacct. Those of sacctmgr are put by, unless they are named for another day."""
        for path in (path for path in paths if path not in self._paths_read):
            answer = self._read(path)
            self._paths_read.add(path)
            if answer.accounts is not None:
                self._saved_accounts += answer.accounts if named_for in (None, self._day) else []
                continue
            coverage.set_for_file(answer, named_for, int(path.stat().st_mtime), self._source.zone)
            if not named_for:
                times = [answer.start, answer.end] if answer.start < answer.end else []
                times += [at for run in answer.runs for at in (run.started_at, run.ended_at or answer.asked_at)]
                times += [run.eligible_at for run in answer.runs if run.eligible_at]
                times += [at for wait in answer.waits for at in (wait.eligible_at, wait.ended_at or wait.eligible_at)]
                first, last = min(times, default=0), max(times, default=0) + DAY_SECONDS
                self._index.record(path, datetime.fromtimestamp(first, UTC), datetime.fromtimestamp(last, UTC))
            self._keep_own(str(path), answer)
            yield answer

    def _read(self, path: Path) -> Answer:
        return parse(str(path), whole(path, text_blocks(path)), self._source, self._workspace.settings.slurm_fields)

    def _keep_own(self, place: str, answer: Answer) -> None:
        answer.runs = self._of_this_cluster(place, answer.runs)
        answer.waits = self._own_only(place, answer.waits)

    def _own_only(self, place: str, records: list[_Row]) -> list[_Row]:
        """Unlike runs, these may all be another cluster's. So the runs say which is ours, if there are any."""
        if not self._clusters_seen:
            return self._of_this_cluster(place, records)
        return [row for row in records if not row.cluster or row.cluster.lower() in self._clusters_seen]

    def _of_this_cluster(self, place: str, records: list[_Row]) -> list[_Row]:
        """One database can serve several clusters. Slurm's name for this one need not be ours."""
        names = {row.cluster.lower() for row in records if row.cluster}
        entries = {_slurm_name(one) for one in self._workspace.settings.clusters if one.slurm}
        own = _slurm_name(self._cluster)
        # A cluster without jobs is absent from an answer that it shares with another entry.
        if own not in names and not names <= entries:
            candidates = names if len(names) == 1 else self._clusters_seen & names
            if self._source.cluster or len(candidates) != 1:
                raise SourceError(
                    f"{place} names the clusters {listing(sorted(names))}, and not {own}. "
                    f"Set slurm.cluster of {self._cluster.name} to Slurm's name for it."
                )
            [own] = candidates
        self._clusters_seen |= {own} & names
        return records if names <= {own} else [row for row in records if (row.cluster or own).lower() == own]


def _slurm_name(cluster: Cluster) -> str:
    return ((cluster.slurm and cluster.slurm.cluster) or cluster.name).lower()
