"""Puts a closed month under today's rules. The difference is booked as corrections."""

from finops.closing.kept_files import kept_settings
from finops.closing.periods import Periods
from finops.closing.revise import lost_inputs
from finops.closing.rule_changes import rule_changes
from finops.common.days import month_span, now
from finops.common.errors import ConfigError, FinopsError, listing
from finops.config.workspace import SETTINGS_FILE, Workspace
from finops.publish.exports import reporting
from finops.stages.ledger_tables import Ledger
from finops.store.atomic import write_atomically
from finops.store.closed import RESTATED_AT
from finops.store.conform import all_months
from finops.store.snapshots import Tables
from finops.views.accounting import RestatedTeam, typed_rows


class Restatement:
    """Call with the workspace lock held."""

    def __init__(self, workspace: Workspace, month: str) -> None:
        self._rules = kept_settings(workspace.root / SETTINGS_FILE)
        self.periods = periods = Periods(Workspace.open(workspace.root))
        if month not in periods.closed:
            raise ConfigError(
                f"{month} is not closed, and an open month follows today's rules at every run. "
                f"The closed months are: {listing(list(periods.closed)[::-1], most=24)}."
            )
        self.month = month
        self._closed = periods.closed[month]
        if refusal := periods.refusal(month_span(month)[0]):
            raise ConfigError(f"{month} cannot be restated: {refusal}. Book the amounts as adjustments.")
        if lost := lost_inputs(periods, month):
            raise FinopsError(f"{month} cannot be restated without its inputs {listing(lost, most=3)}. Restore them.")
        self.correction_month = str(periods.correction_month)
        self.rule_changes = rule_changes(
            periods.workspace_for(month).settings, periods.workspace.settings, periods.days.get(month, [])
        )

    def changes(self, before: list[Ledger], after: list[Ledger], old: Tables, new: Tables) -> list[RestatedTeam]:
        """Takes all months without and with the restatement, and this month under its old rules and its new ones."""
        with reporting(self.periods.data, before) as report:
            report.cover_month(self.month)
            report.engine.provide_view("restated_ledger", f"from {all_months(after, 'ledger')}")
            report.engine.provide_view("unrestated_cost", f"from {all_months([old], 'namespace_cost')}")
            report.engine.provide_view("restated_cost", f"from {all_months([new], 'namespace_cost')}")
            return typed_rows(report, "restated_team", RestatedTeam)

    def record(self, node_price: bytes) -> None:
        """The prices of the restated month say which classes its new rules mean."""
        closed, time = self._closed, now().isoformat(timespec="microseconds")
        earlier = closed.restated_prices(closed.restated_at)
        write_atomically(closed.restated_prices(time), node_price)
        write_atomically(closed.restatement, f"{RESTATED_AT}{time}\n{self._rules}".encode())
        if earlier != closed.restated_prices(time):
            earlier.unlink(missing_ok=True)
