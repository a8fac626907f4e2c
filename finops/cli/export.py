"""`finops export`."""

from pathlib import Path

from finops.cli.summary import shown_path
from finops.common.errors import FinopsError, listing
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


def export_after(workspace: Workspace, done: str) -> None:
    """For a command that has published. What it has `done` stands, whatever becomes of the copy."""
    if workspace.settings.postgres:
        try:
            export_to_database(workspace)
        except FinopsError as failure:
            raise type(failure)(f"{failure}\n{done} all the same. The next run copies it to PostgreSQL.") from None
