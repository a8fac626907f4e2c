"""A synthetic estate of any size, written in the sources' own formats."""

import json
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path
from random import Random

import duckdb
import msgspec

from finops.common.days import HOUR, iso_time, midnight

GIB = 2**30
NODES, CARDS, NAMESPACES, TEAMS, MODELS, REPLICAS = 256, 4, 200, 40, 8, 4
PRODUCTS, CUSTOMERS, USERS = 400, 4_600, 5_000
NODE_LABELS = {"nvidia_com_gpu_product": "NVIDIA-H100-80GB-HBM3", "nvidia_com_gpu_replicas": "1"}
DIMENSIONS = [
    {"name": "product", "label": "product", "gateway_tag": "product:", "max_values": PRODUCTS},
    {"name": "customer", "gateway_tag": "customer:", "max_values": CUSTOMERS},
    {"name": "user", "gateway_field": "user", "max_values": USERS},
]
# Users, products and customers each belong to one team. A user has two keys, works on one product and serves three
# customers. A few users send most of the requests.
_CALLERS = f"""
    select *,
        cast(floor(pow(hash(luck, 'user') % 10000 / 10000, 3) * {USERS // TEAMS}) as ubigint) as member,
        member * {TEAMS} + team as person,
        member % {PRODUCTS // TEAMS} * {TEAMS} + team as product,
        (member + hash(luck, 'customer') % 3) % {CUSTOMERS // TEAMS} * {TEAMS} + team as customer
    from drawn
"""
# Fields that OpenCost sends and finops does not read.
_MONEY = [
    *(
        f"{kind}Cost{end}"
        for kind in ("cpu", "gpu", "network", "loadBalancer", "pv", "ram")
        for end in ("", "Adjustment")
    ),
    *("cpuEfficiency", "ramEfficiency", "gpuEfficiency", "totalEfficiency", "externalCost", "sharedCost", "totalCost"),
    *("networkTransferBytes", "networkReceiveBytes", "networkCrossZoneCost", "networkInternetCost", "pvByteHours"),
]


@dataclass(frozen=True)
class Size:
    containers: int = 10_000
    requests: int = 5_000_000
    hours: int = 24
    scrape_seconds: int = 30
    is_tagged: bool = False
    """Whether pods and requests carry the values of `DIMENSIONS`."""
    models_per_product: int = MODELS + 1
    jobs: int = 0
    """Each is a workload of its own, and holds a part of a free card for a minute."""

    has_states: bool = False
    """Whether the files have kube-state-metrics' series of the nodes' health, and of 100 pods that wait."""

    @property
    def cores(self) -> float:
        return 20_000 / self.containers

    @property
    def ram_bytes(self) -> int:
        return int(100_000 * GIB / self.containers)


def write_workspace(root: Path, tariff: float = 0.116, *, has_dimensions: bool = False) -> None:
    settings = {
        "organisation": "Benchmark (synthetic)",
        "clusters": [
            {"name": "c1", "opencost": {"files": "in/{date}/opencost"}, "prometheus": {"files": "in/{date}/prometheus"}}
        ],
        "gateways": [{"name": "main", "format": "litellm", "files": "in/{date}/litellm"}],
        "teams": {"rules": [{"team": "platform", "namespace": ["ns-0", "ns-1"]}]},
        "models": [
            {"name": f"llm-{one}", "pods": {"labels": {"model": f"llm-{one}"}}, "requests": {"model_id": f"llm-{one}"}}
            for one in range(MODELS)
        ],
        "external_models": [{"name": "api", "vendor": "Vendor", "requests": {"model_id": f"llm-{MODELS}"}}],
        "policy": {"idle": "proportional", "shared": [{"name": "services", "pods": {"namespace": ["ns-0", "ns-1"]}}]},
    }
    settings |= {"dimensions": DIMENSIONS} if has_dimensions else {}
    node = {"gpus": CARDS, "cpu_cores": 96, "ram_gib": 512, "power_kw": 3.6, "depreciation_years": 5}
    hardware = {
        "exchange_rates": {"USD": 0.9},
        "sites": {"lab": {"pue": 1.5, "energy_price_kwh": tariff}},
        "classes": {"h100": node | {"capex": {"gpus": 140_000, "server": 30_000}}},
    }
    (root / "pricing").mkdir(parents=True, exist_ok=True)
    (root / "finops.yaml").write_text(json.dumps(settings))
    (root / "pricing/hardware.yaml").write_text(json.dumps(hardware))
    rows = "".join(f"c1,node-{number},h100,lab,2025-01-01\n" for number in range(NODES))
    (root / "pricing/nodes.csv").write_text(f"cluster,node,class,site,in_service\n{rows}")


