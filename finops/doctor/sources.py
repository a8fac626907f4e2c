"""The doctor checks each source's address, credentials, retention and version quirks."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from finops.common.days import DAY, month_of
from finops.common.errors import FinopsError
from finops.common.run_options import RunOptions
from finops.config.bills import Bill
from finops.config.workspace import Workspace
from finops.doctor.advice import Advice, Level, as_yaml
from finops.engine.database import Engine
from finops.sources.files import find_files
from finops.sources.kinds import Feed, feeds, holdings_feeds
from finops.stages.bill_ingest import import_bill
from finops.stages.facts import refusal_of_gap
from finops.stages.ingest import fetch
from finops.store.bill_months import BillMonth, bill_month, counted_rows
from finops.store.data_folder import DataFolder


def try_sources(workspace: Workspace, day: date, oldest_needed: date) -> Iterator[Advice]:
    for feed in feeds(workspace.settings, day):
        try:
            yield from _try_feed(workspace, feed, day, max(oldest_needed, feed.owner.since))
        except FinopsError as failure:
            yield Advice("fail", str(failure))
    for cluster in workspace.settings.clusters:
        if cluster.prometheus is None:
            mend = as_yaml({"prometheus": {"url": "http://PROMETHEUS:9090"}})
            yield Advice(
                "note", f"Cluster {cluster.name} has no prometheus, so GPU use is unmeasured. Add to it:", mend
            )


def _try_feed(workspace: Workspace, feed: Feed, day: date, oldest: date) -> Iterator[Advice]:
    name = f"{feed.kind.name}/{feed.owner.name}"
    fetch(workspace, feed, day, RunOptions())
    stored = feed.partitions(DataFolder(workspace), day)[0].stored()
    if stored and stored.rows:
        records = "series of nodes and pods" if _has_pods(feed) else feed.kind.records
        yield Advice("ok", f"{name}: {stored.rows:,} {records}.")
        if oldest < day and not _reaches_back(workspace, feed, oldest):
            yield Advice(
                "warn",
                f"{name} has nothing for {oldest}, which the next run needs; its retention may be shorter. "
                "Days that it lacks get no figures from it. Move `start` forward, or lengthen the retention.",
            )
    elif stored and stored.notes.get("is_answered") == "True":
        cure = "If the cluster was not idle, check that this user may see everyone's."
        yield Advice("warn", f"{name} answered without any {feed.kind.records} for {day}. {cure}")
    else:
        level: Level = "fail" if feed.has_holdings else "warn"
        yield Advice(level, f"{name} has nothing for {day}. {_where_to_look(feed)}, or choose another --day.")


def try_bills(workspace: Workspace, day: date) -> Iterator[Advice]:
    """This stores the day's month and the one before, so `workspace` must have a scratch data folder."""
    data, month = DataFolder(workspace), day.replace(day=1)
    months = [month, (month - DAY).replace(day=1)]
    for bill in workspace.settings.bills:
        name = f"bill/{bill.name}"
        if not bill.applies_in(month):
            yield Advice("note", f"{name} was not tried: its `from` and `until` leave out {month_of(month)}.")
            continue
        try:
            import_bill(workspace, bill, {month}, RunOptions(), within=months)
        except FinopsError as failure:
            yield Advice("fail", str(failure))
            continue
        stored = [one for first in months if (one := bill_month(data, bill.name, first))]
        yield from (Advice("ok", f"{name}: {_totals(data, bill, one)}") for one in reversed(stored))
        if not stored:
            both = " or ".join(map(month_of, months))
            yield Advice("warn", f"{name} has no rows at all for {both}. Check {bill.place}, or choose another --day.")
        elif not any(day in one.notes.hours for one in stored):
            yield Advice("warn", f"{name} has nothing for {day}. A vendor can be a day or more late.")


def _totals(data: DataFolder, bill: Bill, month: BillMonth) -> str:
    query = f"select currency, sum(records), sum({bill.cost}_cost) from ({counted_rows(month.partition)}) group by 1"
    with data.engine(is_large=False) as engine:
        totals = sorted(engine.execute(query).fetchall())
    costs = " and ".join(f"{cost:,.2f} {currency}" for currency, _, cost in totals) or "no"
    rows, days = sum(records for _, records, _ in totals), len(month.notes.hours)
    return f"{month_of(month.partition.day)} has {costs} {bill.cost} cost (rows: {rows:,}, days: {days})."


