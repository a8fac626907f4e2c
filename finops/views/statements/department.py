"""The organisation's tree with what each branch cost, and what a department's statement says.

A team's printed total is divided over the places that it had, and a department's is the sum of those cents.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any

from finops.common.figures import total_of, whole_cents
from finops.engine.database import Rows
from finops.schema.charges import COST_COLUMNS, SECTIONS
from finops.views.posting import grouped
from finops.views.report import Subject
from finops.views.statements.budgets import Budget, budgets_of
from finops.views.statements.change import Change
from finops.views.statements.statement import ZERO, Statements, with_cents
from finops.views.wording import days_text


@dataclass
class Branch:
    """A team or a department in one place of the tree, with all that was below it there."""

    path: tuple[str, ...]
    """From the top down."""
    is_own: bool = False
    """Whether this is only the own cost of the department that `path` ends in."""
    amount: Decimal = ZERO
    corrections: Decimal = ZERO
    """The part of `amount` that is not compared."""
    earlier: Decimal = ZERO
    earlier_corrections: Decimal = ZERO
    days: set[date] = field(default_factory=set)
    was_there: bool = False
    below: dict[str | None, "Branch"] = field(default_factory=dict)
    """By name. None stands for its own cost."""
    when: str = ""
    """Says so if it was not there all along."""

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def depth(self) -> int:
        return len(self.path) - 1 + self.is_own

    @property
    def is_department(self) -> bool:
        return any(name is not None for name in self.below)

    @property
    def change(self) -> Decimal:
        return self.amount - self.corrections - self.earlier

    def walk(self) -> Iterator["Branch"]:
        """Each department comes before what is below it, and the dearest first."""
        yield self
        for one in sorted(self.below.values(), key=lambda one: (-one.amount, one.name)) if self.is_department else []:
            if one.amount or one.corrections or one.earlier or (one.days and not one.is_own):
                yield from one.walk()


class Organisation:
    def __init__(self, month: Statements) -> None:
        self.month, self.report = month, month.report
        self.departments = {name: Department(self, name) for name in month.report.departments}

    @cached_property
    def _places(self) -> Rows:
        found, unit = [], self.report.unit
        for (team,), rows in grouped(self.report.read("place_cost"), "team").items():
            own = self.month.of("team", team)
            now, before = [row for row in rows if row["days"]], [row for row in rows if row["was_there"]]
            for row, amount in zip(now, whole_cents([row["cost"] for row in now], own.total, unit), strict=True):
                row["amount"] = amount
            printed = own.change.earlier if own.change else ZERO
            earlier = whole_cents([row["earlier_cost"] for row in before], printed, unit)
            for row, amount in zip(before, earlier, strict=True):
                row["earlier"] = amount
            # Corrections are booked on one day, and so in one place.
            if change := own.change:
                for row in rows:
                    row["corrections"] = change.corrections if row["correction_cost"] else ZERO
                    row["earlier_corrections"] = change.earlier_corrections if row["earlier_correction_cost"] else ZERO
            found += rows
        return found

    @cached_property
    def _days(self) -> list[date]:
        return sorted({day for row in self._places for day in row["days"]})

    @cached_property
    def rollups(self) -> dict[tuple[str, ...], Rows]:
        return grouped(self.report.monthly("rollup_cost", "day"), "team")

    def tree(self, top: str | None = None) -> Branch:
        """All that was below `top`, wherever that was itself; or the whole estate, under a root without a name."""
        root = Branch((top or "",))
        for row in self._places:
            path = row["ancestors"][::-1]
            if top is not None and top not in path:
                continue
            branches = [root]
            for name in path if top is None else path[path.index(top) + 1 :]:
                branches.append(branches[-1].below.setdefault(name, Branch((*branches[-1].path, name))))
            branches.append(branches[-1].below.setdefault(None, Branch(branches[-1].path, is_own=True)))
            for one in branches:
                one.amount += row.get("amount", ZERO)
                one.corrections += row.get("corrections", ZERO)
                one.earlier += row.get("earlier", ZERO)
                one.earlier_corrections += row.get("earlier_corrections", ZERO)
                one.days.update(row["days"])
                one.was_there |= row["was_there"]
        for one in root.walk():
            one.when = self._when(one)
        return root

    def _when(self, branch: Branch) -> str:
        if not branch.days:
            return "no longer here"
        if len(branch.days) < len(self._days):
            return days_text(branch.days, self._days)
        return "new here" if self.report.against and not branch.was_there else ""

    @property
    def budgets(self) -> list[Budget]:
        """Of all departments, and then of all other teams."""
        others = (self.month.of("team", name) for name in sorted(self.month.budgets))
        return [budget for one in self.departments.values() for budget in one.budgets] + [
            budget for one in others for budget in one.budgets
        ]

    @property
    def branches(self) -> list[Branch]:
        """The whole tree, without the teams that are in no department."""
        tops = sorted(self.tree().below.values(), key=lambda one: (-one.amount, one.name)) if self.departments else []
        return [one for top in tops if top.is_department for one in top.walk()]


@dataclass(frozen=True)
class Department:
    organisation: Organisation
    name: str

    @property
    def month(self) -> Statements:
        return self.organisation.month

    @property
    def subject(self) -> Subject:
        return "department", self.name

    @cached_property
    def _root(self) -> Branch:
        return self.organisation.tree(self.name)

    @property
    def total(self) -> Decimal:
        return self._root.amount

    @property
    def has_own_statement(self) -> bool:
        return self.name in self.month.report.team_totals

    @property
    def branches(self) -> list[Branch]:
        return list(self._root.walk())[1:]

    @property
    def change(self) -> Change | None:
        if self.month.report.against is None:
            return None
        root = self._root
        return Change(root.earlier, {"teams": root.change}, [], root.corrections, root.earlier_corrections)

    @property
    def days(self) -> dict[date, Decimal]:
        costs = {row["day"]: row["total_cost"] for row in self.organisation.rollups[self.name,]}
        return {day: costs.get(day, ZERO) for day in sorted(self._root.days | set(costs))}

    @cached_property
    def kinds(self) -> Rows:
        """Under the headings of a team's bill."""
        rows = [row for row in self.month.report.of("department_kind", self.subject) if row["cost"]]
        rows.sort(key=lambda row: (list(SECTIONS).index(row["section"]), list(COST_COLUMNS).index(row["cost_column"])))
        sections = grouped(rows, "section")
        return [
            row
            | {"title": self.month.report.words()(SECTIONS[row["section"]])}
            | {"detail": COST_COLUMNS[row["cost_column"]].title if sections[row["section"],][1:] else ""}
            for row in with_cents(rows, total=self.total, unit=self.month.report.unit)
        ]

    @property
    def has_corrections(self) -> bool:
        return bool(total_of([row for row in self.kinds if row["cost_column"] == "correction_cost"]))

    @property
    def unpriced_tokens(self) -> int:
        return sum(row["unpriced_tokens"] for row in self.month.report.of("department_unpriced", self.subject))

    @property
    def outlook(self) -> dict[str, Any] | None:
        return self.month.budgets.get(self.name)

    @property
    def budgets(self) -> list[Budget]:
        return budgets_of(self.month.report, self.outlook, self.total)

    @property
    def cost_centre(self) -> str:
        rows = self.organisation.rollups[self.name,]
        return str(rows[-1]["cost_centre"]) if rows else self.name

    @property
    def dimensions(self) -> dict[str, Rows]:
        return self.month.dimensions.largest(self.subject, self.total)