def write_day(root: Path, day: date, size: Size) -> None:
    folder = root / "in" / str(day)
    for source in ("opencost", "prometheus", "litellm"):
        (folder / source).mkdir(parents=True)
    random, pods = Random(day.toordinal()), pods_of(size)
    for hour in range(size.hours):
        start = midnight(day) + hour * HOUR
        window = {"start": iso_time(start), "end": iso_time(start + HOUR)}
        rows = {
            f"c1/{pod['node']}/{pod['namespace']}/{pod['pod']}/main": _row(pod, window, size, random) for pod in pods
        }
        rows |= {f"job-{one}": _job(one, start, window, size) for one in range(hour, size.jobs, size.hours)}
        _save(folder / f"opencost/allocation-{hour}.json", {"code": 200, "data": [rows]})
        _save(folder / f"opencost/assets-{hour}.json", {"code": 200, "data": _assets(window)})
        times = range(int(start.timestamp()), int(start.timestamp()) + 3600, size.scrape_seconds)
        matrix = {"resultType": "matrix", "result": list(_series(pods, times, random))}
        _save(folder / f"prometheus/{hour}.json", {"status": "success", "data": matrix})
        if size.has_states:
            _save(
                folder / f"prometheus/{hour}-states.json",
                {"status": "success", "data": matrix | {"result": list(_states(start, times))}},
            )
        _write_log(folder / f"litellm/{hour}.jsonl", int(start.timestamp()), size)


def _save(path: Path, document: object) -> None:
    path.write_bytes(msgspec.json.encode(document))


def pods_of(size: Size) -> list[dict]:
    """Each workload has four replicas on neighbouring nodes. The first 1,000 pods hold a card each."""
    pods = []
    for number in range(size.containers):
        workload = number // REPLICAS
        namespace = workload * 7 % NAMESPACES
        labels = {
            "team": f"team-{namespace % TEAMS}",
            "app": f"app-{workload}",
            "pod_template_hash": f"{workload:010x}",
        }
        if size.is_tagged:
            labels["product"] = f"product-{namespace % TEAMS + workload // NAMESPACES % (PRODUCTS // TEAMS) * TEAMS}"
        pods.append(
            {
                "cluster": "default-cluster",
                "node": f"node-{number % NODES}",
                "container": "main",
                "controller": f"app-{workload}",
                "controllerKind": "deployment",
                "namespace": f"ns-{namespace}",
                "pod": f"app-{workload}-{number:010x}",
                "labels": labels | ({"model": f"llm-{workload % MODELS}"} if workload < 64 else {}),
                "namespaceLabels": {"kubernetes_io_metadata_name": f"ns-{namespace}"},
                "card": number // NODES if number < 1000 else None,
            }
        )
    return pods


def _row(pod: dict, window: dict, size: Size, random: Random) -> dict:
    cores, ram = size.cores, size.ram_bytes
    return {
        "properties": pod,
        "window": window,
        **window,
        "minutes": 60,
        "cpuCores": cores,
        "cpuCoreRequestAverage": cores,
        "cpuCoreUsageAverage": round(cores * random.random(), 5),
        "cpuCoreHours": cores,
        "ramBytes": ram,
        "ramByteRequestAverage": ram,
        "ramByteUsageAverage": round(ram * random.random(), 5),
        "ramByteHours": ram,
        "gpuCount": int(pod["card"] is not None),
        "gpuHours": int(pod["card"] is not None),
        "pvs": None,
        **dict.fromkeys(_MONEY, 0.01234),
    }


