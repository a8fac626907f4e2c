"""A small synthetic workspace with round prices, written in the sources' own formats.

A `box` costs 144 a day: 4 GPUs at 1 an hour, 10 cores at 0.1 and 100 GiB at 0.01.
"""

import contextlib
import copy
import io
import json
import re
import shutil
import sys
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from unittest import mock

import duckdb
import pytest
import yaml

from finops import schema
from finops.cli.main import main
from finops.closing.periods import Periods
from finops.common.run_options import RunOptions
from finops.config.workspace import Workspace
from finops.engine.database import open_engine
from finops.pipeline.runner import Runner, locked_runner
from finops.stages.ingest import ingest, kinds_in_use
from finops.stages.ledger_tables import require_checks, tables_of
from finops.store.data_folder import DataFolder
from tests.support.on_demand import OnDemand
from tests.support.turns import MASKS, current_turn

DAY = "2026-03-02"
NEXT_DAY = "2026-03-03"
GIB = 2**30
ALL_DAY = range(24)
ENGINE = "DCGM_FI_PROF_GR_ENGINE_ACTIVE"

BOX = {
    "gpus": 4,
    "cpu_cores": 10,
    "ram_gib": 100,
    "power_kw": 0,
    "depreciation_years": 10,
    "capex": {"all": 144 * 3650},
    "split": {"gpu": 4, "cpu": 1, "ram": 1},
}


def near(expected, within=1e-6):
    return pytest.approx(expected, abs=within)


def moment(hour, day=DAY):
    return datetime.fromisoformat(day).replace(tzinfo=UTC) + timedelta(hours=hour)


def stamp(hour, day=DAY):
    return moment(hour, day).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass
class Outcome:
    code: int
    out: str
    err: str


