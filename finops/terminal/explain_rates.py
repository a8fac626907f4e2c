"""Leads from the hourly rates in `finops explain` to the price book."""

from decimal import Decimal

from finops.closing.periods import Periods
from finops.common.days import month_of
from finops.common.figures import whole_cents
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.render.table import Table
from finops.render.text import print_table, say
from finops.stages.prices import price_groups, rent_groups
from finops.terminal.price import print_derivations
from finops.views.statements.statement import with_cents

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
    """Prints rows that have the columns of subject_rate."""
    if not rates:
        return
    origins = [key for key in ORIGINS if key not in _OCCASIONAL or any(row[key] for row in rates)]
    has_card, rows = differs_from_cost(rates), with_cents(rates)
    for row in rows:
        parts = {key: row[key] or Decimal(0) for key in origins}
        if differs_from_cost([row]):
            parts["margin"] = row["cost"] - row["actual_cost"]
        row |= {"margin": Decimal(0)} | dict(zip(parts, whole_cents(list(parts.values()), row["amount"]), strict=True))
    table = Table("Where the hourly rates come from", rows)
    table.text("Class", "node_class")
    table.text("", "resource")
    table.number("Hours", "hours", 2)
    table.number("Rate", "rate", 6)
    if has_card:
        table.number("At cost", "actual_rate", 6)
    for key in origins:
        table.number(ORIGINS[key], key, 2)
    if has_card:
        table.number("Actual cost", [row["amount"] - row["margin"] for row in rows], 2)
        table.change("Rate card", "margin")
        table.notes.append("The rate card sets the rate. What it charges above or below cost goes to __recovery__.")
    table.number("Charged" if has_card else "Cost", "amount", 2)
    print_table(table)


class PriceBookBehind:
    """Holds the prices of the nodes that were used, as of the last day on which any was."""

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
        say("", f"The price book on {shown[0]['day']}:")
        if self._is_closed:
            say(f"This is the price book of the close, kept in {self._book.pricing_dir}.")
        print_derivations(self._book.settings, self.groups, self.rents)
