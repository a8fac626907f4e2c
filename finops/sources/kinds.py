"""The kinds of source. Ingest, the stored inputs, the doctor, the progress display and Dagster all follow this list."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from finops.config.settings import Settings
from finops.config.slurm import Slurm
from finops.config.sources import Cluster, Gateway, Source
from finops.config.workspace import Workspace
from finops.engine.database import Engine
from finops.sources.fetched import Fetched
from finops.sources.files import FileIndex
from finops.sources.gateways import reader as gateways
from finops.sources.opencost import api as opencost_api
from finops.sources.opencost import reader as opencost
from finops.sources.prometheus import api as prometheus_api
from finops.sources.prometheus import reader as prometheus
from finops.sources.slurm import reader as slurm


@dataclass(frozen=True)
class SourceKind:
    name: str
    title: str
    description: str
    datasets: tuple[str, ...]
    """What it always stores, the main one first. The usage stage reads these and `holdings` as `stored_<dataset>`."""
    records: str
    """What a row of the main dataset is."""
    owner: str
    """What it belongs to in finops.yaml, and the column that names it."""
    configured: Callable[[Settings], Iterable[tuple[Cluster | Gateway, Source | Slurm]]]
    place_of: Callable[[Any], str]
    fetch: Callable[[Engine, Workspace, Any, date, FileIndex], Fetched]
    reaches_back: Callable[[Workspace, Any, date], bool]
    """Whether its server still has that day."""
    has_holdings: Callable[[Any, date], bool] = lambda owner, day: False
    """Whether that day of a cluster cannot be priced without it."""
    holdings: tuple[str, ...] = ()
    """The datasets that are stored only on such days, the main one first."""
    sign_of_life: str = "any container"
    """What a day that it has not seen lacks."""
    may_be_quiet: bool = False
    """Whether a stored day without rows means that nothing happened. A day that the source lacks is then not stored."""

    @property
    def all_datasets(self) -> tuple[str, ...]:
        return self.holdings + self.datasets

    @property
    def asset(self) -> str:
        return f"{self.name}_inputs"


SOURCE_KINDS = {
    kind.name: kind
    for kind in (
        SourceKind(
            name="opencost",
            title="OpenCost",
            description="Container and node hours from each cluster's OpenCost",
            datasets=(),
            records="container-hours",
            owner="cluster",
            configured=lambda settings: [(one, one.opencost) for one in settings.clusters if one.opencost],
            place_of=opencost_api.place_of,
            fetch=opencost.fetch,
            reaches_back=opencost.reaches_back,
            has_holdings=lambda cluster, day: cluster.pod_source(day) == "opencost",
            holdings=("container", "asset"),
        ),
        SourceKind(
            name="prometheus",
            title="Prometheus",
            description="GPU exporters', Kueue's and vLLM's samples, and pods from kube-state-metrics and cAdvisor",
            datasets=("sample",),
            records="series-hours",
            owner="cluster",
            configured=lambda settings: [(one, one.prometheus) for one in settings.clusters if one.prometheus],
            place_of=prometheus_api.place_of,
            fetch=prometheus.fetch,
            reaches_back=prometheus.reaches_back,
            has_holdings=prometheus.has_holdings,
            holdings=("kube",),
            sign_of_life="any node or pod of kube-state-metrics",
        ),
        SourceKind(
            name="slurm",
            title="Slurm",
            description="Jobs and accounts from each cluster's Slurm, without the names of jobs or users",
            datasets=(),
            records="runs of jobs",
            owner="cluster",
            configured=lambda settings: [(one, one.slurm) for one in settings.clusters if one.slurm],
            place_of=slurm.place_of,
            fetch=slurm.fetch,
            reaches_back=slurm.reaches_back,
            has_holdings=lambda cluster, day: True,
            holdings=("job", "job_answer", "account"),
            sign_of_life="an answer of sacct",
        ),
        SourceKind(
            name="gateway",
            title="gateways",
            description="Requests from each LLM gateway, without prompts or keys",
            datasets=("request",),
            records="requests",
            owner="gateway",
            configured=lambda settings: [(one, one) for one in settings.gateways],
            place_of=gateways.place_of,
            fetch=gateways.fetch,
            reaches_back=gateways.reaches_back,
            may_be_quiet=True,
        ),
    )
}


@dataclass(frozen=True)
class Feed:
    """One source of one cluster or gateway."""

    kind: SourceKind
    owner: Cluster | Gateway
    source: Source | Slurm
    has_holdings: bool = False

    @property
    def datasets(self) -> tuple[str, ...]:
        return self.kind.all_datasets if self.has_holdings else self.kind.datasets


def feeds(settings: Settings, day: date | None = None) -> list[Feed]:
    """Those that are read for the day, or all."""
    found = [Feed(kind, *pair) for kind in SOURCE_KINDS.values() for pair in kind.configured(settings)]
    if day is None:
        return found
    found = [replace(feed, has_holdings=feed.kind.has_holdings(feed.owner, day)) for feed in found]
    return [feed for feed in found if feed.owner.applies_on(day) and feed.datasets]


def holdings_feeds(settings: Settings, cluster: str, day: date) -> list[Feed]:
    """One, or two where Slurm runs in pods."""
    return [feed for feed in feeds(settings, day) if feed.has_holdings and feed.owner.name == cluster]
