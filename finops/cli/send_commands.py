"""This module declares `finops send`."""

from typing import Annotated

import typer

from finops.cli.options import WorkspaceDir, month_option, open_workspace

deliveries = typer.Typer()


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
