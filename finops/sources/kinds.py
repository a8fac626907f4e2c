"""Lists the kinds of source. Ingest, the stored inputs, the doctor, the progress display and Dagster follow it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from finops.common.days import DAY
from finops.config.meters import Meter
from finops.config.settings import Settings
from finops.config.slurm import Slurm
from finops.config.sources import Cluster, Gateway, Source
from finops.config.workspace import Workspace
from finops.engine.database import Engine
from finops.sources.fetched import Fetched, ReadWindow
from finops.sources.files import FileIndex
from finops.sources.gateways import reader as gateways
from finops.sources.meters import reader as meters
from finops.sources.opencost import api as opencost_api
from finops.sources.opencost import reader as opencost
from finops.sources.prometheus import api as prometheus_api
from finops.sources.prometheus import reader as prometheus
from finops.sources.slurm import reader as slurm
from finops.store.data_folder import DataFolder
from finops.store.inputs import Partition
from finops.store.shared_reports import share_reports


@dataclass(frozen=True)
class SourceKind:
    name: str
    title: str
    description: str
    datasets: tuple[str, ...]
    """It always stores these, the main one first. The usage stage reads each dataset as `stored_<dataset>`."""
    records: str
    """Messages call the rows of the main dataset by this word."""
    owner: str
    """It belongs to a `cluster`, a `gateway` or a `service`. The word is also the column that names which."""
    configured: Callable[[Settings], Iterable[tuple[Cluster | Gateway | Meter, Source | Slurm | Meter]]]
    place_of: Callable[[Any], str]
    fetch: Callable[[Engine, Workspace, Any, date, FileIndex], Fetched]
    read_window: ReadWindow
    """No fetch looks further into saved files than this. A change beyond it does not have the day read again."""
    reaches_back: Callable[[Workspace, Any, date], bool]
    """It says whether the server still has that day."""
    has_holdings: Callable[[Any, date], bool] = lambda owner, day: False
    """It says whether that day of a cluster cannot be priced without this source."""
    holdings: tuple[str, ...] = ()
    """These datasets are stored only on such days, the main one first."""
    expected_data: str = "any container"
    """The message about a day that the source has not seen says that the day lacks this."""
    may_be_quiet: bool = False
    """If so, a stored day without rows means that nothing happened, and a day that the source lacks is not stored."""
    fills_other_days: bool = False
    """If so, a fetch adds what its files hold of other days to those days."""
    after_storing: Callable[[Engine, Partition], None] = lambda engine, partition: None
    """It is called with the main dataset at the end of each fetch."""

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
            read_window=ReadWindow(),
            reaches_back=opencost.reaches_back,
            has_holdings=lambda cluster, day: cluster.pod_source(day) == "opencost",
            holdings=("container", "asset"),
        ),
        SourceKind(
            name="prometheus",
            title="Prometheus",
            description="Samples of GPU exporters, queues and engines, and pods from kube-state-metrics and cAdvisor",
            datasets=("sample", "state"),
            records="series-hours",
            owner="cluster",
            configured=lambda settings: [(one, one.prometheus) for one in settings.clusters if one.prometheus],
            place_of=prometheus_api.place_of,
            fetch=prometheus.fetch,
            read_window=prometheus.WIDEST_WINDOW,
            reaches_back=prometheus.reaches_back,
            has_holdings=prometheus.has_holdings,
            holdings=("kube",),
            expected_data="any node or pod of kube-state-metrics",
        ),
        SourceKind(
            name="slurm",
            title="Slurm",
            description="Jobs, waits, outages and accounts from each cluster's Slurm",
            datasets=(),
            records="runs of jobs",
            owner="cluster",
            configured=lambda settings: [(one, one.slurm) for one in settings.clusters if one.slurm],
            place_of=slurm.place_of,
            fetch=slurm.fetch,
            # The answers of a week on either side show when a job was suspended, and whether an overdue one ended.
            read_window=ReadWindow(days_before=7, days_after=7, margin=7 * DAY),
            reaches_back=slurm.reaches_back,
            has_holdings=lambda cluster, day: True,
            holdings=("job", "job_answer", "account", "job_wait", "outage"),
            expected_data="an answer of sacct",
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
            read_window=ReadWindow(days_before=1, days_after=1),
            reaches_back=gateways.reaches_back,
            may_be_quiet=True,
            fills_other_days=True,
            after_storing=share_reports,
        ),
        SourceKind(
            name="meter",
            title="meters",
            description="How much of each service each team has",
            datasets=("reading",),
            records="readings",
            owner="service",
            configured=lambda settings: [(one, one) for one in settings.meters],
            place_of=meters.place_of,
            fetch=meters.fetch,
            read_window=ReadWindow(),
            reaches_back=meters.reaches_back,
        ),
    )
}


@dataclass(frozen=True)
class Feed:
    """A feed is one source of one cluster, gateway or service."""

    kind: SourceKind
    owner: Cluster | Gateway | Meter
    source: Source | Slurm | Meter
    has_holdings: bool = False

    @property
    def datasets(self) -> tuple[str, ...]:
        return self.kind.all_datasets if self.has_holdings else self.kind.datasets

    @property
    def patterns(self) -> list[str]:
        """Returns the patterns of all the saved files that it reads."""
        return self.source.files + (self.source.other_files if isinstance(self.source, Slurm) else [])

    @property
    def reads_only_files(self) -> bool:
        """Only then can it be known, without asking, that a fetch would bring nothing new."""
        return bool(self.source.files) and not (isinstance(self.source, Slurm) and self.source.account_command)

    def partitions(self, data: DataFolder, day: date) -> list[Partition]:
        return [data.partition(dataset, self.owner.name, day) for dataset in self.datasets]


def feeds(settings: Settings, day: date | None = None) -> list[Feed]:
    """Returns the feeds that are read for the day, or without a day all of them."""
    found = [Feed(kind, *pair) for kind in SOURCE_KINDS.values() for pair in kind.configured(settings)]
    if day is None:
        return found
    found = [replace(feed, has_holdings=feed.kind.has_holdings(feed.owner, day)) for feed in found]
    return [feed for feed in found if feed.owner.applies_on(day) and feed.datasets]


def holdings_feeds(settings: Settings, cluster: str, day: date) -> list[Feed]:
    """A cluster has one such feed, or two where Slurm runs in pods."""
    return [feed for feed in feeds(settings, day) if feed.has_holdings and feed.owner.name == cluster]
