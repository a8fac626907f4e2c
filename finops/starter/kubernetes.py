"""This module surveys a Kubernetes cluster through kube-state-metrics."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime
from typing import Any

from finops.common.days import DAY, HOUR, day_ranges, days_between, midnight, now
from finops.common.errors import ConfigError, listing
from finops.sources.prometheus.sight import ALL_SERIES, queues_among, what_is_missing
from finops.starter.cards import Evidence, count_cards
from finops.starter.engines import survey_engines
from finops.starter.exporters import Exported, exported_cards
from finops.starter.labels import ClusterLabels, missing_allow_list, own_labels, propose_team_label
from finops.starter.models import draft_models
from finops.starter.probe import STEP, Labels, Probe, exported
from finops.starter.survey import FIRST_DAYS, Note, SeenNode, Survey

LOOK_BACK = 90 * DAY
_CAPACITY = "kube_node_status_capacity"
_WINDOW = (FIRST_DAYS + 2) * DAY
_GIB = 2**30
_LOCATION_LABELS = r"env|environment|site|region|datacenter|dc|location|(origin_)?prometheus|_*tenant(_id)?_*"
_NON_CLUSTER_LABELS = (
    r"(exported_)?(node|resource|unit|job|instance|pod|uid|service|namespace|container|endpoint)|.*replica.*"
)


def reported_moments(probe: Probe) -> list[datetime]:
    """Returns the moments of the latest days at which kube-state-metrics reported nodes."""
    series, present = probe.select(_CAPACITY, resource="cpu"), now().replace(microsecond=0)
    if probe.labels(f"count({series})", present):
        return [*probe.moments(series, present, _WINDOW), present]
    for earlier in range(LOOK_BACK // _WINDOW):
        if found := probe.moments(series, present - earlier * _WINDOW, _WINDOW):
            return probe.moments(series, found[-1], _WINDOW) or found
    return []


def _first_run_days(moments: list[datetime]) -> list[date]:
    """A first run takes the latest whole days. Without any it takes partial days, and today only as a last resort."""
    steps = Counter(moment.date() for moment in moments)
    past = [day for day in steps if day < now().date()]
    # A day that retention or an outage has cut short would begin the books with a gap.
    whole = [day for day in past if steps[day] >= 0.9 * (DAY / STEP)]
    substantial = [day for day in past if steps[day] >= HOUR / STEP]
    days = [min(whole or substantial or past or steps)]
    for day in (day for day in substantial if day > days[0]):
        # A run stops at a day without any data, so begin after the last of them.
        days = [*days, day] if all(between in steps for between in days_between(days[-1], day)) else [day]
    return days_between(days[0], days[-1])[-FIRST_DAYS:]


def _refuse_several_clusters(probe: Probe, series: list[Labels]) -> Iterator[Note]:
    keys = {key for one in series for key in one if not re.fullmatch(_NON_CLUSTER_LABELS, key)}
    for key in sorted(keys, key=lambda key: ("cluster" not in key.lower(), len(key), key)):
        nodes = defaultdict(set)
        for one in series:
            nodes[one.get(key, "")].add(exported(one, "node"))
        differ = len(set(map(frozenset, nodes.values()))) > 1
        choices = listing([f"--selector {shlex.quote(f'{key}={value}')}" for value in sorted(nodes)], 20)
        if ("cluster" in key.lower() and len(nodes) > 1) or (differ and re.fullmatch(_LOCATION_LABELS, key)):
            raise ConfigError(f"{probe.place} holds {len(nodes)} clusters. Choose one by adding one of: {choices}.")
        if differ and len(nodes) < len({exported(one, "node") for one in series}):
            yield Note(f"All nodes are taken as one cluster. If they are several, start again with one of: {choices}.")


def _cluster_name(series: list[Labels]) -> str:
    names = {value for one in series for key, value in one.items() if re.fullmatch(r"(k8s_)?cluster(_name)?", key)}
    return min(names) if len(names) == 1 else ""


def survey_kubernetes(probe: Probe, moments: list[datetime], settings: dict[str, Any]) -> Survey:
    days, latest = _first_run_days(moments), moments[-1]
    # A server that has stopped may have lost its other targets a moment earlier.
    at = latest if latest > now() - STEP else moments[max(len(moments) - 3, 0)]
    cores = probe.select(_CAPACITY, resource="cpu")
    series = probe.labels(f"last_over_time({cores}[{_span(days[0], latest)}])", latest)
    notes = list(_refuse_several_clusters(probe, series))
    evidence, service_days, unplaced_cards = _nodes(probe, days[0], latest)
    nodes = [seen_node(name, one, *service_days[name]) for name, one in evidence.items()]
    cluster_labels = ClusterLabels.read(probe, at)
    team_label, proposal = propose_team_label(cluster_labels)
    nvidia = [dict(one.labels) for one in evidence.values() if any(key.startswith("nvidia") for key in one.offered)]
    if latest < now() - HOUR:
        notes.append(
            Note(
                f"The last sample of kube-state-metrics is from about {latest:%Y-%m-%d %H:%M} UTC, so the draft shows "
                f"the cluster as it was then, and {day_ranges(days)} can be run. Check that it is still scraped."
            )
        )
    notes += [
        *_exporter_notes(evidence, nodes, unplaced_cards),
        *(_sight_notes(probe, at) if any(one.cards.count != 0 for one in nodes) else ()),
        proposal,
        *missing_allow_list(cluster_labels, team_label, nvidia),
    ]
    engines, unplaced_engines = survey_engines(probe, latest, _span(days[0], latest))
    models = [entry for entry, _ in draft_models(engines)]
    notes += [*_model_notes(models), *unplaced_engines]
    cluster = {"name": _cluster_name(series), "prometheus": settings}
    return Survey([cluster], nodes, days[0], days[-1], team_label, _storage(probe, at), notes, models)


def _model_notes(models: list[dict[str, Any]]) -> Iterator[Note]:
    if models:
        yield Note(
            f"Models drafted from their engines: {listing([one['name'] for one in models])}. A run gives their cost "
            "per 1M tokens. To charge their callers, add a gateway, and `finops doctor` drafts their `requests`."
        )


def _sight_notes(probe: Probe, at: datetime) -> Iterator[Note]:
    found = {one["__name__"] for one in probe.labels(f"count by (__name__) ({probe.select('|'.join(ALL_SERIES))})", at)}
    yield from map(Note, what_is_missing(found))
    if queues := queues_among(found):
        yield Note(f"The queues of {listing(queues)} are read too. `finops report queues` will show them.")


def _span(day: date, end: datetime) -> str:
    return f"{max((end - midnight(day)).total_seconds(), STEP.total_seconds()):.0f}s"


def _nodes(
    probe: Probe, first: date, latest: datetime
) -> tuple[dict[str, Evidence], dict[str, tuple[date | None, date | None]], int]:
    """Returns each node that a run will meet, when it came and left, and the number of cards that are on no node."""
    capacity: dict[str, dict[str, float]] = defaultdict(dict)
    days: dict[str, list[date]] = defaultdict(list)
    for day in days_between(first, latest.date()):
        end = min(midnight(day) + DAY, latest)
        query = f"max by (node, exported_node, resource) (max_over_time({probe.select(_CAPACITY)}[{_span(day, end)}]))"
        for labels, amount in probe.values(query, end):
            if node := exported(labels, "node").lower():
                # A device plugin that is down offers 0, and the cards are still there.
                capacity[node][labels["resource"]] = amount or capacity[node].get(labels["resource"], 0)
                days[node].append(day)
    last_seen = f"max_over_time(timestamp({probe.select(_CAPACITY, resource='cpu')})[{_span(first, latest)}:5m])"
    stamps = probe.values(f"max by (node, exported_node) ({last_seen})", latest)
    ends = {exported(labels, "node").lower(): stamp for labels, stamp in stamps}
    # Labels and cards are read at one moment, as a card that was replaced would otherwise count twice.
    by_moment = defaultdict(list)
    for node in capacity:
        end = datetime.fromtimestamp(ends.get(node, latest.timestamp()), latest.tzinfo)
        by_moment[latest if end > latest - 2 * STEP else end.replace(microsecond=0)].append(node)
    evidence: dict[str, Evidence] = {}
    unplaced_cards = 0
    for moment, names in sorted(by_moment.items()):
        found, unplaced_cards = _evidence(probe, moment, capacity, names)
        evidence |= found
    last = max(max(seen) for seen in days.values())
    service_days = {
        node: (seen[0] if seen[0] > first else None, seen[-1] + DAY if seen[-1] < last else None)
        for node, seen in days.items()
    }
    return evidence, service_days, unplaced_cards


def _evidence(
    probe: Probe, at: datetime, capacity: dict[str, dict[str, float]], names: list[str]
) -> tuple[dict[str, Evidence], int]:
    pods = probe.labels(probe.select("kube_pod_info"), at)
    cards = exported_cards(probe, at, capacity, pods)
    labels: dict[str, Labels] = defaultdict(dict)
    for one in probe.labels(probe.select("kube_node_labels"), at):
        labels[exported(one, "node").lower()].update(own_labels(one))
    offered: dict[str, dict[str, float]] = defaultdict(dict)
    for one, amount in probe.values(probe.select(_CAPACITY), at):
        offered[exported(one, "node").lower()][one["resource"]] = amount
    slices = probe.select("kube_pod_container_resource_(requests|limits)", resource="nvidia_com_gpu(mem|cores).*")
    is_sliced = bool(probe.labels(f"count({slices})", at)) or any(
        exported(pod, "pod").startswith("hami-") for pod in pods
    )
    found = {}
    for name in names:
        shown = cards.get(name, Exported())
        # Its latest offer counts, because a node that was partitioned anew had other resources before.
        sizes = offered[name] if Evidence(offered[name]).offered else capacity[name]
        found[name] = Evidence(sizes, labels[name], shown.count, shown.model, frozenset(shown.profiles), is_sliced)
    return found, cards.get("", Exported()).count


def seen_node(name: str, evidence: Evidence, since: date | None, until: date | None) -> SeenNode:
    sizes, profile = evidence.capacity, evidence.hidden_profile
    cards = replace(count_cards(evidence), maker=evidence.maker)
    is_offered = evidence.offered and profile and re.fullmatch(r"[1-8]g\.\d+gb", profile)
    terms = {"sharing": {"mig_profile": profile}} if is_offered else {}
    return SeenNode("", name, sizes.get("cpu"), sizes.get("memory", 0) / _GIB, cards, terms, since, until)


def _exporter_notes(evidence: dict[str, Evidence], nodes: list[SeenNode], unplaced_cards: int) -> Iterator[Note]:
    with_cards = [one.name for one in nodes if one.cards.count != 0]
    if unmeasured := sorted(name for name in with_cards if not evidence[name].exported_cards):
        yield Note(
            f"No GPU exporter reports on {listing(unmeasured)}. Their cards are charged all the same, and their use is "
            "unmeasured until Prometheus scrapes dcgm-exporter or AMD's exporter there. kube-prometheus-stack takes "
            "only ServiceMonitors with its `release` label: give the GPU Operator that label in "
            "dcgmExporter.serviceMonitor.additionalLabels."
        )
    if unplaced_cards:
        yield Note(
            f"{unplaced_cards} cards in the exporters' series are on none of this cluster's nodes, and are in no "
            "class. If they belong to it, set NODE_NAME on the exporter and start again."
        )


def _storage(probe: Probe, at: datetime) -> dict[str, float]:
    def volume_claim(labels: Labels) -> tuple[str, str]:
        return exported(labels, "namespace"), labels.get("persistentvolumeclaim", "")

    requested = probe.select("kube_persistentvolumeclaim_resource_requests_storage_bytes")
    sizes = {volume_claim(labels): size / _GIB for labels, size in probe.values(requested, at)}
    claims = probe.labels(probe.select("kube_persistentvolumeclaim_info"), at)
    totals: dict[str, float] = defaultdict(float)
    for key, name in {volume_claim(one): one.get("storageclass", "") for one in claims}.items():
        totals[name] += sizes.get(key, 0)
    return dict(sorted(totals.items()))
