"""Puts a closed month under today's team rules, models and policy. The difference is booked as corrections."""

from finops.config.workspace import SETTINGS_FILE, Workspace
from finops.config.yaml_file import without_private_values
from finops.days import month_span
from finops.engine import Rows
from finops.errors import ConfigError, FinopsError, listing
from finops.model.books import Books, Trial
from finops.model.ledgers import Ledger, all_months, require_checks
from finops.model.month_facts import MonthFacts
from finops.model.revise import lost_inputs
from finops.model.settle import settle
from finops.store.atomic import write_atomically


class Restatement:
    """Call with the workspace lock held."""

    def __init__(self, workspace: Workspace, month: str) -> None:
        self._rules = without_private_values(workspace.root / SETTINGS_FILE)
        self._books = books = Books(Workspace.open(workspace.root))
        if month not in books.closed:
            raise ConfigError(
                f"{month} is not closed, and an open month follows today's rules at every run. "
                f"The closed months are: {listing(list(books.closed)[::-1], most=24)}."
            )
        self._closed = books.closed[month]
        if refusal := books.refusal(month_span(month)[0]):
            raise ConfigError(f"{month} cannot be restated: {refusal}. Book the amounts as adjustments.")
        if lost := lost_inputs(self._closed, MonthFacts(books, month)):
            raise FinopsError(f"{month} cannot be restated without its inputs {listing(lost, most=3)}. Restore them.")
        self.booking_month = str(books.booking_month)

    def preview(self) -> Rows:
        """For each team whose cost would move: what it has been charged for the month, and the change."""
        workspace, month = self._books.workspace, self._closed.month
        with self._books.data.engine() as engine:
            before = settle(workspace, Trial(engine.scratch / "before"))
            after = settle(workspace, Trial(engine.scratch / "after", restating=month))
            require_checks(after)
            query = f"""
                select team, coalesce(before.cost, 0) as charged, coalesce(after.cost, 0) - charged as change
                from ({_charged(before)}) as before full join ({_charged(after)}) as after using (team)
                where abs(change) >= 0.005 order by change desc, team
            """
            return engine.rows(query, month_span(month)[0])

    def record(self) -> None:
        write_atomically(self._closed.restatement, self._rules.encode())


def _charged(ledgers: list[Ledger]) -> str:
    return (
        f"select team, sum(cost) as cost from {all_months(ledgers, 'ledger')} "
        "where month_of(coalesce(original_day, day)) = $1 group by team"
    )
