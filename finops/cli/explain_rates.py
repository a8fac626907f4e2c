"""The part of `finops explain` that leads from hourly rates to the price book."""

from decimal import Decimal

from finops.cli.price import print_derivation, print_rent
from finops.cli.terminal import console, print_table
from finops.closing.periods import Periods
from finops.common.days import month_of
from finops.common.figures import figure, signed, whole_cents
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.showback.statement import with_cents
from finops.stages.prices import price_groups, rent_groups

ORIGINS = {
    "depreciation_cost": "Depreciation",
    "energy_cost": "Energy",
    "opex_cost": "Opex",
    "site_opex_cost": "Site",
    "capital_cost": "Capital",
    "rental_cost": "Rent",
}
_OCCASIONAL = ("capital_cost", "rental_cost")


def differs_from_cost(rates: Rows) -> bool:
    return any(abs(row["cost"] - row["actual_cost"]) >= Decimal("0.000001") for row in rates)


def print_rates(rates: Rows) -> None:
    """Rows as subject_rate has them."""
    if not rates:
        return
    origins = {key: title for key, title in ORIGINS.items() if key not in _OCCASIONAL or any(row[key] for row in rates)}
    has_card, lines = differs_from_cost(rates), []
    for row in with_cents(rates):
        parts = [row[part] or Decimal(0) for part in origins]
        if differs_from_cost([row]):
            *parts, margin = whole_cents([*parts, row["cost"] - row["actual_cost"]], row["amount"])
        else:
            parts, margin = whole_cents(parts, row["amount"]), Decimal(0)
        lines.append(
            [row["node_class"], row["resource"], figure(row["hours"]), figure(row["rate"], 6)]
            + [figure(row["actual_rate"], 6)] * has_card
            + list(map(figure, parts))
            + [figure(sum(parts)), signed(margin)] * has_card
            + [figure(row["amount"])]
        )
    last = ["Actual cost", "Rate card", "Charged"] if has_card else ["Cost"]
    headers = ["Class", "", "Hours", "Rate", *["At cost"] * has_card, *origins.values(), *last]
    print_table("Where the hourly rates come from", headers, lines, numeric=range(2, len(headers)))
    if has_card:
        console().print("The rate card sets the rate. What it charges above or below cost goes to __recovery__.")


class PriceBookBehind:
    """The price book behind the nodes that were used, on the last day that any was."""

    def __init__(self, workspace: Workspace, rates: Rows) -> None:
        self.groups: Rows = []
        self.rents: Rows = []
        if rates:
            nodes, day = {node for row in rates for node in row["nodes"]}, max(row["last_day"] for row in rates)
            self._book = Periods(workspace).as_closed(month_of(day))
            self._is_closed = self._book is not workspace
            self.groups = [one | {"day": day} for one in price_groups(self._book, day) if nodes & set(one["nodes"])]
            rented = {row["node_class"] for row in rates if row["rental_cost"]}
            found = rent_groups(self._book, day) if rented else []
            self.rents = [one | {"day": day} for one in found if one["node_class"] in rented]

    def print(self) -> None:
        if not (shown := self.groups + self.rents):
            return
        settings = self._book.settings
        console().print(f"\nThe price book on {shown[0]['day']}:")
        if self._is_closed:
            console().print(f"This is the price book of the close, kept in {self._book.pricing_dir}.")
        for group in self.groups:
            print_derivation(group, settings.currency, is_monthly=settings.depreciation == "monthly")
        for rent in self.rents:
            print_rent(rent, settings.currency)
