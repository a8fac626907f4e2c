"""`finops close`, `finops restate`, `finops verify` and `finops tie-out`."""

import sys
from decimal import Decimal

import typer

from finops.cli.query import json_text
from finops.cli.summary import print_findings, shown_path
from finops.cli.terminal import console, print_table
from finops.closing import verify
from finops.closing.close import Closing
from finops.closing.periods import Periods
from finops.closing.restate import Restatement
from finops.closing.retention import is_past_keeping
from finops.closing.tie_out import draft_adjustments, tie_out
from finops.common.days import month_name, month_of, month_span
from finops.common.errors import ConfigError, FinopsError
from finops.common.figures import cents, figure, printable, signed, whole_cents
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.publish.exports import reporting
from finops.run.previews import preview_close, preview_restatement
from finops.run.runner import locked_runner, settle_and_publish
from finops.schema.charges import PARTS
from finops.showback.statement import total_of
from finops.stages.ledger_tables import require_checks
from finops.store.atomic import write_atomically
from finops.store.data_folder import DataFolder, locked_workspace

_UNCERTAINTIES = {
    "unobserved": "Unobserved: no source saw who held it",
    "unowned": "Unowned: use with no known team",
    "estimated": "Estimated: external spend, and tokens that bypassed the gateway",
}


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
            with preview_close(workspace, month) as prepared:
                _print_review(prepared)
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
    print(f"{month_name(month)} is closed at {figure(closed.close.total_cost)} {closed.close.currency}.")
    print(f"Journal:  {shown_path(workspace.exports_dir / month / 'journal.csv')}")
    print(f"Manifest: SHA-256 {closed.seal}")


def _print_review(prepared: Closing) -> None:
    report, workspace = prepared.report, prepared.periods.workspace
    currency, days = workspace.settings.currency, report.periods[report.month]["days_run"]
    total = sum(report.team_totals.values(), Decimal(0))
    print_table(
        f"{month_name(report.month)}: {days - len(prepared.missing_days)} of {days} days have been run",
        ["Source", "Days with gaps", "% of hours seen"],
        [
            [row["source"], row["days_with_gaps"], figure(100 * row["share_seen"], 1)]
            for row in report.read("coverage_summary")
        ],
        numeric=[1, 2],
    )
    [uncertainties] = report.read("uncertain_cost")
    print_table(
        "What rests on a gap or an estimate",
        ["", currency, "% of total"],
        [
            [title, figure(uncertainties[key]), figure(100 * uncertainties[key] / total, 1) if total else ""]
            for key, title in _UNCERTAINTIES.items()
        ],
        numeric=[1, 2],
    )
    print_findings(report.read("finding_summary"), currency)
    parts = sorted(report.read("part_summary"), key=lambda row: list(PARTS).index(row["part"]))
    recovered, kinds = cents(total_of(parts, "total_cost")), ("modelled", "adjustments", "corrections")
    amounts = whole_cents([row["total_cost"] for row in parts], recovered)
    print_table(
        f"Tie-out to the price book, in {currency}",
        ["", "Price book and spend", "Adjustments", "Corrections", "Total"],
        [
            *(
                [
                    PARTS[row["part"]].label,
                    *map(figure, whole_cents([row[kind] for kind in kinds], amount)),
                    figure(amount),
                ]
                for row, amount in zip(parts, amounts, strict=True)
            ),
            ["To recover", "", "", "", figure(recovered)],
            ["Charged to teams and pseudo-teams", "", "", "", figure(total)],
        ],
        numeric=range(1, 5),
        total=["Difference", "", "", "", figure(recovered - total)],
    )
    rows = tie_out(workspace, report)
    if any(row["actual"] is not None for row in rows):
        _print_tie_out(rows, report.month, currency)
    # A correction can undo a true-up, as when the tariff that it made up for is mended too.
    for month in sorted({month_of(row["cost_month"]) for row in report.monthly("recovered_cost")} - {report.month}):
        with reporting(prepared.periods.data, prepared.ledgers) as earlier:
            earlier.cover_month(month)
            rows = tie_out(prepared.periods.workspace_for(month), earlier)
        if any(row["difference"] and cents(row["difference"]) for row in rows):
            _print_tie_out(rows, month, currency)
            print(f"With its corrections, {month} does not tie out. `finops tie-out {month}` drafts the true-up.")
    if is_past_keeping(prepared.periods, report.month):
        print(f"\nUnder keep_inputs_days, closing removes the inputs of {report.month}. It can then not be corrected.")


