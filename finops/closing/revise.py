"""Works closed months out again from today's inputs and price book. The ledger stage charges the difference."""

from collections.abc import Mapping

from finops.closing.causes import Digests, cause_of, inputs_differ, latest_bases
from finops.closing.fill import added_dimensions
from finops.closing.periods import Periods
from finops.closing.retention import adjustments_mark
from finops.common.days import month_before, month_of, month_span
from finops.stages.inputs.later_runs import LaterRuns
from finops.stages.ledger import Month, Revisions, build_revision
from finops.stages.stored_day import expected_partitions
from finops.store.bill_months import bill_partition
from finops.store.closed import Basis
from finops.store.migrations.older_closes import had_late_data, stored_bases
from finops.store.snapshots import Tables


def lost_inputs(periods: Periods, month: str) -> list[str]:
    """Lists the close's inputs that are gone. Without them, teams would be refunded what they did use."""
    workspace, days = periods.workspace_for(month), periods.days.get(month, [])
    expected = [one for day in days for one in expected_partitions(workspace, periods.data, day)]
    bills = [bill_partition(periods.data, bill.name, month_span(month)[0]) for bill in workspace.settings.bills]
    held = {one.name for one in expected + bills if one.path.exists() or one.discard_mark.exists()}
    # A restatement can take a bill out of the month.
    dropped = {bill.name for bill in periods.as_closed(month).settings.bills} - {one.source for one in bills}
    held |= {bill_partition(periods.data, name, month_span(month)[0]).name for name in dropped}
    return [name for name in stored_bases(periods.closed[month])[month].inputs if name not in held]


def revisable_months(periods: Periods) -> list[str]:
    kept = (
        month for month, closed in periods.closed.items() if periods.works_out(month) and not closed.expired.exists()
    )
    return [month for month in kept if not lost_inputs(periods, month)]


def closed_before(periods: Periods, revisions: Revisions, month: str) -> Tables | None:
    """Returns the latest tables of the month before, if that is closed."""
    closed = periods.closed.get(month_before(month))
    return revisions.revised.get(closed.month, closed.tables) if closed else None


def revise(
    periods: Periods, facts: Mapping[str, list[Tables]], inputs: Mapping[str, Digests], later: LaterRuns
) -> Revisions:
    """Takes the facts of the revisable months, and the inputs behind them. Call with the workspace lock held."""
    revisions = Revisions([closed.tables for closed in periods.closed.values()])
    bases = latest_bases(periods)
    for month, closed in periods.closed.items():
        if not periods.works_out(month):
            continue
        if month in facts:
            before, known = closed_before(periods, revisions, month), list(revisions.revised.values())
            rules = periods.workspace_for(month)
            # How a run ended changes a closed month only if that is waived.
            waived = {outcome for policy in rules.settings.policy for outcome in policy.waive}
            endings, basis = later.of(month) if waived else [], bases[month]
            has_refunds = any(row.get("outcome") in waived and month_of(row["day"]) > basis.as_of for row in endings)
            is_late = inputs_differ(periods, basis, inputs[month])
            cause = cause_of(periods, month, basis, has_late_data=is_late, has_refunds=has_refunds)
            revisions.causes[month] = cause
            revised = Month(month, rules, facts[month], prior_revised=before, earlier_revised=known, later_runs=endings)
            revisions.revised[month] = build_revision(
                periods.data,
                revised,
                cause,
                with_tags=bool(added_dimensions(periods, month)),
                adjustments=adjustments_mark(periods, month),
            )
        elif not closed.expired.exists():
            revisions.lost[month] = lost_inputs(periods, month)
            # What has been charged stays charged.
            if last := periods.data.snapshot("revised", month).current(None):
                revisions.revised[month] = last
                revisions.causes[month] = _noted_cause(periods, month, bases[month], last)
            if _has_new_adjustments(periods, month, bases[month], last):
                revisions.unbooked.append(month)
        elif closed.expired.read_text() != adjustments_mark(periods, month):
            revisions.unbooked.append(month)
    return revisions


def _has_new_adjustments(periods: Periods, month: str, basis: Basis, revised: Tables | None) -> bool:
    if revised and "adjustments" in revised.notes:
        return bool(revised.notes["adjustments"] != adjustments_mark(periods, month))
    return "adjustments" in cause_of(periods, month, basis, has_late_data=False)


def _noted_cause(periods: Periods, month: str, basis: Basis, revised: Tables) -> str:
    if "cause" in revised.notes:
        return str(revised.notes["cause"])
    is_late = had_late_data(periods.closed[max(periods.closed)], month, revised.notes)
    return cause_of(periods, month, basis, has_late_data=is_late)
