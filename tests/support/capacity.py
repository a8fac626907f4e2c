"""Outages, waits and endings, told in the words of Slurm, of kube-state-metrics, or of that beside OpenCost."""

import math

from tests.support.estate import DAY, moment
from tests.support.kubernetes import label_names, scrape, scraped_node, spelled
from tests.support.slurm import COLUMNS, job, use_slurm

SOURCES = ["slurm", "prometheus", "opencost"]
WAIT_COLUMNS = f"{COLUMNS}|Eligible|ReqTRES"
EVENTS = "Cluster|NodeName|TimeStart|TimeEnd|State|StateRaw|TRES|Reason\n"
RESERVATIONS = "Cluster|ID|Name|TimeStart|TimeEnd|Flags|NodeName|TRES\n"
OUTAGE_FILES = {"event_files": "events/{date}*", "reservation_files": "reservations/{date}*"}
STATES = "select state, sum(gpu_hours) from gpu_time group by 1 having sum(gpu_hours) > 1e-4"
_SLURM_STATES = {"completed": "COMPLETED", "failed": "FAILED", "node_failed": "NODE_FAIL", "preempted": "PREEMPTED"}


def at(hour, day=DAY):
    return "Unknown" if hour is None else int(moment(hour, day).timestamp())


def queued(number, account="physics", hours=(0, 12), gpus=2, *, since=None, day=DAY, **columns):
    """A job that was eligible from `since`, and ran in `hours`."""
    tres, eligible = f"gres/gpu={gpus}", at(hours[0] if since is None else since, day)
    return job(number, account, hours, tres, day=day, Submit=eligible, Eligible=eligible, ReqTRES=tres) | columns


def unstarted(number, account, hours, gpus=2, day=DAY, **columns):
    """It was cancelled at the end of `hours`, or still waits if that is None."""
    start, state = ("Unknown", "PENDING") if hours[1] is None else ("None", "CANCELLED by 7")
    never = {"Start": start, "End": at(hours[1], day), "State": state, "NodeList": "None assigned", "AllocTRES": ""}
    return queued(number, account, (hours[0], hours[0]), gpus, day=day) | never | columns


def event(node, start, end, state="DRAIN", raw=514, reason="CANARY | reason", day=DAY):
    return f"site|{node}|{at(start, day)}|{at(end, day)}|{state}|{raw}|cpu=10|{reason}\n"


def reservation(nodes, start, end, flags="MAINT,SPEC_NODES"):
    return f"site|1|firmware|{at(start)}|{at(end)}|{flags}|{nodes}|cpu=10\n"


def use_slurm_in_full(estate, *jobs, events=(), reservations=(), day=DAY, columns=WAIT_COLUMNS):
    use_slurm(estate, *jobs, day=day, columns=columns, **OUTAGE_FILES)
    estate.put(f"events/{day}.txt", EVENTS + "".join(events))
    estate.put(f"reservations/{day}.txt", RESERVATIONS + "".join(reservations))


def during(hours, day):
    start, end = (at(hour, day) for hour in hours)
    return lambda second: int(start <= second < end)


def node_health(estate, node="n1", *, not_ready=(0, 0), cordoned=(0, 0), offers=lambda hour: 4, day=DAY, cluster="c1"):
    where = {"day": day, "cluster": cluster}
    name, out = {"node": node}, during(not_ready, day)
    for status, value in {"true": lambda second: 1 - out(second), "false": 0, "unknown": out}.items():
        scrape(estate, "kube_node_status_condition", name | {"condition": "Ready", "status": status}, value, **where)
    scrape(estate, "kube_node_spec_unschedulable", name, during(cordoned, day), **where)
    cards = name | {"resource": "nvidia_com_gpu", "unit": "integer"}
    scrape(estate, "kube_node_status_allocatable", cards, lambda second: offers((second - at(0, day)) / 3600), **where)


