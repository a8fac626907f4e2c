"""`finops price`."""

from datetime import date
from pathlib import Path
from typing import Any

from finops.cli.derivation import Derivation
from finops.cli.query import json_text
from finops.cli.terminal import console, print_table
from finops.common.errors import ConfigError, listing
from finops.common.figures import figure, printable
from finops.config.workspace import Workspace
from finops.planning.price_export import litellm_files, opencost_files
from finops.showback.report import has_figures
from finops.stages.prices import open_priced
from finops.starter.workspace import write_files


def show_prices(workspace: Workspace, day: date | None, *, as_json: bool) -> None:
    settings, book = workspace.settings, workspace.price_book
    day = day or settings.present_day
    with open_priced(workspace, book, day) as engine:
        groups, unborne = engine.read("price_group"), engine.read("unborne_cost")
    if not groups:
        raise ConfigError(f"{book.register_path} has no node in service on {day}. Add one, or choose another --day.")
    if as_json:
        document = {"day": day, "currency": settings.currency, "groups": groups, "uncharged": unborne}
        print(json_text(document))
        return
    print_table(
        f"Prices on {day} in {settings.currency}",
        ["Class", "Site", "Nodes", "Node-day", "Node-hour", "GPU-hour"],
        [
            [
                group["node_class"],
                group["site"],
                len(group["nodes"]),
                figure(group["cost_per_day"]),
                figure(group["cost_per_node_hour"], 4),
                "".join(figure(one["unit_price"], 4) for one in group["resources"] if one["resource"] == "gpu"),
            ]
            for group in groups
        ],
        numeric=range(2, 6),
    )
    if unused := sorted(set(book.hardware.classes) - {group["node_class"] for group in groups}):
        console().print(f"No node in service: {listing(unused)}.")
    for cost in unborne:
        console().print(printable(f"{cost['subject']} ({figure(cost['amount'])} a day): {cost['message']}"))
    if settings.energy == "measured":
        console().print("Energy is shown at rated power; a run prices what DCGM measured.")
    if settings.policy_on(day).rate == "class":
        console().print("Nodes of one class and site are charged at the mean of their parts below.")
    for group in groups:
        print_derivation(group, settings.currency, is_monthly=settings.depreciation == "monthly")


def export_prices(
    workspace: Workspace, out: Path | None, day: date | None, month: str | None, helm_unit: str, currency: str | None
) -> None:
    day, currency = day or workspace.settings.present_day, (currency or workspace.settings.currency).upper()
    rate, folder = workspace.price_book.rate(currency, day, "--currency"), out or workspace.root / "price_exports"
    files = opencost_files(workspace, day, helm_unit)
    if not files:
        raise ConfigError(f"No node is in service on {day}. Choose another --day.")
    for_gateways = litellm_files(workspace, month, currency, rate) if month or has_figures(workspace) else {}
    write_files(folder, files | for_gateways)
    print("\n".join(f"Wrote {folder / name}" for name in files | for_gateways))
    print(
        f"The Helm values are {helm_unit}. Their first line says which OpenCost that fits; the other is 730 times off."
    )
    if not for_gateways:
        print("No prices for LiteLLM: they need a run in which it logged a self-hosted model with a model_id.")


def print_derivation(group: dict[str, Any], currency: str, *, is_monthly: bool) -> None:
    rows = Derivation(group, currency, is_monthly).rows()
    print_table(
        f"{group['node_class']} at {group['site']}: {listing(group['nodes'], most=4)}",
        ["Part", "From", f"{currency} a day"],
        rows,
        numeric=[2],
        total=["Node", "", figure(group["cost_per_day"], 3)],
    )
    console().print()
    print_table(
        "",
        ["Resource", "Share", f"{currency} a day", "Capacity", f"{currency} an hour", "Unit"],
        [
            [
                one["resource"],
                f"{one['share']:.1%}",
                figure(one["cost"], 3),
                f"{float(one['capacity']):g}",
                figure(one["unit_price"], 6),
                one["unit"],
            ]
            for one in group["resources"]
        ],
        numeric=range(1, 5),
    )
