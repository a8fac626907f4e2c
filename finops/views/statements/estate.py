"""What the overview of a month says."""

from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from finops import schema
from finops.engine.database import Rows
from finops.views.declared import capacity
from finops.views.page import Page
from finops.views.statements.budgets import Budget
from finops.views.statements.department import Branch, branches_below
from finops.views.statements.rows import ZERO, Use, typed
from finops.views.statements.statement import BaseStatement, Statement, Statements
from finops.views.wording import PSEUDO_TEAMS, item_title, name_title, plain_text


class Tiles(NamedTuple):
    """estate_summary."""

    total_cost: Decimal
    idle_cost: Decimal
    unused_cost: Decimal
    unallocated_cost: Decimal
    reserved_cost: Decimal
    unowned_cost: Decimal
    recovery_balance: Decimal | None
    is_measured: bool
    idle_percent: Decimal | None
    unused_percent: Decimal | None
    unallocated_percent: Decimal | None
    unowned_percent: Decimal | None


class Idle(capacity.Idle):
    """estate_idle."""

    amount: Decimal


class Estate(BaseStatement):
    def __init__(self, month: Statements) -> None:
        super().__init__(month, "estate", "")

    @cached_property
    def tiles(self) -> Tiles:
        return typed(Tiles, self.month.report.read("estate_summary"))[0]

    @cached_property
    def rest(self) -> dict[str, Any]:
        return self.month.report.read("estate_rest")[0]

    @cached_property
    def teams(self) -> list[Statement]:
        teams = (self.month.of("team", team) for team in self.month.report.team_totals)
        return sorted(teams, key=lambda one: (one.name in PSEUDO_TEAMS, -one.total))

    @cached_property
    def holders(self) -> list[tuple[Statement, Use]]:
        """The one that left the most unused comes first."""
        return sorted(((one, one.use) for one in self.teams if one.use), key=lambda pair: -pair[1].unused_cost)

    @cached_property
    def states(self) -> Page:
        return self.month.report.page(capacity.GpuTime.view)

    @cached_property
    def idle(self) -> list[Idle]:
        return list(map(Idle, self.month.report.read("estate_idle")))

    @cached_property
    def models(self) -> Rows:
        models = self.month.report.monthly("model_cost")
        return sorted(models, key=lambda row: (row["hosting"] != "self_hosted", -(row["serving_cost"] or ZERO)))

    @property
    def branches(self) -> list[Branch]:
        """The whole tree, without the teams that are in no department."""
        branches = branches_below(self) if self.month.report.departments else []
        return [one for one in branches if one.depth > 1 or one.is_department]

    @property
    def budgets(self) -> list[Budget]:
        """A team's budget for the month is in its row among the teams."""
        return [one for one in self.month.budgets if one.is_yearly or one.team in self.month.report.departments]

    @property
    def unowned(self) -> list[tuple[str, Decimal]]:
        say, found = self.month.of("team", "__unowned__").say, []
        for row in self.month.report.read("unowned_item"):
            title = item_title(row, say)
            titles = {"pods": f"{say('$Pods')} in {name_title(row['item'])}", "tokens": f"Calls to {title}"}
            found.append((titles.get(row["section"], title), row["amount"]))
        return found

    @property
    def findings(self) -> Rows:
        report, codes = self.month.report, {entry.code: entry for entry in schema.finding_codes()}
        return [
            # A closed month can have a finding that only an earlier release declared.
            row | {"meaning": plain_text(code.meaning_in(report.words_about(row["subjects"]))) if code else ""}
            for row in report.read("finding_summary")
            for code in [codes.get(row["code"])]
        ]
