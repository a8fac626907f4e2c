"""This module declares `finops export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from finops.cli.options import WorkspaceDir, open_workspace

exports = typer.Typer()
Target = Literal["parquet", "postgres"]


@exports.command()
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
