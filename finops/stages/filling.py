"""Makes the tables that only regroup a closed month's amounts again, beside the frozen ones."""

from pathlib import Path

from finops.config.workspace import Workspace
from finops.engine.database import Engine
from finops.schema.charges import kind_rows
from finops.stages.build import Recipe, Upstream, build
from finops.stages.inputs.month_inputs import month_inputs
from finops.stages.ledger import as_declared, write_tables
from finops.stages.ledger_tables import Ledger, tables_of
from finops.store.conform import all_months
from finops.store.data_folder import DataFolder
from finops.store.snapshots import Notes, Tables

TAGS, USE, TREE, STATES = "filled_tags", "filled_use", "filled_tree", "filled_states"
"""These are the names of their folders in the data folder."""

_TREE_TABLES = ("team_tree", "rollup_cost")


def fill_tags(
    data: DataFolder, workspace: Workspace, closed: Ledger, added: list[str], revised: list[Tables]
) -> Tables:
    """The `added` dimensions take their values from the revised month. Without one, they are __none__."""
    dimensions = workspace.settings.dimensions

    def work(engine: Engine, folder: Path) -> Notes:
        engine.write(as_declared(engine, "filled_tagged_cost", like="tagged_cost"), folder / "tagged_cost.parquet")
        unfilled = float(engine.read("unfilled_cost")[0]["cost"]) if added else 0
        return {"dimensions": [one.source for one in dimensions], "added": added, "unfilled": unfilled}

    upstream = [
        tables_of([closed], ["tagged_cost", "ledger", "node_price"], "closed_"),
        tables_of(revised, ["tagged_cost"], "revised_"),
    ]
    given = month_inputs(workspace, closed.month)
    rows = {name: given[name] for name in ("run_month", "charge_kind")}
    rows["filled_dimension"] = [{"dimension": one.name, "is_added": one.name in added} for one in dimensions]
    recipe = Recipe(TAGS, upstream, rows, [one.source for one in dimensions])
    return build(data, recipe, data.snapshot(TAGS, closed.month), work)


def fill_use(data: DataFolder, closed: Ledger) -> Tables:
    def work(engine: Engine, folder: Path) -> None:
        engine.write(as_declared(engine, "filled_use", like="tagged_cost"), folder / "tagged_cost.parquet")

    upstream = tables_of([closed], ["tagged_cost", "workload_cost", "node_price"], "closed_")
    return build(data, Recipe(USE, [upstream], {"charge_kind": kind_rows()}), data.snapshot(USE, closed.month), work)


def fill_states(data: DataFolder, closed: Ledger) -> Tables:
    """Builds gpu_time from what the close kept, which says nothing of health or waiting."""

    def work(engine: Engine, folder: Path) -> None:
        causes = "down_hours", "stranded_hours", "surely_free_hours", "is_health_known", "is_waiting_known"
        unknown = ", ".join(f"null as {name}" for name in causes)
        engine.provide_view("idle_cause", f"select day, cluster, node, {unknown} from node_price limit 0")
        engine.provide_view("run_month", "select max(currency) as currency from node_price")
        write_tables(engine, ["gpu_time"], folder)

    upstream = tables_of([closed], ["node_price", "workload_cost", "ledger"])
    recipe = Recipe(STATES, [upstream], {"charge_kind": kind_rows()})
    return build(data, recipe, data.snapshot(STATES, closed.month), work)


def fill_tree(data: DataFolder, workspace: Workspace, closed: Ledger) -> Tables:
    """Builds the tree and its totals from the workspace's directory of teams."""

    def provide(engine: Engine) -> None:
        engine.provide_view("team_cost", f"select * exclude (currency) from {all_months([closed], 'team_cost')}")
        own = ("direct_cost", "self_hosted_token_cost", "external_token_cost", "bill_cost", "service_cost")
        has_use = " or ".join(f"{column} <> 0" for column in own)
        engine.provide_view("active_team", f"select day, team from team_cost where {has_use}")

    def work(engine: Engine, folder: Path) -> None:
        write_tables(engine, _TREE_TABLES, folder)

    given = month_inputs(workspace, closed.month)
    rows = {name: given[name] for name in ("run_month", "team_entry", "team_centre", "team_parent", "entry_fallback")}
    recipe = Recipe(TREE, [Upstream(closed.manifest.tables["team_cost"], provide)], rows)
    return build(data, recipe, data.snapshot(TREE, closed.month), work)