def missing_series(engine: Engine, workspace: Workspace, day: date) -> Iterator[Advice]:
    """A source that has answered may still lack what a run needs."""
    data = DataFolder(workspace)
    for row in engine.read("blind_cluster"):
        for feed in holdings_feeds(workspace.settings, row["cluster"], day):
            stored = feed.partitions(data, day)[0].stored()
            if feed.kind.name == row["source"] and stored and stored.rows:
                yield Advice("fail", refusal_of_gap(workspace, day, row))


def _has_pods(feed: Feed) -> bool:
    return feed.kind.name == "prometheus" and feed.has_holdings


def _where_to_look(feed: Feed) -> str:
    if feed.kind.name == "slurm":
        return f"Check {feed.source.place}"
    return "Check its url or files" + (" and that it scrapes kube-state-metrics" if _has_pods(feed) else "")


def _reaches_back(workspace: Workspace, feed: Feed, day: date) -> bool:
    if feed.source.files:
        return bool(find_files(workspace, feed.source.files, day))
    return feed.kind.reaches_back(workspace, feed.owner, day)


def _dcgm_quirks(name: str, trait: dict[str, Any]) -> Iterator[Advice]:
    names = "the metric names of exporter 4.9" if trait["has_new_names"] else "the metric names before exporter 4.9"
    label = "hpc_job" if not trait["pod_source"] else "exported_pod" if trait["has_exported_labels"] else "pod"
    yield Advice("ok", f"{name}: {trait['cards']} cards, {names}, holders in the label {label}.")
    if not trait["has_engine_activity"]:
        fallback = "GPU_UTIL stands in, except on MIG" if trait["has_utilisation"] else "all GPU time is unmeasured"
        yield Advice("warn", f"{name} has no engine activity, so {fallback}. Export the profiling metrics.")
    if trait["pod_source"] and not trait["names_pods"]:
        yield Advice("warn", f"{name}: no card names a pod. Set DCGM_EXPORTER_KUBERNETES=true on the exporter.")
    if trait["has_slurm"] and not trait["names_jobs"]:
        cure = "Set DCGM_HPC_JOB_MAPPING_DIR on the exporter, and have Slurm's prolog and epilog keep its files."
        yield Advice("warn", f"{name}: no card names a job. {cure}")


def quirks(engine: Engine) -> Iterator[Advice]:
    for trait in engine.read("exporter_trait"):
        name = f"prometheus/{trait['cluster']}"
        if not trait["cards"]:
            if trait["has_gpus"]:
                cure = "Check that it scrapes dcgm-exporter or AMD's exporter, and the selector."
                yield Advice("warn", f"{name} has no DCGM series. {cure}")
            continue
        yield from (
            _dcgm_quirks(name, trait) if trait["has_dcgm"] else [Advice("ok", f"{name}: {trait['cards']} cards.")]
        )
        if not trait["has_energy"]:
            yield Advice("note", f"{name} has neither energy nor power, so energy_kwh stays empty.")
        if trait["pod_source"] == "opencost" and not trait["has_requests"]:
            yield Advice(
                "note", f"{name} has no GPU requests from kube-state-metrics. MIG mixed and gpu.shared need them."
            )
        if trait["cluster_labels"] > 1:
            mend = as_yaml({"selector": {"cluster": trait["cluster"]}})
            yield Advice("warn", f"{name} holds {trait['cluster_labels']} clusters. Pick this one:", mend)
    lacking_ids = {row["gateway"] for row in engine.read("seen_deployment") if row["model_id"] is None}
    with_ids = {row["gateway"] for row in engine.read("seen_deployment") if row["model_id"] is not None}
    for gateway in sorted(lacking_ids & with_ids):
        yield Advice(
            "note", f"gateway/{gateway}: some requests have no model_id. Only api_base_host or model can map them."
        )
