"""Declares the assets that copy the exports to a bucket, and the tables to PostgreSQL."""

import dagster as dg

from finops.publish.bi.postgres import publish_to_postgres
from finops.publish.mirror import mirror_exports
from pipelines.order import COPY_PARENTS
from pipelines.resources import WorkspaceResource


@dg.asset(deps=COPY_PARENTS["s3_exports"], group_name="exports", kinds={"s3"})
def s3_exports(workspace: WorkspaceResource) -> dg.MaterializeResult[None]:
    """A copy of each month's exports in S3-compatible storage. A month with a _manifest.json is whole."""
    with workspace.opened() as opened:
        changes = mirror_exports(opened)
    files = {"files_uploaded": changes.uploaded, "files_removed": changes.removed}
    return dg.MaterializeResult(metadata={"location": changes.location, "months_changed": changes.months, **files})


@dg.asset(deps=COPY_PARENTS["postgres_tables"], group_name="exports", kinds={"postgres"})
def postgres_tables(workspace: WorkspaceResource) -> dg.MaterializeResult[None]:
    """A copy of the published tables in PostgreSQL, where each team's role sees only its own rows."""
    with workspace.opened() as opened:
        changes = publish_to_postgres(opened)
    rows = {"rows_written": changes.written, "rows_removed": changes.removed}
    return dg.MaterializeResult(metadata={"months_changed": sorted(changes.months), **rows})