def _print_tie_out(rows: Rows, month: str, currency: str) -> None:
    print_table(
        f"{month_name(month)}: tie-out to actuals, in {currency}",
        ["Part", "Site or vendor", "Modelled", "Adjusted and corrected", "Actual", "Difference"],
        [
            [
                PARTS[row["part"]].label,
                row["origin"] or "",
                *_tie_out_figures(row["modelled"], row["adjusted"], row["actual"]),
            ]
            for row in rows
        ],
        numeric=range(2, 6),
    )


def _tie_out_figures(modelled: Decimal, adjusted: Decimal, actual: Decimal | None) -> list[str]:
    charged = whole_cents([modelled, adjusted])
    compared = ["not given", ""] if actual is None else [figure(actual), signed(cents(actual) - sum(charged))]
    return [*map(figure, charged), *compared]


def show_tie_out(workspace: Workspace, month: str, *, draft: bool, as_json: bool) -> None:
    # From the price book as it is now, so that an adjustment that was just entered is not drafted a second time.
    with locked_runner(workspace.root) as runner:
        ledgers, periods, workspace = runner.settle(), runner.periods, runner.periods.workspace
        require_checks(ledgers)
        with reporting(periods.data, ledgers) as report:
            report.cover_month(month)
            rows = tie_out(periods.workspace_for(month), report)
            refusal = periods.refusal(month_span(month)[0])
            period, is_whole = report.periods[month], report.is_complete(month)
            drafted = draft_adjustments(rows, report) if is_whole and not refusal else ""
    if refusal and draft:
        raise ConfigError(f"No true-up can be dated in {month}: {refusal}. Enter it by hand, dated in an open month.")
    if not is_whole and draft:
        raise ConfigError(
            f"{month} has only {period['days_run']} of {period['days_expected']} days, so the difference would "
            "include the others. Run them first."
        )
    path = workspace.pricing_dir / "adjustments.draft.csv"
    if draft and drafted:
        write_atomically(path, drafted.encode())
    elif draft:
        path.unlink(missing_ok=True)
    if as_json:
        print(json_text({"month": month, "currency": workspace.settings.currency, "is_whole": is_whole, "parts": rows}))
        return
    _print_tie_out(rows, month, workspace.settings.currency)
    if all(row["actual"] is None for row in rows):
        actuals = shown_path(workspace.pricing_dir / "actuals.csv")
        print(f"\nEnter the month's real amounts in {actuals}, as in:\n\nmonth,part,amount\n{month},energy,1234.56")
    elif not is_whole:
        print(f"\nThe modelled amounts cover only {period['days_run']} of {period['days_expected']} days.")
    elif refusal:
        print(f"\nNo true-up can be dated in {month}: {refusal}. One that is dated later does not show here.")
    elif not drafted:
        print("\nThe month ties out.")
    else:
        saved = f"They are saved in {shown_path(path)}." if draft else "--draft saves them."
        print(f"\nThese rows in adjustments.csv would close the difference. {saved}\n\n{drafted}", end="")


def restate_month(workspace: Workspace, month: str, *, dry_run: bool, yes: bool) -> None:
    with locked_workspace(workspace.root) as workspace:
        restatement = Restatement(workspace, month)
        if rows := preview_restatement(restatement):
            changes = whole_cents([row["change"] for row in rows])
            print_table(
                f"{month_name(month)} under today's rules, in {workspace.settings.currency}",
                ["Team", "Charged so far", "Correction", "Restated"],
                [
                    [row["team"], figure(row["charged"]), signed(change), figure(cents(row["charged"]) + change)]
                    for row, change in zip(rows, changes, strict=True)
                ],
                numeric=[1, 2, 3],
                total=["Total", "", signed(sum(changes, Decimal(0))), ""],
            )
        else:
            print(f"Today's rules change no team's total for {month_name(month)}.")
        if _is_wanted(f"Restate {month}?", dry_run=dry_run, yes=yes):
            restatement.record()
            settle_and_publish(workspace.root)
            print(
                f"{month} now follows today's rules. Its files are unchanged; "
                f"differences are booked in {restatement.correction_month}."
            )


def verify_months(workspace: Workspace, *, restore: bool) -> None:
    with verify.held_still(workspace, to_write=restore) as workspace:
        periods = Periods(workspace)
        for kept in verify.restore_exports(periods) if restore else []:
            print(f"The changed files are kept in {printable(shown_path(kept))}.")
        if found := verify.changes(periods):
            raise FinopsError("\n".join(found))
    if not periods.closed:
        print("No month has been closed.")
        return
    print_table(
        "",
        ["Month", "Closed at", "Files", workspace.settings.currency, "SHA-256 of the manifest"],
        [
            [month, one.close.closed_at, len(one.close.exports_sha256), figure(one.close.total_cost), one.seal]
            for month, one in periods.closed.items()
        ],
        numeric=[2, 3],
    )
    console().print("\nNo closed month has changed.")
