"""Works out the nodes that a demand needs, and when growth fills the present ones."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from finops.common.errors import ConfigError
from finops.config.workspace import Workspace
from finops.planning.answers import Assumption
from finops.planning.case import Case
from finops.planning.model_demand import Known, measured_demand
from finops.planning.options import option_name, typed_number
from finops.planning.scenario import price_years
from finops.views.report import NoFiguresError, open_report

# By a rule of thumb, a P99 time to first token, in milliseconds, allows this utilisation.
_LATENCY_LIMITS = {200: "0.55", 300: "0.63", 400: "0.70", 500: "0.75"}
_FULL = 0.95
"""No scheduler fills every card, so a class with this utilisation has no room left."""
_DEFAULTS = {"peak_factor": "1", "active_hours": "24", "headroom": "0"}
DEMAND = ("requests_per_day", "output_tokens", "tokens_per_second")


class Filling:
    """Without growth it is full now or never. Where the growth is unknown, so are the years, unless it is full."""

    def __init__(
        self, node_class: str | None, weeks: int | None, utilisation: float, yearly_growth: float | None
    ) -> None:
        self.node_class, self.weeks = node_class, weeks
        self.utilisation, self.yearly_growth = utilisation, yearly_growth
        self.years_until_full = 0.0 if utilisation >= _FULL else None
        if 0 < utilisation < 1 and yearly_growth and yearly_growth > 0:
            self.years_until_full = math.log(1 / utilisation) / math.log(1 + yearly_growth)


class Size:
    """Without a demand it has only `filling`, and without a class it has no cost."""

    gpus, currency = 0, ""

    def __init__(self, workspace: Workspace | None, options: Mapping[str, str]) -> None:
        """`options` has the flags of `finops plan size` as they were typed."""
        demand = dict(options)
        node: dict[str, str] = {name: demand.pop(name) for name in ("node_class", "site") if name in demand}
        utilisation, growth = demand.pop("utilisation", None), demand.pop("growth", None)
        known = _of_model(workspace, demand, node)
        if (demand or known) and workspace and node.get("node_class"):
            gpus = {"gpus": demand["gpus_per_node"]} if "gpus_per_node" in demand else {}
            case = Case(workspace, {**node, "utilisation": "1", **gpus})
            self._count_nodes(demand, known, case.scenario.gpus, Fraction(f"{case.scenario.availability:.6f}"))
            self._price_nodes(workspace, case)
        elif demand or known:
            self._count_nodes(demand, known, None)
        self.filling = _filling(workspace, utilisation, growth)
        if not (demand or known or self.filling):
            raise ConfigError(
                "Give a demand with --model or --requests-per-day, or --utilisation and --growth; or run a week first."
            )

    def _count_nodes(
        self, typed: Mapping[str, str], known: Known, class_gpus: int | None, availability: Fraction = Fraction(1)
    ) -> None:
        """It counts in exact fractions: 50 nodes and a tenth more are 55, where floats make them 56."""
        given, origins = _inputs(typed, known, class_gpus)
        tokens = given.get("tokens_per_day") or given["requests_per_day"] * given["output_tokens"]
        peak = given["peak_factor"] * tokens / (given["active_hours"] * 3600)
        self.peak_tokens_per_second = float(peak)
        gpus, each = peak / given["max_utilisation"] / given["tokens_per_second"], given.get("gpus_per_replica", 1)
        # What was measured arrives in floating point.
        self.gpus = math.ceil(max(math.ceil(round(gpus / each, 9)), 1) * each)
        self.nodes = math.ceil(self.gpus / given["gpus_per_node"])
        self.nodes_with_headroom = math.ceil(self.nodes * (1 + given["headroom"]) / availability)
        self.assumptions = [Assumption(name, float(value), origins[name]) for name, value in given.items()]

    def _price_nodes(self, workspace: Workspace, case: Case) -> None:
        """The new nodes join those that share the site's opex."""
        there = workspace.price_book.nodes_at(case.site, case.day)
        case.scenario = replace(case.scenario, site_nodes=there + self.nodes_with_headroom)
        [year] = price_years(workspace, [case.scenario], case.day)
        unused = ("utilisation", "gpus", "tokens_per_second")
        self.assumptions += [one for one in case.assumptions if one.name not in unused]
        self.yearly_cost, self.currency = year.total * self.nodes_with_headroom, workspace.settings.currency


def _of_model(workspace: Workspace | None, demand: dict[str, str], node: dict[str, str]) -> Known:
    """Takes --model and --month out of `demand`. Without a class, `node` gets the one on which the model ran."""
    model, month = demand.pop("model", None), demand.pop("month", None)
    if not (model and workspace):
        if month:
            raise ConfigError("--month is that of a model's traffic. Give --model too.")
        return {}
    known, classes = measured_demand(
        workspace, model, month, node.get("node_class"), has_speed="tokens_per_second" in demand
    )
    hardware = workspace.price_book.hardware
    if len(classes) == 1 and classes[0] in hardware.classes and ("site" in node or len(hardware.sites) == 1):
        node.setdefault("node_class", classes[0])
    if demand.keys() & {"requests_per_day", "output_tokens"}:
        known.pop("tokens_per_day", None)
    if "active_hours" in demand:
        # The measured peak is over the mean of the whole day.
        del known["peak_factor"]
    if "p99_ttft_ms" in demand:
        known.pop("max_utilisation", None)
    return known


def _inputs(
    typed: Mapping[str, str], known: Known, class_gpus: int | None
) -> tuple[dict[str, Fraction], dict[str, str]]:
    given = {name: Fraction(typed_number(name, text)) for name, text in (_DEFAULTS | dict(typed)).items()}
    origins = {name: option_name(name) if name in typed else "the default" for name in given}
    for name in (name for name in known if name not in typed):
        given[name], origins[name] = known[name]
    if "max_utilisation" not in given and "p99_ttft_ms" in given:
        latency = max(ms for ms in _LATENCY_LIMITS if ms <= given["p99_ttft_ms"])
        given["max_utilisation"] = Fraction(_LATENCY_LIMITS[latency])
        origins["max_utilisation"] = "a rule of thumb for that latency"
    if "gpus_per_node" not in given and class_gpus:
        given["gpus_per_node"], origins["gpus_per_node"] = Fraction(class_gpus), "the price book"
    either = {"max_utilisation": " or --p99-ttft-ms", "gpus_per_node": " or --class"}
    needed = DEMAND[2:] if "tokens_per_day" in given else DEMAND
    if missing := [name for name in (*needed, *either) if name not in given]:
        raise ConfigError(f"Give {', '.join(option_name(name) + either.get(name, '') for name in missing)}.")
    return given, origins


def _filling(workspace: Workspace | None, utilisation: str | None, growth: str | None) -> list[Filling]:
    """Returns one row per measured class, or a single one if both figures are given."""
    typed = {
        key: float(typed_number(name, text))
        for key, name, text in (("utilisation", "utilisation", utilisation), ("yearly_growth", "growth", growth))
        if text
    }
    if len(typed) == 2:
        return [Filling(None, None, typed["utilisation"], typed["yearly_growth"])]
    if workspace:
        with suppress(NoFiguresError), open_report(workspace) as report:
            return [Filling(**{**row, **typed}) for row in report.read("class_growth")]
    return []
