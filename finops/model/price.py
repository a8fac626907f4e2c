"""Node and unit prices with their derivation, from the price book alone."""

from dataclasses import dataclass
from datetime import date

from finops.config.workspace import Workspace
from finops.engine import Rows, open_engine
from finops.model.price_inputs import check_capital, price_inputs
from finops.model.rule_inputs import rule_inputs


@dataclass(frozen=True)
class DayPrices:
    day: date
    groups: Rows
    """The rows of `sql/pricing/price_group.sql`."""


def prices_on(workspace: Workspace, day: date) -> DayPrices:
    """Energy is at rated power, as no readings are consulted."""
    with open_engine() as engine:
        engine.provide_rows(price_inputs(workspace.price_book, day) | rule_inputs(workspace, day))
        engine.provide_view("node_energy", "select '' as cluster, '' as node, 0 as card_hours, 0 as energy_kwh limit 0")
        check_capital(engine, workspace.price_book)
        return DayPrices(day, engine.read("price_group"))
