"""Answers of sacct, written by hand for an estate whose cluster `c1` runs Slurm."""

from tests.support.estate import DAY, moment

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
