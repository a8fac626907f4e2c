"""The organisation's tree with what each branch cost, and what a department's statement says."""

from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from finops.schema.charges import COST_COLUMNS, SECTIONS
from finops.views.statements.change import Change
from finops.views.statements.statement import BaseStatement, Statements
from finops.views.wording import days_text


class Branch(NamedTuple):
    """A row of `branch`: a team or a department in one place of the tree, with all that was below it there."""

    path: list[str]
    depth: int
    is_own: bool
    is_department: bool
    amount: Decimal
    corrections: Decimal
    change: Decimal
    when: str
    """Says so if it was not there all along."""

    @property
    def name(self) -> str:
        return self.path[-1]


class Kind(NamedTuple):
    """A row of department_kind."""

    section: str
    cost_column: str
    title: str
    detail: str
    amount: Decimal


class Department(BaseStatement):
    @property
    def total(self) -> Decimal:
        return Decimal(self._summary["total"])

    @property
    def cost_centre(self) -> str:
        return str(self._summary["cost_centre"] or self.name)

    @property
    def unpriced_tokens(self) -> int:
        return int(self._summary["unpriced_tokens"])

    @property
    def _summary(self) -> dict[str, Any]:
        return self.rows("department_summary")[0]

    @property
    def change(self) -> Change | None:
        return self.one(Change, "department_summary") if self.month.report.against else None

    @property
    def branches(self) -> list[Branch]:
        return branches_below(self)

    @property
    def days(self) -> dict[date, Decimal]:
        return {row["day"]: row["cost"] for row in self.rows("department_cost_day")}

    @cached_property
    def kinds(self) -> list[Kind]:
        return self.all(
            Kind,
            "department_kind",
            title=lambda row: self.month.report.say(SECTIONS[row["section"]]),
            detail=lambda row: "" if row["is_whole_section"] else COST_COLUMNS[row["cost_column"]].title,
        )

    @property
    def has_corrections(self) -> bool:
        return any(row.cost_column == "correction_cost" for row in self.kinds)


def departments_of(month: Statements) -> dict[str, Department]:
    return {name: Department(month, "department", name) for name in month.report.departments}


def branches_below(top: BaseStatement) -> list[Branch]:
    report = top.month.report
    run = report.of("branch", ("estate", ""))[0]["days"]

    def when(row: dict[str, Any]) -> str:
        if not row["days"]:
            return "no longer here"
        if len(row["days"]) < len(run):
            return days_text(row["days"], run)
        return "new here" if report.against and not row["was_there"] else ""

    return top.all(Branch, "branch", when=when)[1:]
