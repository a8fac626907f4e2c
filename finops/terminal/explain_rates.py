"""Leads from the hourly rates in `finops explain` to the price book."""

from finops.render.table import Table
from finops.render.text import print_table, say
from finops.showback.price_tables import price_tables, rate_tables
from finops.views.rates import Rates

_USUAL = {"depreciation": "Depreciation", "energy": "Energy", "opex": "Opex", "site_opex": "Site"}
_OCCASIONAL = {"capital": "Capital", "rental": "Rent"}
_CARD = "The rate card sets the rate. What it charges above or below cost goes to “Rate card variance”."


def print_rates(rates: Rates, places: int) -> None:
    rows, present = rates.origins, {origin for row in rates.origins for origin in row["origins"]}
    table, has_card = Table("Where the hourly rates come from", rows), "margin" in present
    table.text("Class", "node_class")
    table.text("", "resource")
    table.number("Hours", "hours", 2)
    table.number("Rate", "rate", 6)
    if has_card:
        table.number("At cost", "actual_rate", 6)
    for origin, title in (_USUAL | _OCCASIONAL).items():
        if origin in _USUAL or origin in present:
            table.number(title, [row["origins"].get(origin, 0) for row in rows], places)
    if has_card:
        table.number("Actual cost", "actual_amount", places)
        table.change("Rate card", [row["origins"].get("margin", 0) for row in rows], places)
        table.notes.append(_CARD)
    table.number("Charged" if has_card else "Cost", "amount", places)
    print_table(table)
    for table in rate_tables(rates, places):
        print_table(table)
    say(*rates.notes)
    for price in rates.prices:
        if price.book:
            first, source = price.first, price.book.source
            say("", f"Price {first.number} of {first.node_class}, from the price book on {first.book_day}:")
            say(*[f"This is the price book of the close, kept in {source.pricing_dir}."] * source.is_frozen)
        for table in price_tables(price):
            print_table(table)
