"""`finops export`."""

from pathlib import Path

from finops.cli.summary import shown_path
from finops.common.errors import listing
from finops.common.figures import printable
from finops.config.workspace import Workspace
from finops.publish.bi.parquet import export_parquet
from finops.publish.bi.postgres import publish_to_postgres


def export_files(workspace: Workspace, folder: Path, *, doubles: bool) -> None:
    rows = export_parquet(workspace, folder, doubles=doubles)
    print(
        f"Wrote {len(rows)} tables with {sum(rows.values()):,} rows to {printable(shown_path(folder))}, "
        f"with {'doubles' if doubles else 'exact decimals'}."
    )


def export_to_database(workspace: Workspace) -> None:
    changes = publish_to_postgres(workspace)
    if changes.months:
        months = listing(sorted(changes.months, reverse=True))
        print(
            f"PostgreSQL is up to date: {changes.written:,} rows written and {changes.removed:,} removed, in {months}."
        )
    else:
        print("PostgreSQL is up to date: no month has changed.")
