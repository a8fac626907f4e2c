"""This module declares `finops export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from finops.cli.options import WorkspaceDir, open_workspace
from finops.common.errors import ConfigError
from finops.common.figures import printable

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
    from finops.publish.bi.parquet import export_parquet
    from finops.publish.bi.postgres import publish_to_postgres
    from finops.terminal.summary import shown_path

    if to == "postgres":
        if folder or doubles:
            raise ConfigError("DIR and --doubles are for --to parquet. PostgreSQL is set up in finops.yaml.")
        print(publish_to_postgres(open_workspace(workspace)))
    elif folder:
        rows = export_parquet(open_workspace(workspace), folder, doubles=doubles)
        place, numbers = printable(shown_path(folder)), "doubles" if doubles else "exact decimals"
        print(f"Wrote {len(rows)} tables with {sum(rows.values()):,} rows to {place}, with {numbers}.")
    else:
        raise ConfigError("Name the folder for the files, as in `finops export --to parquet tables`.")
