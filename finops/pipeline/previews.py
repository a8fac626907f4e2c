"""A close or a restatement is worked out in a scratch folder, so that a preview or a refusal changes nothing."""

from collections.abc import Iterator
from contextlib import contextmanager

from finops.closing.close import Closing, stamp_of_settings
from finops.closing.periods import Periods, Preview
from finops.closing.restate import Restatement
from finops.common.days import days_between, month_span
from finops.config.workspace import Workspace
from finops.pipeline.runner import Runner
from finops.publish.exports import reporting
from finops.stages.ledger_tables import require_checks
from finops.views.accounting import RestatedTeam


@contextmanager
def preview_close(workspace: Workspace, month: str) -> Iterator[Closing]:
    """The month must be the next to close. Hold the workspace lock, so that what is frozen is what was shown."""
    settings_stamp, workspace = stamp_of_settings(workspace), Workspace.open(workspace.root)
    now = Periods(workspace)
    expected = filter(workspace.settings.accounts_for, days_between(*month_span(month)))
    missing = [day for day in expected if day not in now.days.get(month, [])]
    with now.data.engine(is_large=False) as engine:
        periods = Periods(workspace, Preview(engine.scratch, closing=month, gap_days=missing))
        runner = Runner(periods)
        ledgers = runner.settle()
        require_checks(ledgers)
        with reporting(periods.data, ledgers) as report:
            report.cover_month(month)
            yield Closing(periods, ledgers, runner.inputs, report, missing, settings_stamp)


def preview_restatement(restatement: Restatement) -> tuple[list[RestatedTeam], bytes]:
    """Returns each team's change, and the new node_price. Hold the workspace lock."""
    workspace, month = restatement.periods.workspace, restatement.month
    with restatement.periods.data.engine(is_large=False) as engine:
        old = Periods(workspace, Preview(engine.scratch / "before"))
        new = Periods(workspace, Preview(engine.scratch / "after", restating=month))
        before, after = Runner(old).settle(), Runner(new).settle()
        require_checks(after)
        was, now = (one.data.snapshot("revised", month).current(None) for one in (old, new))
        # A month that lacks its inputs has been refused, so both are there.
        assert was
        assert now
        return restatement.changes(before, after, was, now), now.path("node_price").read_bytes()
