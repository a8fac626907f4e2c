"""Works out prices from the price book alone. Energy is at rated power, as no readings are consulted."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from typing import Any

from finops.config.price_book import PriceBook
from finops.config.register import Placement
from finops.config.workspace import Workspace
from finops.engine.database import Engine, Rows, open_engine
from finops.stages.inputs.price_inputs import check_capital, price_inputs, rented_class
from finops.stages.inputs.rule_inputs import rule_inputs
from finops.stages.inputs.usage_inputs import node_sizes

_NO_RENTED_TIME = "select 0 as node_id, '' as cluster, '' as node, '' as node_class, 0::double as hours limit 0"
_NO_READINGS = "select '' as service, '' as name, '' as unit, 0::double as quantity, 0 as hours_seen limit 0"
_AN_HOUR_OF_EACH_CLASS = """
select
    -row_number() over (order by node_class) as node_id, '' as cluster, node_class as node, node_class,
    1::double as hours, true as is_in_service, gpus, cpu_cores, ram_gib, null::double as storage_gib
from rented_class
"""


@contextmanager
def open_priced(workspace: Workspace, book: PriceBook, day: date, **settings: str) -> Iterator[Engine]:
    """Opens an engine for the relations that need no stored inputs. `settings` replace columns of `run_day`."""
    with open_engine() as engine:
        engine.provide_rows(
            price_inputs(book, day)
            | node_sizes(book, day)
            | {"run_day": [rule_inputs(workspace, day)["run_day"][0] | settings]}
        )
        engine.provide_view("node_energy", "select '' as cluster, '' as node, 0 as card_hours, 0 as energy_kwh limit 0")
        engine.provide_view("node_size", "from registered_size")
        engine.provide_view("meter_reading", _NO_READINGS)
        engine.provide_view("rented_time", _NO_RENTED_TIME)
        check_capital(engine.read("excess_residual"), book)
        yield engine


def read_priced(workspace: Workspace, book: PriceBook, day: date, relation: str, **settings: str) -> Rows:
    with open_priced(workspace, book, day, **settings) as engine:
        return engine.read(relation)


def year_of_new_node(workspace: Workspace, class_name: str, site: str, day: date) -> dict[str, Any]:
    """Returns the row of `yearly_cost` for a node bought on `day`. It replaces one of its class at the site, if any."""
    book = workspace.price_book
    peers = [one for one in book.placements if one.site == site and one.is_in_service(day)]
    replaced = next((one for one in peers if one.node_class == class_name), None)
    new = Placement("", f"a new {class_name}", class_name, site, day, date.max, day)
    node_class = book.hardware.classes[class_name]
    # Lines with a date of their own were bought for other nodes.
    capex = {name: line for name, line in node_class.capex.items() if not line.since}
    hardware = book.hardware.model_copy(
        update={
            "all_classes": book.hardware.all_classes | {class_name: node_class.model_copy(update={"capex": capex})},
            "sites": {site: book.hardware.sites[site]},
        }
    )
    book = replace(book, hardware=hardware, placements=[new, *(one for one in peers if one is not replaced)])
    rows = read_priced(workspace, book, day, "yearly_cost", depreciation="daily", energy="rated")
    return next(row for row in rows if row["node"] == new.node)


def price_groups(workspace: Workspace, day: date) -> Rows:
    return read_priced(workspace, workspace.price_book, day, "price_group")


def rent_groups(workspace: Workspace, day: date) -> Rows:
    """Returns the rows of `rent_group`, which prices a node-hour of each rented class that has a price on `day`."""
    book = replace(workspace.price_book, placements=[])
    classes = [rented_class(book, name, day) for name in book.hardware.rented_classes]
    if not (priced := [row for row in classes if "price_per_hour" in row]):
        return []
    with open_priced(workspace, book, day) as engine:
        engine.provide_rows({"rented_class": priced})
        for relation in ("node_size", "rented_time"):
            engine.provide_view(relation, _AN_HOUR_OF_EACH_CLASS)
        return engine.read("rent_group")
