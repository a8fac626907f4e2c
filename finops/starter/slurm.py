"""This module surveys a Slurm cluster through its own commands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from finops.common.days import DAY, days_between, today
from finops.common.errors import SourceError, listing
from finops.config.slurm import Slurm
from finops.sources.slurm.command import run
from finops.sources.slurm.outages import LISTINGS
from finops.sources.slurm.visibility import CONFIG_QUERY, has_private_jobs
from finops.starter.exporters import Exported
from finops.starter.slurm_nodes import Fields, gres_counts, gres_of_kind, node_fields, seen_node
from finops.starter.survey import FIRST_DAYS, Note, Survey

_PLACE = "Slurm"
# ssh and its like do not pass our environment on, and sacct's text times name no zone.
_IN_UTC = ["env", "TZ=UTC", "SLURM_TIME_FORMAT=%s"]
_TIMEOUT_SECONDS = 180


@dataclass(frozen=True)
class SlurmCluster:
    prefix: list[str]
    config: dict[str, str]
    nodes: list[Fields]
    has_private_jobs: bool | None = False
    """This is None if sacctmgr did not answer."""

    @property
    def node_names(self) -> set[str]:
        return {node["NodeName"].lower() for node in self.nodes}


def _ask(prefix: list[str], *arguments: str) -> str:
    source = Slurm(command=[*prefix, arguments[0]], timeout_seconds=_TIMEOUT_SECONDS)
    try:
        return run(_PLACE, [*prefix, *arguments], source, Path.cwd()).decode(errors="replace")
    except SourceError as failure:
        # There are no settings yet, so the message must not point to them.
        message = str(failure).replace(", or raise slurm.timeout_seconds", "")
        elsewhere = "Run this where Slurm's commands are on PATH, or reach them with --slurm-via 'ssh HOST'."
        raise SourceError(message.replace("Install it, or give its full path.", elsewhere)) from None


def read_cluster(prefix: list[str]) -> SlurmCluster:
    config = dict(re.findall(r"^(\w+) *= *(.*?) *$", _ask(prefix, "scontrol", "show", "config"), re.M))
    nodes = node_fields(_ask(prefix, "scontrol", "--all", "--oneliner", "show", "node"))
    if not nodes:
        raise SourceError(f"{_PLACE}: `scontrol show node` lists no node. Run this as a user who may see them.")
    try:
        is_private = has_private_jobs(_ask(prefix, "sacctmgr", *CONFIG_QUERY))
    except SourceError:
        is_private = None
    return SlurmCluster(prefix, config, nodes, is_private)


def _has_jobs(sacct: list[str], day: date) -> bool:
    # It asks for one day at a time, because a site may limit the length of a query.
    window = ["--starttime", f"{day}T00:00:00", "--endtime", f"{day}T23:59:59"]
    options = ["--allusers", "--allocations", "--noheader", "--parsable2", *window, "--format", "AllocTRES"]
    return bool(_ask(sacct[:-1], sacct[-1], *options).strip())


def survey_slurm(cluster: SlurmCluster, cards: dict[str, Exported]) -> Survey:
    sacct = [*cluster.prefix, *(_IN_UTC if cluster.prefix else []), "sacct"]
    notes = [Note("A job's team is its account. Rules in finops.yaml can give several accounts one team.")]
    # Before its first job, accounting may not have been on, and the cluster would look idle.
    days = days_between(today() - FIRST_DAYS * DAY, today())
    first = next((day for day in days if _has_jobs(sacct, day)), None)
    if first is None:
        text = f"sacct shows no job since {days[0]}, so the cluster will look idle. If it is not, ask as an operator."
        notes.append(Note(text))
    first = first or today() - DAY
    nodes = [seen_node(node, cards.get(node["NodeName"].lower(), Exported())) for node in cluster.nodes]
    entry = {"name": cluster.config.get("ClusterName", ""), "slurm": {"command": sacct}}
    notes += [*accounting_notes(cluster), *_outage_notes(cluster.prefix)]
    return Survey([entry], nodes, first, max(first, today() - DAY), notes=notes)


def _outage_notes(prefix: list[str]) -> Iterator[Note]:
    for one in LISTINGS:
        try:
            _ask(prefix, "sacctmgr", "--parsable2", "show", one.entity, f"Start={today()}", f"format={one.fields}")
        except SourceError:
            yield Note(
                f"`sacctmgr show {one.entity}` failed, so down nodes cannot be told from free ones. Let this user run "
                f"it, or save its answer each day and name the files in slurm.{one.setting}."
            )


def accounting_notes(cluster: SlurmCluster) -> Iterator[Note]:
    needed = set()
    for node in cluster.nodes:
        gres = gres_counts(node.get("Gres", ""))
        needed |= {f"gres/{name}" for name in ("gpu", "shard", "mps") if gres.get(name)}
        needed |= {f"gres/{name}" for name in gres_of_kind(gres, "gres_card", "unknown")}
        # Only its type tells a MIG instance from a card.
        needed |= {f"gres/gpu:{kind}" for kind in gres.get("gpu", ()) if re.search(r"\dg\.\d+gb", kind)}
    tracked = cluster.config.get("AccountingStorageTRES", "").split(",")
    if missing := sorted(name for name in needed if name.lower() not in map(str.lower, tracked)):
        yield Note(
            f"Slurm does not record {listing(missing)} for jobs, so the GPU figures will be wrong until it does. Put "
            "this in slurm.conf and restart slurmctld. It counts from then on, so move `start` to the day after.",
            "AccountingStorageTRES=" + ",".join([*(name for name in tracked if "/" in name), *missing]),
        )
    if cluster.has_private_jobs:
        yield Note(
            "slurmdbd.conf has PrivateData=jobs. Unless finops runs as an operator, it sees only its own user's jobs, "
            "and the rest of the cluster is unobserved."
        )
    elif cluster.has_private_jobs is None:
        yield Note("`sacctmgr show config` failed. Check by hand that sacct shows this user the jobs of all others.")
