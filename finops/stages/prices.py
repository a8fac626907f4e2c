"""Prices from the price book alone. Energy is at rated power, as no readings are consulted."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from finops.config.price_book import PriceBook
from finops.config.workspace import Workspace
from finops.engine.database import Engine, Rows, open_engine
from finops.stages.inputs.price_inputs import check_capital, price_inputs
from finops.stages.inputs.rule_inputs import rule_inputs
from finops.stages.inputs.usage_inputs import node_sizes


@contextmanager
def open_priced(workspace: Workspace, book: PriceBook, day: date, **settings: str) -> Iterator[Engine]:
    """An engine for the relations that need no inputs. `settings` replace columns of `run_day`."""
    with open_engine() as engine:
        engine.provide_rows(
            price_inputs(book, day)
            | {"node_size": node_sizes(book, day)}
            | {"run_day": [rule_inputs(workspace, day)["run_day"][0] | settings]}
        )
        engine.provide_view("node_energy", "select '' as cluster, '' as node, 0 as card_hours, 0 as energy_kwh limit 0")
        check_capital(engine, book)
        yield engine


def read_priced(workspace: Workspace, book: PriceBook, day: date, relation: str, **settings: str) -> Rows:
    with open_priced(workspace, book, day, **settings) as engine:
        return engine.read(relation)


def price_groups(workspace: Workspace, day: date) -> Rows:
    return read_priced(workspace, workspace.price_book, day, "price_group")
