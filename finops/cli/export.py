"""Carries out `finops export`, and updates the copies after a close or a restatement."""

from pathlib import Path

from finops.cli.summary import shown_path
from finops.common.errors import FinopsError, combined
from finops.common.figures import printable
from finops.config.workspace import Workspace
from finops.publish.bi.parquet import export_parquet
from finops.publish.bi.postgres import publish_to_postgres
from finops.publish.copies import update_copies


def export_files(workspace: Workspace, folder: Path, *, doubles: bool) -> None:
    rows = export_parquet(workspace, folder, doubles=doubles)
    print(
        f"Wrote {len(rows)} tables with {sum(rows.values()):,} rows to {printable(shown_path(folder))}, "
        f"with {'doubles' if doubles else 'exact decimals'}."
    )


def export_to_database(workspace: Workspace) -> None:
    print(publish_to_postgres(workspace))


def export_after(workspace: Workspace, done: str) -> None:
    """Updates the copies after a command has published. What it has `done` stands, whatever becomes of them."""
    try:
        for _, changes in update_copies(workspace):
            print(changes)
    except FinopsError as failure:
        raise combined([failure, FinopsError(f"{done} all the same. Once that is mended, a run copies it.")]) from None
