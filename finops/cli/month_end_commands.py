"""This module declares the options of the month-end commands."""

from typing import Annotated

import typer

from finops.cli.options import AsJson, Month, WorkspaceDir, open_workspace

month_end = typer.Typer()

DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show it.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="At a terminal, do not ask first.")]


@month_end.command()
def close(
    month: Month,
    allow_gaps: Annotated[bool, typer.Option("--allow-gaps", help="Book missing days to __unobserved__.")] = False,
    accept_findings: Annotated[bool, typer.Option("--accept-findings", help="Close despite error findings.")] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    workspace: WorkspaceDir = None,
) -> None:
    """Show what a controller checks, then freeze the month and write its journal."""
    from finops.terminal.month_end import close_month

    opened = open_workspace(workspace)
    close_month(opened, month, allow_gaps=allow_gaps, accept_findings=accept_findings, dry_run=dry_run, yes=yes)


@month_end.command()
def restate(month: Month, dry_run: DryRun = False, yes: Yes = False, workspace: WorkspaceDir = None) -> None:
    """Correct a closed month to today's teams, models, policy, rates and reservations, after a preview."""
    from finops.terminal.month_end import restate_month

    restate_month(open_workspace(workspace), month, dry_run=dry_run, yes=yes)


@month_end.command()
def verify(
    restore: Annotated[bool, typer.Option("--restore", help="Put changed exports back as they were closed.")] = False,
    workspace: WorkspaceDir = None,
) -> None:
    """Prove that no closed month has changed."""
    from finops.terminal.month_end import verify_months

    verify_months(open_workspace(workspace), restore=restore)


@month_end.command()
def erase(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="A person's name, user name or e-mail address.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Erase it. Without this, nothing changes.")] = False,
    workspace: WorkspaceDir = None,
) -> None:
    """Show where a person's name stands, and replace it with a pseudonym, also in closed months and copies."""
    from finops.terminal.erase import erase_name

    erase_name(open_workspace(workspace), text, yes=yes)


@month_end.command()
def tie_out(
    month: Month,
    draft: Annotated[bool, typer.Option("--draft", help="Save the rows as adjustments.draft.csv.")] = False,
    as_json: AsJson = False,
    workspace: WorkspaceDir = None,
) -> None:
    """Set the real amounts in actuals.csv beside the modelled ones, and draft the true-up."""
    from finops.terminal.month_end import show_tie_out

    show_tie_out(open_workspace(workspace), month, draft=draft, as_json=as_json)
