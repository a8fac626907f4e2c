"""How a day of a node follows from the price book, in words. The figures are those of `price_group`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from finops.common.errors import listing
from finops.common.figures import figure
from finops.engine.database import Rows

Row = list[str]
_UNITS = {"node": "nodes", "gpu": "GPUs", "gpus": "GPUs", "kw": "kW", "power": "kW", "capex": "capex"}
_LACKING = {"gpus": "no GPUs", "power": "no power_kw", "capex": "no capex"}
_POOLED = "the mean of the class's nodes at this site, less this node"


def _part(title: str, text: str, cost: float) -> Row:
    return [title, text, figure(cost, 3)]


def _detail(text: str, depth: int = 1) -> Row:
    return ["", "  " * depth + text, ""]


def _portion(share: dict[str, Any]) -> str:
    """What a shared amount is multiplied by for this node."""
    weight, total, by = share["weight"], share["total_weight"], share["by"]
    among = f" of {listing(share['classes'])}" if share["classes"] else ""
    if not by:
        return f"× {weight:g} {_UNITS[share['per']]}" if share["per"] != "node" else "for each node"
    if not weight:
        return f"× 0: it goes by {by}, and this node has {_LACKING[by]}"
    if by == "node":
        return f"÷ {total:g} nodes{among}"
    if by == "capex":
        return f"× {figure(weight)} ÷ {figure(total)} capex{among}"
    return f"× {weight:g} ÷ {total:g} {_UNITS[by]}{among}"


@dataclass(frozen=True)
class Derivation:
    group: dict[str, Any]
    currency: str
    is_monthly: bool

    def rows(self) -> list[Row]:
        """Part, formula and amount. The amounts add up to the node's day."""
        group = self.group
        energy = f"{group['power_kw']:g} kW × PUE {group['pue']:g} × {group['energy_price_kwh']:g} per kWh × 24"
        return [
            *self._purchases(),
            *self._assets(),
            _part("Energy", energy, group["energy_cost"]),
            *self._opex(),
            *self._site_costs(),
            *self._capital(),
            *([_part("Class mean", _POOLED, group["pooled_cost"])] if group["pooled_cost"] else []),
        ]

    def _line(self, line: dict[str, Any], depth: int = 1) -> Row:
        text = f"{line['line']}: {figure(line['amount'])}"
        if line["currency"] != self.currency:
            text += f" {line['currency']} × {line['exchange_rate']:g}"
        if line.get("per") in ("gpu", "kw"):
            text += f" × {line['units']:g} {_UNITS[line['per']]}"
        return _detail(text + " a month" * (line.get("period") == "month"), depth)

    def _capex_lines(self, lines: Rows, purchase: dict[str, Any], depth: int = 1) -> list[Row]:
        return [self._line(one, depth) for one in lines if one["kind"] == "capex" and one["line"] in purchase["lines"]]

    def _write_off(self, purchase: dict[str, Any]) -> str:
        if not purchase["depreciation_cost"]:
            return "nothing to write off"
        year = f"12 months × {self.group['parts_per_month']} days" if self.is_monthly else "365"
        value = figure(purchase["capex"])
        if purchase["is_main"]:
            value = f"({value} − {figure(purchase['residual_value'])} residual)"
        return f"{value} ÷ ({purchase['years']:g} years × {year})"

    def _purchases(self) -> Iterator[Row]:
        group = self.group
        if not group["purchases"]:
            yield _part("Depreciation", "none: it has no capex", 0)
        first, last = group["first_depreciation_from"], group["last_depreciation_from"]
        with_node = f"from {first}" if first == last else f"from {first} to {last}, by node"
        paid = [self._line(line) for line in group["lines"] if line["kind"] == "paid"]
        prepaid = [name for one in group["purchases"] if not (one["is_main"] or one["from"]) for name in one["lines"]]
        if paid and prepaid:
            paid.append(_detail(f"less {listing(prepaid)}, below"))
        for one in group["purchases"]:
            title = "Depreciation" if one["is_main"] else "Later purchase" if one["from"] else "Prepaid"
            yield _part(title, self._write_off(one), one["depreciation_cost"])
            yield _detail(f"from {one['from']}" if one["from"] else with_node)
            yield from paid if paid and one["is_main"] else self._capex_lines(group["lines"], one)

    def _assets(self) -> Iterator[Row]:
        for asset in self.group["assets"]:
            whole = figure(asset["whole_depreciation_cost"], 3)
            yield _part(
                "Shared asset", f"{asset['asset']}: {whole} a day {_portion(asset)}", asset["depreciation_cost"]
            )
            for one in asset["purchases"] if asset["weight"] else []:
                yield _detail(f"{self._write_off(one)}, from {one['from'] or asset['in_service']}")
                yield from self._capex_lines(asset["lines"], one, depth=2)

    def _per_day(self, amount: float, period: str) -> str:
        return f"{figure(amount)} a {period} ÷ {self.group[f'parts_per_{period}']}"

    def _opex(self) -> Iterator[Row]:
        group = self.group
        lines = [line for line in group["lines"] if line["kind"] == "opex"]
        periods = [one for one in ("year", "month") if any(line["period"] == one for line in lines)] or ["year"]
        formula = " + ".join(self._per_day(group[f"opex_per_{period}"], period) for period in periods)
        yield _part("Opex", formula, group["opex_cost"])
        yield from map(self._line, lines)

    def _site_costs(self) -> Iterator[Row]:
        for cost in self.group["site_costs"]:
            yield _part("Site opex", f"{self._per_day(cost['amount'], cost['period'])} {_portion(cost)}", cost["cost"])
            yield from map(self._line, cost["lines"])

    def _capital(self) -> Iterator[Row]:
        group, title = self.group, "Cost of capital"
        if not group["cost_of_capital"]:
            return
        rate = f"× {group['cost_of_capital'] * 100:g} % ÷ {group['days_in_year']}"
        if group["purchases"]:
            yield _part(title, f"{figure(group['book_value'])} book value {rate}", group["own_capital_cost"])
        for asset in (asset for asset in group["assets"] if asset["weight"]):
            formula = f"{asset['asset']}: {figure(asset['book_value'])} book value {rate} {_portion(asset)}"
            yield _part(title, formula, asset["capital_cost"])
