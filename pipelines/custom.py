"""Declares an asset for each query in the workspace's `sql/`."""

from pathlib import Path

import dagster as dg
import msgspec
from dagster._core.definitions.definitions_load_context import DefinitionsLoadContext, DefinitionsLoadType

from finops.publish.custom.files import read_queries
from finops.schema import CUSTOM
from pipelines.names import Names

_Outline = dict[str, tuple[str, list[str]]]
"""Each asset has its description and its parents, and comes after them."""


def custom_asset(table: str) -> str:
    return f"{CUSTOM}/{table}"


def custom_specs(root: Path, names: Names) -> list[dg.AssetSpec]:
    return [
        dg.AssetSpec(
            names.key(name),
            deps=names.keys(parents),
            description=description,
            group_name=names.of(CUSTOM),
            kinds={"duckdb"},
            skippable=True,
        )
        for name, (description, parents) in _as_loaded(root).items()
    ]


def _as_loaded(root: Path) -> _Outline:
    """A run loads the definitions again, and could not start if it selects an asset whose file has gone since."""
    context, key = DefinitionsLoadContext.get(), f"finops/{CUSTOM}:{root}"
    held = context.reconstruction_metadata if context.load_type == DefinitionsLoadType.RECONSTRUCTION else {}
    text = held.get(key) or msgspec.json.encode(_outline(root)).decode()
    context.add_to_pending_reconstruction_metadata(key, text)
    return msgspec.json.decode(text, type=_Outline)


def _outline(root: Path) -> _Outline:
    return {
        custom_asset(name): (query.description or query.file, [*query.published, *map(custom_asset, query.custom)])
        for name, query in read_queries(root).by_name.items()
    }