def _job(number: int, hour: datetime, window: dict, size: Size) -> dict:
    name = f"job-{number:06}"
    start = hour + timedelta(minutes=number // size.hours % 59)
    return {
        "properties": {
            "node": f"node-{NODES - 1 - number // size.hours % 24}",
            "container": "main",
            "controller": name,
            "controllerKind": "job",
            "namespace": "batch",
            "pod": f"{name}-x7k2p",
            "labels": {"team": "batch", "job_name": name},
        },
        "window": window,
        "start": iso_time(start),
        "end": iso_time(start + timedelta(minutes=1)),
        "minutes": 1,
        "cpuCoreRequestAverage": 0.6,
        "cpuCoreUsageAverage": 0.001,
        "cpuCoreHours": 0.01,
        "ramByteRequestAverage": 6e8,
        "ramByteUsageAverage": 1e8,
        "ramByteHours": 1e7,
        "gpuHours": 0.01,
    }


def _assets(window: dict) -> dict:
    node = {"type": "Node", "window": window, "minutes": 60, "cpuCores": 96, "ramBytes": 512 * GIB, "gpuCount": CARDS}
    node |= {"labels": NODE_LABELS}
    return {f"node-{one}": node | {"properties": {"name": f"node-{one}"}} for one in range(NODES)}


def _series(pods: list[dict], times: range, random: Random):
    for number in range(NODES * CARDS):
        labels = {"UUID": f"GPU-{number:032x}", "Hostname": f"node-{number % NODES}", "gpu": str(number // NODES)}
        labels |= {
            "job": "dcgm-exporter",
            "modelName": "NVIDIA H100 80GB HBM3",
            "pod": f"dcgm-exporter-{number % NODES}",
        }
        is_held = pods[number]["card"] is not None
        if is_held:
            holder = pods[number]
            labels |= {f"exported_{key}": holder[key] for key in ("namespace", "pod", "container")}
        level = random.choice([0.02, 0.4, 0.9]) if is_held else 0
        activity = [level * (0.9 + 0.2 * random.random()) for _ in times]
        metrics = {
            "DCGM_FI_PROF_GR_ENGINE_ACTIVE": activity,
            "DCGM_FI_DEV_POWER_USAGE": [70 + 600 * a for a in activity],
        }
        for name, values in metrics.items():
            yield {
                "metric": {"__name__": name, **labels},
                "values": [[at, f"{one:.3f}"] for at, one in zip(times, values, strict=True)],
            }


def _states(hour: datetime, times: range):
    def series(metric: str, value: int, **labels: str) -> dict:
        return {"metric": {"__name__": f"kube_{metric}", **labels}, "values": [[at, str(value)] for at in times]}

    for number in range(NODES):
        node, is_ready = f"node-{number}", number % 32 != hour.hour
        for status, value in {"true": is_ready, "false": not is_ready, "unknown": False}.items():
            yield series("node_status_condition", int(value), node=node, condition="Ready", status=status)
        yield series("node_spec_unschedulable", int(number == NODES - 1), node=node)
        yield series("node_status_allocatable", CARDS, node=node, resource="nvidia_com_gpu")
    for number in range(100):
        pod = {"namespace": f"ns-{number}", "pod": f"waits-{number}"}
        yield series("pod_info", 1, **pod)
        yield series("pod_status_phase", 1, phase="Pending", **pod)
        yield series("pod_container_resource_requests", 8, container="main", resource="nvidia_com_gpu", **pod)


def _write_log(path: Path, start: int, size: Size) -> None:
    requests = size.requests // size.hours
    source, tags, user, owner = "drawn", "'app:' || luck % 12", "", ""
    if size.is_tagged:
        # Every user is an e-mail address, which has to be masked.
        address = "'user-' || person || '@example.com'"
        model = f"(product + model % {size.models_per_product}) % {MODELS + 1}"
        source, user = f"(select * replace ({model} as model) from ({_CALLERS}))", f'{address} as "user",'
        tags += ", 'customer:c' || customer, 'product:product-' || product"
        owner = f"'user_api_key_user_id': {address}, 'user_api_key_alias': concat('key-', person, '-', luck // 3 % 2),"
    query = f"""
        with drawn as (
            select range as number, hash(range, {start}) as luck, luck % {TEAMS} as team,
                luck // 1000 % {MODELS + 1} as model, 200 + luck // 10000 % 4000 as sent,
                20 + luck // 7 % 700 as received,
                make_timestamp(({start} * 1000::bigint + range * 3600000 // {requests}) * 1000) as started
            from range({requests})
        )
        select
            'chatcmpl-' || md5(concat(number, '/', {start})) as request_id,
            'acompletion' as call_type,
            md5(team::varchar) as api_key,
            if(model = {MODELS}, round(sent * 1e-7 + received * 4e-7, 8), 0) as spend,
            sent as prompt_tokens,
            received as completion_tokens,
            strftime(started, '%Y-%m-%dT%H:%M:%S.%gZ') as "startTime",
            strftime(started + interval 2 second, '%Y-%m-%dT%H:%M:%S.%gZ') as "endTime",
            'hosted_vllm/llm-' || model as model,
            'llm-' || model as model_id,
            'http://llm-' || model || '.inference:8000/v1' as api_base,
            md5('id' || team)::uuid as team_id,
            if(luck % 101 = 0, 'failure', 'success') as status,
            if(luck % 53 = 0, 'True', 'None') as cache_hit,
            [{tags}] as request_tags,
            {user}
            {{
                {owner}
                'user_api_key_team_alias': 'team-' || team,
                'usage_object': {{'prompt_tokens_details': {{'cached_tokens': sent // 3}}}}
            }} as metadata
        from {source}
    """
    duckdb.sql(f"copy ({query}) to '{path}' (format json)")
