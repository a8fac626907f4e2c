"""Fetches one day of one source and merges it into the stored inputs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from datetime import date
from functools import partial
from typing import TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from finops.config.sources import Cluster, Gateway, Prometheus, Source
from finops.config.workspace import Workspace
from finops.each_day import each_day
from finops.engine import Engine, scan
from finops.errors import SourceError
from finops.sources import opencost, prometheus
from finops.sources.files import FileIndex
from finops.sources.gateways import reader as gateways
from finops.store.data_folder import DataFolder
from finops.store.inputs import SCHEMAS, DamagedInputError, Partition
from finops.store.snapshots import fingerprint

T = TypeVar("T")


@dataclass(frozen=True)
class RunOptions:
    offline: bool = False
    replace_inputs: bool = False
    allow_gaps: bool = False


@dataclass(frozen=True)
class Feed:
    """One source of one cluster or gateway."""

    kind: str
    owner: Cluster | Gateway
    source: Source
    dataset: str
    fetch: Callable[[DataFolder, date, RunOptions], None]


def feeds(workspace: Workspace) -> Iterator[Feed]:
    for cluster in workspace.settings.clusters:
        yield Feed("opencost", cluster, cluster.opencost, "container", partial(_fetch_opencost, workspace, cluster))
        if source := cluster.prometheus:
            yield Feed("prometheus", cluster, source, "sample", partial(_fetch_prometheus, workspace, cluster, source))
    for gateway in workspace.settings.gateways:
        yield Feed("gateway", gateway, gateway, "request", partial(_fetch_gateway, workspace, gateway))


def ingest(workspace: Workspace, kind: str, days: list[date], options: RunOptions) -> Iterator[tuple[date, int]]:
    """Yields the rows stored for each day. A source that fails does not keep the others from being stored."""
    data = DataFolder(workspace)
    data.sweep()
    chosen = [feed for feed in feeds(workspace) if feed.kind == kind]
    failures: dict[str, SourceError] = {}

    def store(day: date) -> int:
        rows = 0
        # A server that is down would cost its retries again for each day.
        for feed in (feed for feed in chosen if feed.owner.applies_on(day) and feed.owner.name not in failures):
            try:
                if not options.offline:
                    feed.fetch(data, day, options)
                stored = data.partition(feed.dataset, feed.owner.name, day).stored()
                rows += stored.rows if stored else 0
            except SourceError as failure:
                failures.setdefault(feed.owner.name, failure)
        return rows

    yield from each_day(days, store)
    if failures:
        raise SourceError("\n".join(map(str, failures.values())))


def mending(workspace: Workspace, options: RunOptions, work: Callable[[], T]) -> T:
    """Does work on stored inputs of any day, and fetches again each that turns out to be damaged."""
    tried = set()
    while True:
        try:
            return work()
        except DamagedInputError as damage:
            partition = damage.partition
            if options.offline or partition in tried:
                raise
            tried.add(partition)
        dataset = "container" if partition.dataset == "asset" else partition.dataset
        for feed in feeds(workspace):
            if (feed.dataset, feed.owner.name) == (dataset, partition.source):
                feed.fetch(DataFolder(workspace), partition.day, RunOptions())


def _index(data: DataFolder, workspace: Workspace, name: str, source: Source) -> FileIndex:
    # What a file covers depends on how it is read.
    reading = fingerprint(source.model_dump_json(), workspace.settings.spreadsheets.model_dump_json())
    return FileIndex(data.cache(f"{name}-{reading[:12]}"))


def _stage(engine: Engine, dataset: str, tables: Iterable[pa.Table]) -> int:
    """Defines `fetched_<dataset>` without holding a whole day in memory."""
    path, rows = engine.scratch / f"{dataset}.parquet", 0
    plain = {"compression": "lz4", "use_dictionary": False, "write_statistics": False}
    with path.open("wb") as file, pq.ParquetWriter(file, SCHEMAS[dataset], **plain) as writer:
        for table in tables:
            if table.num_rows:
                writer.write_table(table)
                rows += table.num_rows
    engine.provide_view(f"fetched_{dataset}", f"select * from {scan([path])}")
    return rows


def _keep_unless_told(partition: Partition, place: str, options: RunOptions) -> None:
    """Finding nothing more often means a mistyped address or a rotated log than an empty day."""
    if options.replace_inputs and not options.allow_gaps and (held := partition.stored()) and held.rows:
        raise SourceError(
            f"{place} has nothing for {partition.day}, so what is stored was not replaced. "
            "Add --allow-gaps to discard it all the same."
        )


def _fetch_opencost(workspace: Workspace, cluster: Cluster, data: DataFolder, day: date, options: RunOptions) -> None:
    index = _index(data, workspace, f"opencost-{cluster.name}", cluster.opencost)
    assets: list[pa.Table] = []

    def containers() -> Iterator[pa.Table]:
        for answer in opencost.read_day(workspace, cluster, day, index):
            assets.append(answer.assets)
            yield answer.containers

    with data.engine() as engine:
        if not _stage(engine, "container", containers()):
            _keep_unless_told(data.partition("container", cluster.name, day), opencost.place_of(cluster), options)
        _stage(engine, "asset", [pa.concat_tables(assets)] if assets else [])
        for dataset in ("asset", "container"):
            data.partition(dataset, cluster.name, day).merge(engine, replace=options.replace_inputs)


def _fetch_prometheus(
    workspace: Workspace, cluster: Cluster, source: Prometheus, data: DataFolder, day: date, options: RunOptions
) -> None:
    index = _index(data, workspace, f"prometheus-{cluster.name}", source)
    with data.engine() as engine:
        partition = data.partition("sample", cluster.name, day)
        if not _stage(engine, "sample", prometheus.read_day(workspace, cluster, source, day, index)):
            _keep_unless_told(partition, prometheus.place_of(cluster), options)
        partition.merge(engine, replace=options.replace_inputs)


def _fetch_gateway(workspace: Workspace, gateway: Gateway, data: DataFolder, day: date, options: RunOptions) -> None:
    partition = data.partition("request", gateway.name, day)
    with data.engine() as engine:
        log = gateways.read_day(
            engine, workspace, gateway, day, _index(data, workspace, f"gateway-{gateway.name}", gateway)
        )
        if log.is_present:
            partition.merge(engine, replace=options.replace_inputs, notes=asdict(log))
        elif options.replace_inputs:
            _keep_unless_told(partition, gateways.place_of(gateway), options)
            partition.discard()