def finops(*arguments):
    """The real command, in this process."""
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["finops", *map(str, arguments)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    return Outcome(ended.value.code or 0, out.getvalue(), err.getvalue())


def spend_row(number, *, at, team="search", model_id="llm-1", tokens=(1000, 0), cached=None, **fields):
    usage = {"prompt_tokens_details": {"cached_tokens": cached}}
    return {
        "request_id": f"request-{number}",
        "startTime": at.isoformat(timespec="milliseconds"),
        "status": "success",
        "cache_hit": "None",
        "team_id": f"id-{team}" if team else "",
        "model": f"vendor/{model_id}",
        "model_id": model_id,
        "api_base": "http://llm.serving:8000/v1",
        "prompt_tokens": tokens[0],
        "completion_tokens": tokens[1],
        "spend": 0,
        "request_tags": [],
        "metadata": {"user_api_key_team_alias": team, "usage_object": usage},
    } | fields


class Settled(contextlib.ExitStack):
    """Answers queries from ledgers that have not been published."""

    def __init__(self, ledgers):
        super().__init__()
        self.ledgers, self.engine = ledgers, self.enter_context(open_engine(is_large=False))

    def query(self, sql):
        tables_of(self.ledgers, set(re.findall(r"\w+", sql)) & set(schema.tables())).provide(self.engine)
        return self.engine.execute(sql).fetchall()


class Estate:
    """`depth` says how far `run` goes, and so what queries read:

    published: all the way, and queries read the warehouse.
    settled: up to the checked ledgers, which spares writing exports and the warehouse.
    on_demand: up to the stored inputs. A query then builds just the relations that it needs.
    """

    def __init__(self, root, depth="published"):
        self.root = root
        self.depth = depth
        self.days_fetched = set()
        self.unpublished = None
        self.settings = {"organisation": "Test", "clusters": []}
        self.hardware = {
            "exchange_rates": {"USD": 0.5},
            "sites": {"lab": {"pue": 1, "energy_price_kwh": 0}},
            "classes": {"box": copy.deepcopy(BOX)},
        }
        self.nodes = ["c1,n1,box,lab,2026-01-01,,,"]
        self.node_labels = defaultdict(dict)
        self.rows = defaultdict(dict)
        self.extra_assets = {}
        self.series = defaultdict(list)
        self.logs = defaultdict(list)
        self.is_existing = False
        self.add_cluster("c1")

    @classmethod
    def existing(cls, root, depth="published"):
        estate = cls(root, depth)
        estate.settings, estate.is_existing = yaml.safe_load((root / "finops.yaml").read_text()), True
        return estate

    def copy_to(self, root, depth=None):
        twin = copy.deepcopy(self)
        twin.root, twin.depth = shutil.copytree(self.root, root), depth or self.depth
        return twin

    def fresh_copy(self, root, depth=None):
        """The same sources and settings, on which nothing has been run."""
        shutil.copytree(self.root, root, ignore=shutil.ignore_patterns("data", "focus_exports"))
        return Estate.existing(root, depth or self.depth)

    @property
    def cluster(self):
        return self.settings["clusters"][0]

    def add_cluster(self, name):
        self.settings["clusters"].append({"name": name, "opencost": {"files": f"in/{name}/opencost/{{date}}/*"}})

    def pod(self, name, *, hours=ALL_DAY, minutes=(0, 60), day=DAY, cluster="c1", node="n1", namespace=None, **held):
        """`held`: gpus, cores, ram, cores_used, ram_used; team, controller, labels, namespace_labels; `raw` fields."""
        share, cores_used = (minutes[1] - minutes[0]) / 60, held.get("cores_used", 0)
        labels = held.get("labels", {}) | ({"team": held["team"]} if "team" in held else {})
        for hour in hours:
            self.rows[cluster, day, hour][f"{node}/{namespace or name}/{name}"] = {
                "properties": {
                    "node": node,
                    "namespace": namespace or name,
                    "pod": name,
                    "container": "main",
                    "labels": labels,
                    **({"controller": held["controller"]} if "controller" in held else {}),
                    "namespaceLabels": held.get("namespace_labels", {}),
                },
                "window": {"start": stamp(hour, day), "end": stamp(hour + 1, day)},
                "start": stamp(hour + minutes[0] / 60, day),
                "end": stamp(hour + minutes[1] / 60, day),
                "minutes": share * 60,
                "cpuCoreHours": held.get("cores", 0) * share,
                # OpenCost averages CPU use over the window, and RAM use over the running time.
                "cpuCoreUsageAverage": None if cores_used is None else cores_used * share,
                "ramByteHours": held.get("ram", 0) * GIB * share,
                "ramByteUsageAverage": held.get("ram_used", 0) * GIB,
                "gpuHours": held.get("gpus", 0) * share,
                "totalCost": 999,
            } | held.get("raw", {})

    def heartbeat(self, *days, **where):
        """A pod that holds nothing, so that every hour is a good one."""
        for day in days or [DAY]:
            self.pod("agent", day=day, **where)

    def metric(self, name, labels, value, *, hours=(0, 24), step=30, day=DAY, cluster="c1"):
        """`value` is a number, or a function of the seconds since the series began."""
        start, end = (int(moment(hour, day).timestamp()) for hour in hours)
        values = [[at, str(value(at - start) if callable(value) else value)] for at in range(start, end, step)]
        self.series[cluster, day].append({"metric": {"__name__": name, **labels}, "values": values})
        entry = next(one for one in self.settings["clusters"] if one["name"] == cluster)
        entry.setdefault("prometheus", {"files": f"in/{cluster}/prometheus/{{date}}*"})

    def dcgm(self, value, *, pod=None, card=0, node="n1", metric=ENGINE, labels=None, **timing):
        exporter = {"UUID": f"GPU-{node}-{card}", "Hostname": node, "job": "dcgm", "namespace": "gpu-operator"}
        exporter |= {"pod": "nvidia-dcgm-exporter-x", "container": "exporter"}
        holder = {"exported_namespace": pod, "exported_pod": pod, "exported_container": "main"} if pod else {}
        merged = {key: value for key, value in (exporter | holder | (labels or {})).items() if value is not None}
        self.metric(metric, merged, value, **timing)

    def log(self, day=DAY, gateway="g1"):
        gateways = self.settings.setdefault("gateways", [])
        if all(one["name"] != gateway for one in gateways):
            gateways.append({"name": gateway, "format": "litellm", "files": f"in/{gateway}/{{date}}*"})
        return self.logs[gateway, day]

    def request(self, *, day=DAY, hour=12, gateway="g1", **fields):
        number = sum(map(len, self.logs.values()))
        self.log(day, gateway).append(spend_row(number, at=moment(hour, day), **fields))

    def serve(self, *days, **settings):
        """The model `llm`, on one GPU of the team `platform`: 24 a day."""
        model = {"name": "llm", "pods": {"namespace": "serving"}, "requests": {"model_id": "llm-*"}}
        self.settings.setdefault("models", []).append(model | settings)
        for day in days or [DAY]:
            self.pod("serving", gpus=1, team="platform", day=day)

    def put(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, bytes) else content.encode()
        if not path.exists() or path.read_bytes() != content:
            path.write_bytes(content)
        return path

    def assets(self, cluster, day, hour):
        window = {"start": stamp(hour, day), "end": stamp(hour + 1, day)}
        nodes = {row["properties"].get("node") for row in self.rows[cluster, day, hour].values()} | set(
            self.node_labels
        )
        found = {
            node: {"type": "Node", "properties": {"name": node}, "labels": self.node_labels.get(node, {})}
            | {"minutes": 60, "cpuCores": 10, "ramBytes": 98 * GIB, "gpuCount": 4}
            for node in nodes - {None}
        }
        return {key: asset | {"window": window} for key, asset in (found | self.extra_assets).items()}

    def write(self):
        self.put("finops.yaml", yaml.dump(self.settings, Dumper=yaml.CSafeDumper, sort_keys=False))
        if self.is_existing:
            return
        self.put("pricing/hardware.yaml", yaml.safe_dump(self.hardware))
        if self.nodes is not None:
            header = "cluster,node,class,site,in_service,retired,depreciation_from,capex"
            self.put("pricing/nodes.csv", "\n".join([header, *self.nodes]) + "\n")
        for (cluster, day, hour), rows in list(self.rows.items()):
            folder = f"in/{cluster}/opencost/{day}"
            self.put(f"{folder}/allocation-{hour}", json.dumps({"code": 200, "data": [rows]}))
            self.put(f"{folder}/assets-{hour}", json.dumps({"code": 200, "data": self.assets(cluster, day, hour)}))
        for (cluster, day), series in self.series.items():
            matrix = {"status": "success", "data": {"resultType": "matrix", "result": series}}
            self.put(f"in/{cluster}/prometheus/{day}.json", json.dumps(matrix))
        for (gateway, day), rows in self.logs.items():
            self.put(f"in/{gateway}/{day}.jsonl", "".join(json.dumps(row) + "\n" for row in rows))

    def run(self, *days, write=True, depth=None, **options):
        """The steps of the pipeline without Dagster's start-up time."""
        if write:
            self.write()
        workspace, chosen = Workspace.open(self.root), [date.fromisoformat(day) for day in days or [DAY]]
        if current_turn():
            DataFolder(workspace).settle_masks(MASKS)
        for kind in kinds_in_use(workspace.settings):
            list(ingest(workspace, kind, chosen, RunOptions(**options)))
        self.days_fetched.update(chosen)
        self.release()
        if (depth := depth or self.depth) == "on_demand":
            self.unpublished = OnDemand(workspace, sorted(self.days_fetched))
            return self
        list(Runner(Periods(workspace)).facts(chosen, allow_gaps=options.get("allow_gaps", False)))
        with locked_runner(self.root) as runner:
            require_checks(ledgers := runner.settle())
            if depth == "published":
                runner.publish(ledgers)
            else:
                self.unpublished = Settled(ledgers)
        return self

    def release(self):
        """From here on, queries read the warehouse."""
        if self.unpublished:
            self.unpublished.close()
        self.unpublished = None

    def cli(self, *arguments):
        if arguments[0] in ("run", "close", "restate") and "--dry-run" not in arguments:
            self.release()
        return finops(*arguments, "--workspace", self.root)

    def cli_run(self, *flags, first=DAY, last=None, write=True):
        if write:
            self.write()
        return self.cli("run", "--from", first, "--to", last or first, *flags)

    def exact(self, sql):
        if self.unpublished:
            return self.unpublished.query(sql)
        with self.warehouse() as connection:
            return connection.execute(sql).fetchall()

    @contextlib.contextmanager
    def warehouse(self):
        with duckdb.connect(self.root / "data/finops.duckdb", read_only=True) as connection:
            yield connection.execute("set timezone = 'UTC'")

    def sql(self, sql):
        def plain(value):
            return float(value) if isinstance(value, Decimal) else str(value) if isinstance(value, date) else value

        return [tuple(map(plain, row)) for row in self.exact(sql)]

    def one(self, sql):
        [row] = self.sql(sql)
        return row[0] if len(row) == 1 else row

    def teams(self, column="total_cost", where="true"):
        query = f"select team, sum({column}) as cost from team_cost where {where} group by 1 having abs(cost) > 1e-7"
        return dict(self.sql(query))

    def findings(self, code):
        return dict(self.sql(f"select subject, sum(amount) from findings where code = '{code}' group by 1"))

    def gpu_hours(self, workload):
        """Held, used, unused and unmeasured."""
        columns = "sum(hours), sum(used_hours), sum(unused_hours), sum(unmeasured_hours)"
        return self.one(f"select {columns} from workload_cost where resource = 'gpu' and workload = '{workload}'")

    def tables(self):
        if self.unpublished:
            return {name: self.exact(f"from {name} order by all") for name in schema.tables()}
        with self.warehouse() as connection:
            names = connection.execute("show tables").fetchall()
            return {name: connection.execute(f"from {name} order by all").fetchall() for (name,) in names}

    def published(self):
        paths = [self.root / "data/finops.duckdb", *(self.root / "focus_exports").rglob("*")]
        return {path: path.read_bytes() for path in paths if path.is_file()}

    def stored_text(self):
        """All that we wrote, with Parquet unpacked. What is not in the stored inputs can reach no later stage."""
        parts = [repr(self.tables()) if (self.root / "data/finops.duckdb").exists() else ""]
        for path in [*(self.root / "data").rglob("*"), *(self.root / "focus_exports").rglob("*")]:
            if path.suffix == ".parquet":
                parts.append(
                    repr(duckdb.execute("select columns(*)::varchar from read_parquet(?)", [str(path)]).fetchall())
                )
            if path.is_file():
                parts.append(path.read_bytes().decode("latin-1"))
        return "\n".join(parts)
