"""Declares the assets that copy the exports to a bucket, and the tables to PostgreSQL."""

from collections.abc import Callable, Iterator
from typing import Any

import dagster as dg

from finops.config.settings import Settings
from finops.config.workspace import Workspace
from finops.publish.bi.postgres import publish_to_postgres
from finops.publish.custom.tables import require_custom_tables
from finops.publish.mirror import mirror_exports
from pipelines.names import Names
from pipelines.order import COPY_PARENTS
from pipelines.resources import as_failure, workspace_of


def copy_assets(names: Names, settings: Settings) -> list[dg.AssetsDefinition]:
    copies = {"s3": s3_exports, "postgres": postgres_tables}
    return [_copy_asset(names, kind, copy) for kind, copy in copies.items() if getattr(settings, kind)]


def _copy_asset(names: Names, kind: str, copy: Callable[[Workspace], dict[str, Any]]) -> dg.AssetsDefinition:
    @dg.asset(
        key=names.key(copy.__name__),
        description=copy.__doc__,
        deps=names.keys(COPY_PARENTS[copy.__name__]),
        group_name=names.of("exports"),
        kinds={kind},
        required_resource_keys={names.resource},
    )
    def asset(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult[None]]:
        with workspace_of(context, names).opened() as opened:
            metadata = copy(opened)
        yield dg.MaterializeResult(metadata=metadata)
        with as_failure(names):
            require_custom_tables(opened)

    return asset


def s3_exports(workspace: Workspace) -> dict[str, Any]:
    """A copy of each month's exports in S3-compatible storage. A month with a _manifest.json is whole."""
    changes = mirror_exports(workspace)
    files = {"files_uploaded": changes.uploaded, "files_removed": changes.removed}
    return {"location": changes.location, "months_changed": changes.months, **files}


def postgres_tables(workspace: Workspace) -> dict[str, Any]:
    """A copy of the published tables in PostgreSQL, where each team's role sees only its own rows."""
    changes = publish_to_postgres(workspace)
    return {"months_changed": sorted(changes.months), "rows_written": changes.written, "rows_removed": changes.removed}
