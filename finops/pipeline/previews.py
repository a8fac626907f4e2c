"""A close, a restatement or a what-if is worked out in a scratch folder, so a preview or a refusal changes nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from finops.closing.close import Closing, stamp_of_settings
from finops.closing.periods import Periods, Preview
from finops.closing.restate import Restatement
from finops.closing.revise import revisable_months
from finops.closing.what_if import Comparison, WhatIf, require_stored_days
from finops.common.days import days_between, month_span
from finops.common.errors import UpstreamChangedError
from finops.common.failures import is_interrupted_query
from finops.config.workspace import Workspace
from finops.pipeline.runner import Runner
from finops.publish.exports import reporting
from finops.stages.ledger_tables import Ledger, require_checks
from finops.store.atomic import notes_in_memory
from finops.store.data_folder import DataFolder, locked_workspace
from finops.store.digests import stamp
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


def preview_what_if(workspace: Workspace, path: Path, period: str | None) -> tuple[WhatIf, Comparison]:
    """It holds no lock while it works, so that no run has to wait. If one changes what it reads, it starts again."""
    require_stored_days(workspace)
    data = DataFolder(workspace)
    settled = [data.closed_dir, data.root / "ledger", data.root / "revised"]
    while True:
        with (
            suppress(UpstreamChangedError),
            _untouched(lambda: settled),
            notes_in_memory(),
            data.engine(is_large=False) as engine,
        ):
            what_if = WhatIf(workspace, path, period, engine.scratch)
            with _untouched(what_if.input_files):
                before = _settled(what_if, what_if.before)
                with what_if.edit.blamed():
                    after = _settled(what_if, what_if.after)
                require_checks(after)
                return what_if, what_if.compare(before, after)
        # A run that is settling would disturb the next try too.
        with locked_workspace(workspace.root) as workspace:
            continue


def _settled(what_if: WhatIf, periods: Periods) -> list[Ledger]:
    runner, now = Runner(periods), what_if.now
    if any(policy.waive for month in what_if.months for policy in periods.workspace_for(month).settings.policy):
        # Later days say how the period's last runs ended, and so whether those are waived.
        later = [month for month in [*revisable_months(now), *now.open_months] if month > what_if.months[-1]]
        list(runner.facts([day for month in later for day in now.days.get(month, [])]))
    return runner.settle()


@contextmanager
def _untouched(paths: Callable[[], list[Path]]) -> Iterator[None]:
    """Raises UpstreamChangedError if the files change meanwhile, as neither a result nor an error then counts."""

    def state() -> str:
        try:
            return stamp(*paths())
        except FileNotFoundError:
            raise UpstreamChangedError from None

    first = state()
    try:
        yield
    except Exception as error:
        if is_interrupted_query(error) or state() == first:
            raise
        raise UpstreamChangedError from None
    if state() != first:
        raise UpstreamChangedError
