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
    from finops.delivery.send import send as deliver

    opened = open_workspace(workspace)
    delivery = opened.settings.delivery
    if not (delivery.smtp or delivery.webhook):
        print("Nothing was sent: finops.yaml has neither delivery.smtp nor delivery.webhook.")
        return
    outcome = deliver(opened, month, dry_run=dry_run, again=again)
    verb = "Would send" if dry_run else "Sent"
    for message in outcome.sent:
        print(f"{verb} to {message.recipient or 'the webhook'}: {message.title}")
    print(f"{verb} {len(outcome.sent)}; {outcome.sent_before} sent before.")
    if delivery.smtp and not (outcome.sent or outcome.sent_before or outcome.failures):
        print("Statements go to the recipients in teams.directory once a month has all its days, or with --month.")
    outcome.raise_failures()
