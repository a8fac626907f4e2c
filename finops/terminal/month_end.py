"""Carries out `finops close`, `finops restate`, `finops verify` and `finops tie-out`."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

import typer

from finops.closing import verify
from finops.closing.close import refuse_out_of_turn
from finops.closing.periods import Periods
from finops.closing.restate import Restatement
from finops.closing.tie_out import bill_tie_out, tie_out
from finops.closing.true_ups import draft_true_ups
from finops.common.days import month_name, month_span
from finops.common.errors import ConfigError, FinopsError, listing
from finops.common.figures import printable
from finops.config.workspace import Workspace
from finops.pipeline.previews import preview_close, preview_restatement
from finops.pipeline.runner import locked_runner, settle_and_publish
from finops.publish.copies import refuse_lost_closes
from finops.publish.exports import reporting
from finops.render.rows import json_text
from finops.render.table import Table
from finops.render.text import print_table, say
from finops.stages.ingest import retry_gaps
from finops.stages.ledger_tables import require_checks
from finops.store.atomic import write_atomically
from finops.store.data_folder import DataFolder, locked_workspace
from finops.terminal.export import export_after
from finops.terminal.restatement import print_restatement
from finops.terminal.review import print_across_months, print_bills, print_review, print_tie_out
from finops.terminal.summary import shown_path
from finops.views.accounting import PostingAcross, typed_rows


def _is_wanted(question: str, *, dry_run: bool, yes: bool) -> bool:
    """Only a person at a terminal is asked."""
    print()
    if not dry_run and (yes or not (sys.stdin.isatty() and sys.stdout.isatty()) or typer.confirm(question)):
        return True
    print("Nothing was changed.")
    return False


def close_month(
    workspace: Workspace, month: str, *, allow_gaps: bool, accept_findings: bool, dry_run: bool, yes: bool
) -> None:
    with locked_workspace(workspace.root) as workspace:
        data = DataFolder(workspace)
        if was_closed := data.closed_months().get(month):
            print(f"{month} was closed at {was_closed.close.closed_at}, and stays as it is.")
            if dry_run or not was_closed.pending.exists():
                return
        else:
            refuse_lost_closes(workspace)
            refuse_out_of_turn(Periods(workspace), month)
            retry_gaps(workspace, month)
            with preview_close(workspace, month) as prepared:
                print_review(prepared)
                prepared.refuse_unless(allow_gaps=allow_gaps, accept_findings=accept_findings)
                if not _is_wanted(f"Close {month}? It cannot be opened again.", dry_run=dry_run, yes=yes):
                    return
                prepared.freeze()
        try:
            settle_and_publish(workspace.root)
        except FinopsError as failure:
            raise type(failure)(
                f"{failure}\n{month} is closed. Once that is mended, the next run publishes it."
            ) from None
        closed = data.closed_months()[month]
    print(f"{month_name(month)} is closed at {closed.close.total_cost:,f} {closed.close.currency}.")
    print(f"Journal:  {shown_path(workspace.exports_dir / month / 'journal.csv')}")
    print(f"Manifest: SHA-256 {closed.seal}")
    export_after(workspace, f"{month} is closed")


def show_tie_out(workspace: Workspace, month: str, *, draft: bool, as_json: bool) -> None:
    # The month is settled again first, so that an adjustment that was just entered is not drafted a second time.
    with locked_runner(workspace.root) as runner:
        ledgers, periods, workspace = runner.settle(), runner.periods, runner.periods.workspace
        require_checks(ledgers)
        with reporting(periods.data, ledgers) as report:
            report.cover_month(month)
            rows = tie_out(periods.workspace_for(month), report)
            refusal = periods.refusal(month_span(month)[0])
            period, is_whole = report.periods[month], report.is_complete(month)
            drafted = draft_true_ups(workspace, report) if is_whole and not refusal else None
            elsewhere, bills = typed_rows(report, "posting_across", PostingAcross), bill_tie_out(periods, report)
    by_hand = f"Enter it by hand, dated in an open month, with {month} in a column for_month."
    if refusal and draft:
        raise ConfigError(f"No true-up can be dated in {month}: {refusal}. {by_hand}")
    if not is_whole and draft:
        raise ConfigError(
            f"{month} has only {period['days_run']} of {period['days_expected']} days, so the difference would "
            "include the others. Run them first."
        )
    path = workspace.pricing_dir / "adjustments.draft.csv"
    if draft and drafted:
        write_atomically(path, drafted.content)
    elif draft:
        path.unlink(missing_ok=True)
    if as_json:
        about = {"month": month, "currency": workspace.settings.currency, "is_whole": is_whole}
        tables: dict[str, Sequence[NamedTuple]] = {"parts": rows, "across_months": elsewhere, "bills": bills}
        print(json_text(about | {name: [row._asdict() for row in table] for name, table in tables.items()}))
        return
    print_tie_out(rows, month, workspace.settings.currency)
    print_bills(bills, month, workspace.settings.currency)
    print_across_months(elsewhere, workspace.settings.currency)
    if all(row.actual is None for row in rows):
        actuals = shown_path(workspace.pricing_dir / "actuals.csv")
        print(f"\nEnter the month's real amounts in {actuals}, as in:\n\nmonth,part,amount\n{month},energy,1234.56")
    elif not is_whole:
        print(f"\nThe modelled amounts cover only {period['days_run']} of {period['days_expected']} days.")
    elif not any(row.difference for row in rows):
        print("\nThe month ties out.")
    elif not drafted:
        print(f"\nNo true-up can be dated in {month}: {refusal}. {by_hand}")
    else:
        saved = f"They are saved in {shown_path(path)}." if draft else "--draft saves them."
        print(f"\nThese rows in adjustments.csv would close the difference. {saved}")
        if drafted.new_columns:
            print(f"That file has no {listing(drafted.new_columns, most=8)}, so append them with their header row.")
        print(f"\n{drafted.text}", end="")


def restate_month(workspace: Workspace, month: str, *, dry_run: bool, yes: bool) -> None:
    with locked_workspace(workspace.root) as workspace:
        restatement = Restatement(workspace, month)
        changes, node_price = preview_restatement(restatement)
        print_restatement(restatement, changes)
        if not _is_wanted(f"Restate {month}?", dry_run=dry_run, yes=yes):
            return
        restatement.record(node_price)
        settle_and_publish(workspace.root)
        print(
            f"{month} now follows today's rules. Its files are unchanged; "
            f"differences are booked in {restatement.correction_month}."
        )
    export_after(workspace, f"{month} is restated")


def verify_months(workspace: Workspace, *, restore: bool) -> None:
    with verify.locked_if_writable(workspace, to_write=restore) as workspace:
        periods = Periods(workspace)
        for kept in verify.restore_exports(periods) if restore else []:
            print(f"The changed files are kept in {printable(shown_path(kept))}.")
        if found := verify.changes(periods):
            raise FinopsError("\n".join(found))
    if not periods.closed:
        print("No month has been closed.")
        return
    table, closed = Table(""), periods.closed.values()
    table.text("Month", periods.closed)
    table.text("Closed at", [one.close.closed_at for one in closed])
    table.number("Files", [len(one.close.exports_sha256) for one in closed])
    table.number(workspace.settings.currency, [f"{one.close.total_cost:,f}" for one in closed])
    table.text("SHA-256 of the manifest", [one.seal for one in closed])
    print_table(table)
    erasures = [
        f"{one.month} was sealed anew at {erasure.erased_at}, when a name was erased. Its manifest was "
        f"{erasure.former_manifest}."
        for one in closed
        for erasure in one.close.erasures
    ]
    say("", *erasures, f"No closed month has changed{' otherwise' if erasures else ''}.")
