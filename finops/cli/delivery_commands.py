"""This module declares `finops send` and `finops export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from finops.cli.options import WorkspaceDir, month_option, open_workspace

deliveries = typer.Typer()
Target = Literal["parquet", "postgres"]


@deliveries.command()
def send(
    month: Annotated[str | None, month_option("--month", help="Default: the latest with all its days.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List what would be sent.")] = False,
    again: Annotated[bool, typer.Option("--again", help="Also repeat statements that were sent before.")] = False,
    workspace: WorkspaceDir = None,
) -> None:
    """Mail each team its statement, and post budget, anomaly and idle alerts."""
    from finops.terminal.send import send_and_tell

    send_and_tell(open_workspace(workspace), month, dry_run=dry_run, again=again)


@deliveries.command()
def export(
    to: Annotated[Target, typer.Option(help="Files in DIR, or the database under `postgres` in finops.yaml.")],
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="The folder for the Parquet files.")] = None,
    doubles: Annotated[
        bool, typer.Option("--doubles", help="In Parquet, plain doubles in place of exact decimals.")
    ] = False,
    workspace: WorkspaceDir = None,
) -> None:
    """Copy the published tables for BI tools, to Parquet files or to PostgreSQL."""
    from finops.terminal.export import export_tables

    export_tables(open_workspace(workspace), to, folder, doubles=doubles)