def pod_life(estate, name, team, gpus, *, created, ran=None, gone=24, phase=None, node="n1", day=DAY, **more):
    """A pod as kube-state-metrics shows it. With `phase`, it finishes at the end of `ran`, and stays until `gone`.

    `more`: labels, priority_class, owner. Returns a function that adds further series of the pod.
    """
    start, end = ran or (gone, gone)
    pod = {"namespace": team, "pod": name, "uid": f"uid-{name}"}

    def add(metric, value=1, hours=(created, gone), **labels):
        scrape(estate, metric, pod | labels, value, hours=(max(hours[0], 0), min(hours[1], 24)), day=day)

    owner = {"created_by_kind": "Job", "created_by_name": more.get("owner", name)}
    for place, hours in ((None, (created, start)), (node, (start, gone))):
        add("kube_pod_info", 1, hours, node=place, priority_class=more.get("priority_class"), **owner)
        request = {"container": "main", "resource": spelled("nvidia.com/gpu"), "node": place}
        add("kube_pod_container_resource_requests", gpus, hours if gpus else (0, 0), **request)
    add("kube_pod_created", at(created, day))
    add("kube_pod_labels", **label_names({"team": team} | more.get("labels", {})))
    add("kube_pod_status_scheduled_time", at(start, day), (start, gone))
    spans = {"Pending": (created, start), "Running": (start, end), "Succeeded": (0, 0), "Failed": (0, 0)}
    for word, hours in (spans | ({phase: (end, gone)} if phase else {})).items():
        add("kube_pod_status_phase", during(hours, day), phase=word)
    if phase:
        add("kube_pod_completion_time", at(end, day), (end, gone))
    return add


class Story:
    """Tells one source what happened on some nodes. Times are whole hours after the first day's midnight."""

    def __init__(self, estate, source, nodes=("n1",), days=(DAY,)):
        self.estate, self.source, self.days = estate, source, days
        self.health, self.jobs, self.outages = {node: {} for node in nodes}, [], []
        estate.nodes = [f"c1,{node},box,lab,2026-01-01,,," for node in nodes]
        if source == "opencost":
            estate.heartbeat(*days)
            estate.node_labels |= {node: {} for node in nodes}

    def down(self, node, start, end):
        self.outages.append(event(node, start, end, day=self.days[0]))
        self.health[node] = {"cordoned": (start, end)}

    def wait(self, team, gpus, start, end):
        """The job gives up at the end."""
        number = len(self.jobs) + 1
        self.jobs.append(unstarted(number, team, (start, end), gpus, self.days[0]))
        for shift, day in self._days_of_pods():
            pod_life(self.estate, f"job-{number}", team, gpus, created=start - shift, gone=end - shift, day=day)

    def run(self, team, gpus, start, end, *, since=None, outcome="completed", node="n1", level=None):
        """`level` is the job's QOS and the pod's priority class. Returns the pod's name."""
        number, since = len(self.jobs) + 1, start if since is None else since
        name, columns = f"job-{number}", {"State": _SLURM_STATES[outcome], "NodeList": node, "QOS": level or "normal"}
        self.jobs.append(queued(number, team, (start, end), gpus, since=since, day=self.days[0], **columns))
        for shift, day in self._days_of_pods():
            ran, phase = (start - shift, end - shift), "Succeeded" if outcome == "completed" else "Failed"
            life = {"created": since - shift, "ran": ran, "gone": ran[1] + 0.5, "phase": phase, "node": node}
            add = pod_life(self.estate, name, team, gpus, day=day, priority_class=level, **life)
            if reason := {"node_failed": "DeletionByTaintManager", "preempted": "PreemptionByScheduler"}.get(outcome):
                add("kube_pod_status_disruption_reason", 1, (ran[1], ran[1] + 0.5), reason=reason)
            if self.source == "opencost":
                hours = range(max(ran[0], 0), min(math.ceil(ran[1]), 24))
                self.estate.pod(name, namespace=team, team=team, gpus=gpus, node=node, hours=hours, day=day)
        return name

    def _days_of_pods(self):
        return [] if self.source == "slurm" else [(24 * number, day) for number, day in enumerate(self.days)]

    def told(self):
        for day in self.days if self.source == "slurm" else ():
            use_slurm_in_full(self.estate, *self.jobs, events=self.outages, day=day)
        for shift, day in self._days_of_pods():
            for node, health in self.health.items():
                scraped_node(self.estate, node, day=day)
                spans = {name: (start - shift, end - shift) for name, (start, end) in health.items()}
                node_health(self.estate, node, day=day, **spans)
        return self.estate
