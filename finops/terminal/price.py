"""Carries out `finops price` and `finops price export`."""

from datetime import date
from pathlib import Path
from typing import Any

from finops.closing.price_books import price_list
from finops.common.errors import ConfigError, listing
from finops.common.figures import figure
from finops.config.price_book import PriceBook
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.planning.price_export import litellm_files, opencost_files
from finops.render.rows import json_text
from finops.render.table import Table
from finops.render.text import print_table, say
from finops.showback.price_tables import group_tables, is_service
from finops.starter.workspace import write_files
from finops.views.report import has_figures


def show_prices(workspace: Workspace, day: date | None, *, as_json: bool) -> None:
    settings, book = workspace.settings, workspace.price_book
    day = day or settings.present_day
    groups, rented, unborne, unpriced = price_list(workspace, day)
    if as_json:
        document = {"day": day, "currency": settings.currency, "groups": groups, "uncharged": unborne}
        if book.hardware.rented_classes:
            document |= {"rented": rented, "rented_without_price": unpriced}
        print(json_text(document))
        return
    if nodes := [group for group in groups if not is_service(group)]:
        _print_owned(workspace, day, nodes)
    if services := list(filter(is_service, groups)):
        _print_services(book, day, services)
    if rented:
        _print_rented(book, day, rented)
    say(*unpriced)
    if unused := sorted(set(book.hardware.classes) - {group["node_class"] for group in groups}):
        say(f"No node in service: {listing(unused)}.")
    for cost in unborne:
        say(f"{cost['subject']} ({figure(cost['amount'])} a day): {cost['message']}")
    if groups and settings.energy == "measured":
        say("Energy is shown at rated power; a run prices what DCGM measured.")
    if groups and settings.policy_on(day).rate == "class":
        say("Nodes of one class and site are charged at the mean of their parts below.")
    for group in groups + rented:
        for table in group_tables(settings, group):
            print_table(table)


def _gpu_hour(group: dict[str, Any]) -> str:
    return "".join(figure(one["unit_price"], 4) for one in group["resources"] if one["resource"] == "gpu")


def _print_rented(book: PriceBook, day: date, groups: Rows) -> None:
    table = Table(f"Rented by the hour on {day}, in {book.currency}", groups)
    table.text("Class", "node_class")
    table.text("Provider", "provider")
    table.number("Node-hour", "cost_per_node_hour", 4)
    table.number("GPU-hour", map(_gpu_hour, groups))
    print_table(table)
    ruled = {rule.node_class for rule in book.rented_on(day)}
    if unruled := [one["node_class"] for one in groups if one["node_class"] not in ruled]:
        say(f"No `rented` rule names {listing(unruled)} that day, so no node is charged as such.")


def _print_owned(workspace: Workspace, day: date, groups: Rows) -> None:
    table = Table(f"Prices on {day} in {workspace.settings.currency}", groups)
    table.text("Class", "node_class")
    table.text("Site", "site")
    table.number("Nodes", [len(group["nodes"]) for group in groups])
    table.number("Node-day", "cost_per_day", 2)
    table.number("Node-hour", "cost_per_node_hour", 4)
    table.number("GPU-hour", map(_gpu_hour, groups))
    print_table(table)


def _print_services(book: PriceBook, day: date, groups: Rows) -> None:
    table = Table(f"Services on {day}, in {book.currency}", groups)
    table.text("Service", "node_class")
    table.text("Site", "site")
    table.number("A day", "cost_per_day", 2)
    # Without a capacity, the price follows from each day's readings.
    sized: Rows = [one["resources"][0] if book.capacity(one["node_class"], day) else {} for one in groups]
    table.number("Capacity", [one.get("capacity") for one in sized], 2, missing="")
    table.number("Price", [one.get("unit_price") for one in sized], 6, missing="")
    table.text("Unit", [one.get("unit", "shared by use") for one in sized])
    print_table(table)


def export_prices(
    workspace: Workspace, out: Path | None, day: date | None, month: str | None, helm_unit: str, currency: str | None
) -> None:
    day, currency = day or workspace.settings.present_day, (currency or workspace.settings.currency).upper()
    rate, folder = workspace.price_book.rate(currency, day, "--currency"), out or workspace.root / "price_exports"
    files = opencost_files(workspace, day, helm_unit)
    renting = sorted({rule.cluster for rule in workspace.price_book.rented_on(day)})
    if not (files or renting):
        raise ConfigError(f"No node is in service on {day}. Choose another --day.")
    for_gateways = litellm_files(workspace, month, currency, rate) if month or has_figures(workspace) else {}
    if not (files or for_gateways):
        raise ConfigError(
            f"There is nothing to export: all nodes on {day} are rented, which OpenCost's files cannot name, "
            "and no run has prices for LiteLLM. `finops price` shows the rent."
        )
    write_files(folder, files | for_gateways)
    print("\n".join(f"Wrote {folder / name}" for name in files | for_gateways))
    if files:
        print(
            f"The Helm values are {helm_unit}. Their first line says which OpenCost that fits; "
            "the other is 730 times off."
        )
    if renting:
        print(
            f"The rented nodes of {listing(renting)} are in no file, as their names are not known ahead. "
            "OpenCost will not show their rent."
        )
    if not for_gateways:
        print("No prices for LiteLLM: they need a run in which it logged a self-hosted model with a model_id.")
