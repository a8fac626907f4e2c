"""Reads one day of one cluster, from the server or from saved files."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

import pyarrow as pa

from finops.common.days import DAY, HOUR, midnight
from finops.common.progress import counted
from finops.config.sources import Cluster
from finops.config.workspace import Workspace
from finops.engine.database import Engine
from finops.sources.fetched import Fetched, provide_fetched
from finops.sources.files import FileIndex, find_files, text_blocks, whole
from finops.sources.opencost.api import Answer, cluster_names, read_response, read_server
from finops.sources.opencost.parquet_export import read_export
from finops.store.datasets import SCHEMAS


def fetch(engine: Engine, workspace: Workspace, cluster: Cluster, day: date, index: FileIndex) -> Fetched:
    assets: list[pa.Table] = []

    def containers() -> Iterator[pa.Table]:
        for answer in _read_day(workspace, cluster, day, index):
            assets.append(answer.assets)
            yield answer.containers

    rows = provide_fetched(engine, "container", containers())
    provide_fetched(engine, "asset", assets)
    return Fetched(has_day=rows > 0)


def reaches_back(workspace: Workspace, cluster: Cluster, day: date) -> bool:
    noon = midnight(day) + 12 * HOUR
    return sum(answer.containers.num_rows for answer in read_server(workspace, cluster, [noon])) > 0


def _read_day(workspace: Workspace, cluster: Cluster, day: date, index: FileIndex) -> Iterator[Answer]:
    assert cluster.opencost
    if cluster.opencost.url:
        yield from read_server(workspace, cluster, index.hours_of(day))
        return
    for path in counted(find_files(workspace, cluster.opencost.files, day), "files of OpenCost"):
        if index.may_hold(path, midnight(day), midnight(day) + DAY):
            answer = read_file(path, cluster_names(workspace, cluster))
            if hours := answer.hours():
                index.record(path, min(hours), max(hours))
            yield answer.on(day)
    index.save()


def read_file(path: Path, clusters: Sequence[str] = ()) -> Answer:
    content = whole(path, text_blocks(path))
    if content.startswith(b"PAR1"):
        return Answer(read_export(path, content, clusters), SCHEMAS["asset"].empty_table())
    return read_response(path, content, clusters)
