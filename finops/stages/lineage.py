"""Which asset is made from which, worked out from the SQL. Dagster's graph and docs/lineage.md both come from here."""

from collections.abc import Iterable

from finops import schema
from finops.engine.catalog import RELATIONS, STAGES, needed_for, relations_of
from finops.sources.kinds import SOURCE_KINDS

DAILY_ASSETS = {"usage": "daily_usage", "facts": "daily_facts"}
EXPORTS = "focus_exports"

_ORIGINS = {
    "schema": [],
    "command": [],
    "last_month": ["ledger"],
    "earlier_estimates": ["daily_facts"],
    "fiscal_year": ["rollup_cost"],
    "revised_months": ["closed_months", "daily_facts"],
}
"""The assets behind those origins in stages.yaml that are no asset themselves."""


def exported_tables() -> list[str]:
    """The tables that a month's exports are given: those that their reports read, and those taken as they are."""
    declared = STAGES["published"].inputs["tables"]
    reports = [name for name in relations_of("published") if RELATIONS[name].path.parent.name == "reports"]
    read = {name for report in reports for name in RELATIONS[report].reads}
    return [name for name in schema.tables() if name in read or name in declared]


def asset_parents() -> dict[str, list[str]]:
    sources = [kind.asset for kind in SOURCE_KINDS.values()]
    parents = {asset: _parents(stage, STAGES[stage].outputs, ()) for stage, asset in DAILY_ASSETS.items()}
    # It builds the usage itself if that asset is not selected, and must then still wait for the sources.
    parents["daily_facts"].update(sources)
    for name in schema.tables():
        stage = next(stage for stage in STAGES if name in relations_of(stage))
        stored_by = [DAILY_ASSETS[stage]] if stage in DAILY_ASSETS else []
        parents[name] = _parents(stage, [name], set(schema.tables()) - {name}).union(stored_by)
    parents[EXPORTS] = {*exported_tables(), "rules"}
    return {name: sorted(found) for name, found in parents.items()}


def _parents(stage: str, relations: list[str], tables: Iterable[str]) -> set[str]:
    """Follows what the relations read, up to the nearest of the `tables`, and to the inputs and outputs of stages."""
    own, tables = set(relations_of(stage)), set(tables)
    behind = {f"stored_{name}": [kind.asset] for kind in SOURCE_KINDS.values() for name in kind.all_datasets}
    behind |= {name: [asset] for one, asset in DAILY_ASSETS.items() if one != stage for name in STAGES[one].outputs}
    behind |= {name: _ORIGINS.get(origin, [origin]) for origin, names in STAGES[stage].inputs.items() for name in names}
    found: set[str] = set()
    for name in needed_for(relations, RELATIONS.keys() - tables):
        found |= tables.intersection(RELATIONS[name].reads)
    for name in needed_for(relations, own - tables):
        found.update(asset for read in RELATIONS[name].reads if read not in tables for asset in behind.get(read, []))
    return found
