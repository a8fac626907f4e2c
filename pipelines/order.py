"""Refuses a selection of assets whose steps Dagster would not run in order. It follows only the selected arrows."""

from functools import cache

from finops import schema
from finops.common.errors import ConfigError
from finops.stages.lineage import EXPORTS, ancestors, asset_parents, nearest

COPY_PARENTS = {"s3_exports": [EXPORTS], "postgres_tables": nearest(schema.tables())}
_PARENTS = asset_parents() | COPY_PARENTS
_PUBLISHED = {*schema.tables(), EXPORTS}


def require_order(selected: set[str]) -> None:
    custom = {name for name in selected if name.startswith(f"{schema.CUSTOM}/")}
    published = selected & _PUBLISHED | custom

    @cache
    def finished_with(name: str) -> set[str]:
        """Returns the assets of this one's step, and of all the steps that it waits for."""
        step = published if name in published else {name}
        awaited = {parent for one in step for parent in _PARENTS.get(one, []) if parent in selected} - step
        return step.union(*map(finished_with, awaited))

    for name in sorted(selected):
        parents = ["ledger"] if name in custom else _PARENTS.get(name, [])
        needed = set(parents).union(*map(ancestors, parents))
        for earlier in sorted((needed & selected) - finished_with(name)):
            raise ConfigError(
                f"The run has {earlier} and {name}, but not the assets between them, so {name} would not wait. "
                "Select those too, or materialise the two in turn."
            )
