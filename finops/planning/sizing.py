"""Works out the nodes that a demand needs, and when growth fills the present ones."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from finops.common.errors import ConfigError
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.planning.options import option_name, typed_number
from finops.planning.scenario import price_years
from finops.planning.tco import Case, settle_case
from finops.views.report import NoFiguresError, open_report

# By a rule of thumb, a P99 time to first token, in milliseconds, allows this utilisation.
_LATENCY_LIMITS = {200: "0.55", 300: "0.63", 400: "0.70", 500: "0.75"}
_DEFAULTS = {"peak_factor": "1", "active_hours": "24", "headroom": "0"}
DEMAND = ("requests_per_day", "output_tokens", "tokens_per_second")


def plan_size(workspace: Workspace | None, options: Mapping[str, str]) -> dict[str, Any]:
    """`options` has the flags of `finops plan size` as they were typed."""
    demand = dict(options)
    node: dict[str, str] = {name: demand.pop(name) for name in ("node_class", "site") if name in demand}
    utilisation, growth = demand.pop("utilisation", None), demand.pop("growth", None)
    answer = {}
    if demand and workspace and node.get("node_class"):
        gpus = {"gpus": demand["gpus_per_node"]} if "gpus_per_node" in demand else {}
        answer = _size_with_cost(workspace, demand, settle_case(workspace, {**node, "utilisation": "1", **gpus}))
    elif demand:
        answer = _size_for_demand(demand, None)
    answer["filling"] = _filling(workspace, utilisation, growth)
    if not (demand or answer["filling"]):
        raise ConfigError(
            "Give a demand with --requests-per-day, or --utilisation and --growth; or run a whole week first."
        )
    return answer


def _size_with_cost(workspace: Workspace, demand: Mapping[str, str], case: Case) -> dict[str, Any]:
    answer = _size_for_demand(demand, case.scenario.gpus)
    # The new nodes join those that share the site's opex.
    there = sum(one.site == case.site and one.is_in_service(case.day) for one in workspace.price_book.placements)
    case = replace(case, scenario=replace(case.scenario, site_nodes=there + answer["nodes_with_headroom"]))
    [year] = price_years(workspace, [case.scenario], case.day)
    unused = ("utilisation", "gpus", "tokens_per_second")
    answer["assumptions"] += [one for one in case.assumptions if one["name"] not in unused]
    return answer | {"yearly_cost": year.total * answer["nodes_with_headroom"], "currency": workspace.settings.currency}


def _size_for_demand(typed: Mapping[str, str], class_gpus: int | None) -> dict[str, Any]:
    """It counts in exact fractions: 50 nodes and a tenth more are 55, where floats make them 56."""
    given = {name: Fraction(typed_number(name, text)) for name, text in (_DEFAULTS | dict(typed)).items()}
    origins = {name: option_name(name) if name in typed else "the default" for name in given}
    if "max_utilisation" not in given and "p99_ttft_ms" in given:
        latency = max(ms for ms in _LATENCY_LIMITS if ms <= given["p99_ttft_ms"])
        given["max_utilisation"] = Fraction(_LATENCY_LIMITS[latency])
        origins["max_utilisation"] = "a rule of thumb for that latency"
    if "gpus_per_node" not in given and class_gpus:
        given["gpus_per_node"], origins["gpus_per_node"] = Fraction(class_gpus), "the price book"
    either = {"max_utilisation": " or --p99-ttft-ms", "gpus_per_node": " or --class"}
    if missing := [name for name in (*DEMAND, *either) if name not in given]:
        raise ConfigError(f"Give {', '.join(option_name(name) + either.get(name, '') for name in missing)}.")
    peak = given["peak_factor"] * given["requests_per_day"] * given["output_tokens"] / (given["active_hours"] * 3600)
    gpus = math.ceil(peak / given["max_utilisation"] / given["tokens_per_second"])
    nodes = math.ceil(gpus / given["gpus_per_node"])
    return {
        "peak_tokens_per_second": float(peak),
        "gpus": gpus,
        "nodes": nodes,
        "nodes_with_headroom": math.ceil(nodes * (1 + given["headroom"])),
        "assumptions": [{"name": name, "value": float(value), "from": origins[name]} for name, value in given.items()],
    }


def _years_until_full(utilisation: float, yearly_growth: float | None) -> float | None:
    """None means never, or that the growth is unknown."""
    if yearly_growth is None:
        return None
    if utilisation >= 1:
        return 0
    return math.log(1 / utilisation) / math.log(1 + yearly_growth) if yearly_growth > 0 and utilisation > 0 else None


def _filling(workspace: Workspace | None, utilisation: str | None, growth: str | None) -> Rows:
    """Returns one row per measured class, or a single one if both figures are given."""
    typed = {
        key: float(typed_number(name, text))
        for key, name, text in (("utilisation", "utilisation", utilisation), ("yearly_growth", "growth", growth))
        if text
    }
    rows: Rows = []
    if len(typed) == 2:
        rows = [{"node_class": None, "weeks": None}]
    elif workspace:
        with suppress(NoFiguresError), open_report(workspace) as report:
            rows = report.read("class_growth")
    rows = [row | typed for row in rows]
    return [row | {"years_until_full": _years_until_full(row["utilisation"], row["yearly_growth"])} for row in rows]
