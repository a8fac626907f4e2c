"""What a team's, a namespace's or a department's statement says."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property, partial
from typing import Any

from finops.common.figures import cents
from finops.engine.database import Rows
from finops.schema.vocabulary import Vocabulary
from finops.views.corrections import reason_text
from finops.views.declared import VIEWS
from finops.views.declared.budgets import Anomaly
from finops.views.page import Excerpt
from finops.views.report import Report, Subject
from finops.views.statements import rows as types
from finops.views.statements.budgets import Budget
from finops.views.statements.change import Change
from finops.views.statements.listing import Listing
from finops.views.statements.recovery import Recovery
from finops.views.statements.rows import ZERO, Row, typed
from finops.views.view import STATEMENT
from finops.views.wording import PSEUDO_TEAMS, is_correction, item_title, line_detail


class Statements:
    """The month that all statements are for, with what they have in common."""

    def __init__(self, report: Report, listing: Listing | None = None) -> None:
        self.report = report
        self._made: dict[Subject, Statement] = {}
        (listing or Listing()).provide(report.engine)

    @cached_property
    def gaps(self) -> Rows:
        return [row for row in self.report.read("coverage_summary") if row["days_with_gaps"]]

    @cached_property
    def earlier_gaps(self) -> Rows:
        return self.report.read("earlier_coverage")

    @cached_property
    def anomalies(self) -> list[Anomaly]:
        return list(map(Anomaly, self.report.monthly("anomalies", "day")))

    @cached_property
    def tokens(self) -> Rows:
        return self.report.read("token_summary")

    @cached_property
    def recovery(self) -> Recovery | None:
        return Recovery.of(self.report)

    @cached_property
    def has_dimensions(self) -> bool:
        return bool(self.report.engine.rows("select 1 from tagged_cost where cardinality(tags) > 0 limit 1"))

    @cached_property
    def has_rent(self) -> bool:
        return bool(self.report.read("uncertain_cost")[0]["rented"])

    @property
    def budgets(self) -> list[Budget]:
        """Of all departments, and then of all other teams."""
        return typed(Budget, self.report.read("subject_budget"))

    @cached_property
    def views(self) -> list[dict[str, Excerpt]]:
        """Each team's rows of the views that are declared for statements. Each view is read once."""
        return [self.report.page(view).by_team() for view in VIEWS.values() if STATEMENT in view.shown_on]

    def of(self, scope: str, name: str) -> "Statement":
        return self._made.setdefault((scope, name), Statement(self, scope, name))


@dataclass(frozen=True)
class BaseStatement:
    """What the statements of all scopes have, and the overview too."""

    month: Statements
    scope: str
    name: str

    def rows(self, relation: str) -> Rows:
        return self.month.report.of(relation, (self.scope, self.name))

    def all(self, kind: type[Row], relation: str, **worded: Callable[[dict[str, Any]], str]) -> list[Row]:
        return typed(kind, self.rows(relation), **worded)

    def one(self, kind: type[Row], relation: str) -> Row | None:
        return next(iter(self.all(kind, relation)), None)

    @property
    def outlook(self) -> types.Outlook | None:
        return self.one(types.Outlook, "subject_outlook")

    @property
    def budgets(self) -> list[Budget]:
        return self.all(Budget, "subject_budget")

    @property
    def values(self) -> list[types.Value]:
        return self.all(types.Value, "listed_value") if self.month.has_dimensions else []

    def every_value(self) -> list[tuple[str, str, Decimal]]:
        """Dimension, value and amount. There may be millions, so they are read for one subject at a time."""
        if not any(row.summed for row in self.values):
            return [(row.dimension, str(row.value), row.amount) for row in self.values]
        engine, query = self.month.report.engine, "select dimension, value, amount from every_value"
        engine.build("every_value")
        own = f"{query} where scope = ? and subject = ? order by dimension, place, rank"
        return engine.execute(own, self.scope, self.name).fetchall()

    @cached_property
    def advice(self) -> list[types.Advice]:
        return list(map(types.Advice, self.rows("subject_advice")))

    @cached_property
    def unused_by_model(self) -> dict[str | None, types.UnusedInTokens]:
        return {row.model: row for row in self.all(types.UnusedInTokens, "subject_unused")}

    @property
    def unused_in_tokens(self) -> types.UnusedInTokens | None:
        return self.unused_by_model.get(None)


