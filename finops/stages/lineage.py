"""Works out from the SQL which asset is made from which. Dagster's graph and the manual both take it from here."""

from collections.abc import Iterable
from functools import cache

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
    "later_days": ["daily_facts"],
    "fiscal_year": ["rollup_cost"],
    "revised_months": ["closed_months", "daily_facts"],
}
"""These origins in stages.yaml are no assets, so each is given the assets that stand behind it."""


def exported_tables() -> list[str]:
    """A month's exports are given the tables that the views read, and those that they take as they are."""
    declared = STAGES["published"].inputs["tables"]
    read = {name for view in relations_of("published") for name in RELATIONS[view].reads}
    return [name for name in schema.tables() if name in read or name in declared]


def asset_parents() -> dict[str, list[str]]:
    """Returns the arrows of the graph. One is left out if a longer path implies it."""
    return {name: nearest(reads) for name, reads in _assets_read().items()}


def nearest(assets: Iterable[str]) -> list[str]:
    """Returns those of the assets from which none of the others is made, directly or not."""
    given = set(assets)
    return sorted(given.difference(*map(ancestors, given)))


@cache
def ancestors(name: str) -> set[str]:
    parents = _assets_read().get(name, set())
    return parents.union(*map(ancestors, parents))


@cache
def _assets_read() -> dict[str, set[str]]:
    parents = {asset: _parents(stage, STAGES[stage].outputs, ()) for stage, asset in DAILY_ASSETS.items()}
    for name in schema.tables():
        stage = next(stage for stage in STAGES if name in relations_of(stage))
        stored_by = [DAILY_ASSETS[stage]] if stage in DAILY_ASSETS else []
        parents[name] = _parents(stage, [name], set(schema.tables()) - {name}).union(stored_by)
    parents[EXPORTS] = {*exported_tables(), "rules"}
    return parents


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
