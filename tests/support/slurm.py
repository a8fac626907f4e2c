"""Answers of sacct, written by hand for an estate whose cluster `c1` runs Slurm."""

from tests.support.estate import BOX, DAY, moment

COLUMNS = (
    "Cluster|JobID|JobIDRaw|Account|Partition|QOS|WCKey|State|Submit|Start|End|ElapsedRaw|Suspended|TimelimitRaw|"
    "NodeList|AllocTRES"
)


def job(number, account="physics", hours=(0, 12), tres="cpu=5,gres/gpu=2,mem=50G", nodes="n1", day=DAY, **columns):
    """With `State="RUNNING"`, `hours` ends at the time of the query."""
    start, end = (int(moment(hour, day).timestamp()) for hour in hours)
    return {
        "Cluster": "site",
        "JobID": number,
        "JobIDRaw": number,
        "Account": account,
        "Partition": "gpu",
        "QOS": "normal",
        "State": "COMPLETED",
        "Submit": start,
        "Start": start,
        "End": "Unknown" if columns.get("State") == "RUNNING" else end,
        "ElapsedRaw": end - start,
        "Suspended": "00:00:00",
        "TimelimitRaw": 2880,
        "NodeList": nodes,
        "AllocTRES": tres,
    } | columns


def sacct(*jobs, columns=COLUMNS):
    lines = ["|".join(str(one.get(name, "")) for name in columns.split("|")) for one in jobs]
    return "".join(f"{line}\n" for line in [columns, *lines])


def sacctmgr(**parents):
    lines = [f"site|{name}|{parent}|\nsite|{name}||alice\n" for name, parent in {"root": "", **parents}.items()]
    return "Cluster|Account|ParentName|User\n" + "".join(lines)


def use_slurm(estate, *jobs, day=DAY, columns=COLUMNS, with_pods=False, **settings):
    """Saves the jobs as that day's file, and returns its path."""
    if not with_pods:
        estate.cluster.pop("opencost", None)
    estate.cluster["slurm"] = settings if "command" in settings else {"files": "sacct/{date}*"} | settings
    return estate.put(f"sacct/{day}.txt", sacct(*jobs, columns=columns))


def use_lab(estate):
    """The register of the real Slurm's four nodes. The command or the files are still to be set."""
    one_card = BOX | {"gpus": 1, "gpu_model": "H100"}
    estate.hardware["classes"] |= {"mig": one_card, "shards": one_card | {"sharing": {"replicas": 4}}}
    classes = {"gpu01": "box", "gpu02": "box", "gpu03": "mig", "gpu04": "shards"}
    estate.nodes = [f"c1,{node},{name},lab,2021-01-01,,," for node, name in classes.items()]
    estate.cluster.pop("opencost", None)


def held(estate, resource, by="namespace"):
    """Hours of a resource, by account."""
    query = f"select {by}, sum(held) from pod_holding join pod_identity using (pod_key) where resource = '{resource}'"
    return dict(estate.sql(f"{query} group by 1"))


def json_job(number, version, hours=(0, 12), state="COMPLETED", **fields):
    """The job of `job()` as `sacct --json` gives it. `version` is that of Slurm, as 23.11, or "complex"."""
    start, end = (int(moment(hour).timestamp()) for hour in hours)
    age = 99 if version == "complex" else version

    def optional(value):
        if age < 23.02 or version == "complex":
            return value
        is_set = isinstance(value, int)
        return {"set": is_set, "infinite": value == "Infinity", "number": value if is_set else 0}

    # The database has these two as a flag on the state 0.
    states = ["PENDING", state] if state in ("REQUEUED", "RESIZING") else [state]
    counts = [("cpu", None, 5), ("mem", None, 51200), ("energy", None, -2), ("node", None, 1), ("gres", "gpu", 2)]
    array, task = fields.pop("task", (0, None))
    leader, offset = fields.pop("part", (0, None))
    times = {"submission": start, "start": start, "end": 0 if state == "RUNNING" else end, "elapsed": end - start}
    return {
        "job_id": number,
        "name": "CANARY-job",
        "user": "CANARY-user",
        "account": "physics",
        "cluster": "site",
        "partition": "gpu",
        "qos": "normal",
        "nodes": "n1",
        "wckey": {"wckey": "*grant", "flags": ["ASSIGNED_DEFAULT"]},
        "array": {"job_id": array, "task_id": optional(task), "task": ""},
        "het": {"job_id": leader, "job_offset": optional(offset)},
        "state": {"current": states if age >= 23.11 else state, "reason": "None"},
        "time": times | {"suspended": 0, "limit": optional(fields.pop("limit", 2880))},
        "tres": {"allocated": [{"type": kind, "name": name, "count": count} for kind, name, count in counts]},
        "steps": [{"nodes": {"count": 1, "range": "n1"}, "tres": {"allocated": []}}],
    } | fields