class Statement(BaseStatement):
    @cached_property
    def say(self) -> Vocabulary:
        """The words of the clusters on which it held something."""
        report = self.month.report
        if self.scope == "namespace":
            return report.words([self.name.partition("/")[0]])
        words = report.words(report.team_clusters.get(self.name, ()) if self.team else ())
        return replace(words, is_impersonal=self.is_pseudo_team)

    @property
    def team(self) -> str | None:
        return self.name if self.scope == "team" else None

    @property
    def is_pseudo_team(self) -> bool:
        """Nobody stands behind it who could control its cost."""
        return self.team in PSEUDO_TEAMS

    @property
    def is_department(self) -> bool:
        return self.team in self.month.report.departments

    @property
    def total(self) -> Decimal:
        return next((row["total"] for row in self.rows("subject_total")), ZERO).quantize(self.month.report.unit)

    @cached_property
    def figures(self) -> types.Figures:
        return self.one(types.Figures, "subject_summary") or types.Figures()

    @property
    def cost_centre(self) -> str:
        return self.figures.cost_centre or self.name

    def _lines(self, relation: str) -> list[types.Line]:
        detail = partial(line_detail, say=self.month.report.say)
        return self.all(types.Line, relation, title=partial(item_title, say=self.say), detail=detail)

    @property
    def lines(self) -> list[types.Line]:
        return self._lines("bill_line")

    @property
    def page_lines(self) -> list[types.Line]:
        return self._lines("page_line")

    @cached_property
    def reasons(self) -> list[types.Reason]:
        if not self.figures.has_corrections:
            return []
        return self.all(types.Reason, "correction_reason", text=partial(reason_text, say=self.say))

    @property
    def parts(self) -> list[types.Part]:
        """Nothing unless some of a team's cost is in a namespace."""
        parts = self.all(types.Part, "namespace_part")
        return parts if parts and parts[0].namespace else []

    @property
    def part_lines(self) -> list[types.PartLine]:
        return self.all(types.PartLine, "part_line", title=partial(item_title, say=self.say))

    @property
    def views(self) -> list[Excerpt]:
        return [parts[self.team] for parts in self.month.views if self.team in parts] if self.team else []

    @property
    def days(self) -> dict[date, Decimal]:
        return {row["day"]: row["cost"] for row in self.rows("subject_day")}

    @cached_property
    def change(self) -> Change | None:
        return (self.one(Change, "subject_total") or Change()) if self.month.report.against else None

    @property
    def change_parts(self) -> dict[str, Decimal]:
        return {row["part"]: row["amount"] for row in self.rows("change_part")}

    @cached_property
    def changed_items(self) -> Rows:
        """The largest change comes first. Corrections are among them."""
        items = [
            row | {"title": item_title(row, self.say), "change": row["cost"] - row["earlier_cost"]}
            for row in self.rows("listed_change")
        ]
        return sorted(items, key=lambda row: (row["summed"] > 0, -abs(row["change"])))

    @property
    def compared_items(self) -> Rows:
        return [row for row in self.changed_items if not is_correction(row)]

    @property
    def moved_most(self) -> list[tuple[str, Decimal]]:
        moved = [row for row in self.rows("largest_change") if cents(row["change"], self.month.report.unit)]
        return [(item_title(row, self.say), row["change"]) for row in moved]

    @cached_property
    def use(self) -> types.Use | None:
        return self.one(types.Use, "subject_use")

    @property
    def anomalies(self) -> list[Anomaly]:
        return [row for row in self.month.anomalies if (row.scope, row.name) == ("team", self.team)]

    @property
    def tokens(self) -> Rows:
        return [row for row in self.month.tokens if row["team"] == self.team]

    @cached_property
    def uncertainties(self) -> dict[str, Decimal]:
        """What rests on an estimate or a gap, by its explanation."""
        trued_up = ", before bills true them up" * self.figures.is_trued_up
        found = {f"Charges that are estimates from a gateway or an engine{trued_up}": self.figures.estimated_cost}
        if self.use:
            found["Held without readings: the charge is exact, its use unknown"] = self.use.unmeasured_cost
            found["Estimated use of time-sliced GPUs, or price of work on unlike nodes"] = self.use.shared_gpu_cost
        return {text: amount for text, amount in found.items() if cents(amount)}
