"""Works out how many cards of a class are worth owning, from the demand that was measured."""

import math
from collections.abc import Iterator, Mapping
from itertools import accumulate

from finops.common.days import month_span
from finops.common.errors import ConfigError
from finops.common.figures import figure
from finops.common.named_periods import named_period
from finops.config.workspace import Workspace
from finops.planning.answers import Assumption, percent
from finops.planning.options import choose, refuse_rented, typed_amount
from finops.planning.tables import assumptions
from finops.planning.verdict import NOTABLE_DOWN_SHARE
from finops.render.table import Table
from finops.views.planning.demand import Supply, demand_of, supply_of
from finops.views.planning.rows import Row
from finops.views.report import open_report

_MOST_LEVELS = 12


class AtLeast(Row, frozen=True):
    """So many cards or more were in demand for this share of the time."""

    gpus: int
    share: float


class Capacity:
    def __init__(self, workspace: Workspace, typed: Mapping[str, str]) -> None:
        """`typed` has the flags of `finops plan capacity` as they were typed."""
        settings, book = workspace.settings, workspace.price_book
        refuse_rented(book.hardware, typed.get("node_class"), "there is nothing to own. Name a class with capex.")
        name = choose(
            "--class", typed.get("node_class"), [name for name, one in book.hardware.classes.items() if one.gpus]
        )
        price = typed_amount(book, settings.present_day, "cloud_price", typed.get("cloud_price", "0"))
        if not price:
            raise ConfigError("Give --cloud-price: what a rented GPU-hour costs, above 0.")
        if typed.keys() >= {"month", "period"}:
            raise ConfigError("Give only one of --month and --period.")
        with open_report(workspace) as report:
            if "period" in typed:
                first, last = named_period(typed["period"], settings.fiscal_year_start, max(report.days))
            else:
                first, last = month_span(
                    report.require(typed.get("month") or report.latest_whole_month or report.latest_month)
                )
            report.cover_days(first, last)
            supply, levels = supply_of(report, name), demand_of(report, name)
        if not supply:
            raise ConfigError(
                f"No day from {first} to {last} shows the runs of {name}: it must be over, mostly observed, and not "
                "closed by 0.11.0 or earlier. Choose another --month."
            )
        if supply.down_share >= 1:
            raise ConfigError(f"All cards of {name} were down from {first} to {last}. Choose another --month.")

        hours = sum(level.hours for level in levels)
        shares = accumulate(level.hours / hours for level in levels)
        demand = [AtLeast(level.gpus, share) for level, share in zip(levels, shares, strict=True) if level.gpus]
        break_even = supply.cost_per_gpu_hour / (1 - supply.down_share) / price
        self.own_gpus, self.own_gpus_if_mended = (
            next((one.gpus for one in demand if round(one.share - share, 9) > 0), 0)
            for share in (break_even, supply.cost_per_gpu_hour / price)
        )
        # No card is spare while others are down in its place, or while it would pay once they are mended.
        needed = math.ceil(round(self.own_gpus / (1 - supply.down_share), 6))
        kept = max(needed, self.own_gpus_if_mended)
        self.owned_gpus, per_node = supply.gpus, book.hardware.classes[name].gpus
        self.buy_gpus, self.retire_gpus = max(self.own_gpus - supply.gpus, 0), max(supply.gpus - kept, 0)
        self.buy_nodes, self.retire_nodes = math.ceil(self.buy_gpus / per_node), self.retire_gpus // per_node
        self.left_gpu_hours = sum(level.hours * max(level.gpus - self.own_gpus, 0) for level in levels)
        self.left_rent = self.left_gpu_hours * price
        self.class_, self.currency, self.from_, self.to, self.days = name, settings.currency, first, last, supply.days
        self.break_even_share, self.demand = break_even, demand[::-1]
        self.peak_gpus, self.unstarted_gpu_hours = levels[0].gpus, supply.unstarted_hours
        measured = f"measured from {first} to {last}; days: {supply.days}"
        self.assumptions = [
            Assumption("owned_gpu_hour", supply.cost_per_gpu_hour, f"whole nodes' cost ÷ their GPU-hours, {measured}"),
            Assumption("down_share", supply.down_share, measured if supply.is_health_known else "not known in full"),
            Assumption("cloud_price", price, "--cloud-price"),
        ]
        self.verdict, self.caveats = self._verdict(supply), list(self._caveats(supply, needed))

    def _verdict(self, supply: Supply) -> str:
        change = "keep what you have"
        if self.buy_gpus:
            change = f"buy {self.buy_gpus:,} more ({_nodes(self.buy_nodes)})"
        elif self.retire_gpus:
            change = f"retire or do not renew {self.retire_gpus:,} ({_nodes(self.retire_nodes)})"
        own, have = f"{self.own_gpus:,} GPUs of {self.class_}", f"{self.owned_gpus:,}"
        if supply.down_share >= NOTABLE_DOWN_SHARE:
            own = f"{self.own_gpus:,} working GPUs of {self.class_}"
            own += f", or {self.own_gpus_if_mended:,} if none were down" * (self.own_gpus_if_mended > self.own_gpus)
            have += f", and {percent(supply.down_share)} of their time was down"
            change = f"mend those first and {change}"
        left = "Nothing would be left to rent or to queue."
        if self.left_gpu_hours:
            left = (
                f"That leaves {figure(self.left_gpu_hours, 1)} GPU-hours of these days to queue, or to rent for "
                f"{figure(self.left_rent)} {self.currency}."
            )
        return f"Own {own}. You have {have}, so {change}. {left}"

    def _caveats(self, supply: Supply, needed: int) -> Iterator[str]:
        yield "People submit less to a full cluster, so this is a lower bound."
        if needed > self.own_gpus:
            down = percent(supply.down_share)
            yield f"While {down} of the GPU time is down, it takes {needed:,} to have {self.own_gpus:,} up."
        if self.retire_gpus:
            yield "Retiring a card saves its energy and opex. What it cost to buy is saved only when it is not renewed."
        if supply.unstarted_hours >= 0.5:
            yield (
                f"{figure(supply.unstarted_hours, 0)} GPU-hours of the demand had not started when the period ended. "
                "Each such job is taken to be as long as the median run, or as its wait if that is shorter."
            )
        if not supply.is_waiting_known:
            yield "A source does not show waiting, so its runs lie where they ran. `finops doctor` says what it lacks."
        if not supply.is_health_known:
            yield "A source does not show health, so more may have been down. `finops doctor` says what is missing."


def _nodes(count: int) -> str:
    return f"{count:,} whole node{'s' * (count != 1)}"


def capacity_tables(answer: Capacity) -> Iterator[Table]:
    """Of many levels it shows an even choice, and those on both sides of the answer."""
    levels, stride = answer.demand, math.ceil(len(answer.demand) / _MOST_LEVELS) or 1
    edge = sum(one.gpus <= answer.own_gpus for one in levels)
    shown = [one for at, one in enumerate(levels) if at % stride == 0 or at in (edge - 1, edge, len(levels) - 1)]
    table = Table(
        f"Demand, had nothing waited. A card pays if it is wanted for over {percent(answer.break_even_share)}"
    )
    table.number("At least", [f"{one.gpus:,} GPUs" for one in shown])
    table.number("Of the time", [percent(one.share) for one in shown])
    table.text("", ["own" if one.gpus <= answer.own_gpus else "rent or queue" for one in shown])
    yield from (table, assumptions(answer.assumptions))
