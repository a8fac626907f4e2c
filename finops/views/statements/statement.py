"""Works out what a team's or a namespace's statement says."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any

from finops.common.figures import CENT, cents, total_of, whole_cents
from finops.engine.database import Rows
from finops.schema.charges import KINDS
from finops.schema.vocabulary import Vocabulary
from finops.views.corrections import reasons_of
from finops.views.report import Report, Subject
from finops.views.statements import bill
from finops.views.statements.budgets import Budget, budgets_of
from finops.views.statements.change import PARTS, Change
from finops.views.statements.dimensions import Dimensions
from finops.views.statements.listing import Listing
from finops.views.statements.outside import cash_idle
from finops.views.statements.recovery import Recovery
from finops.views.wording import PSEUDO_TEAMS, is_correction, item_title, line_detail

ZERO = Decimal(0)


def with_cents(rows: Rows, column: str = "cost", total: Decimal | None = None, unit: Decimal = CENT) -> Rows:
    """Adds `amount`: the column in whole cents that add up."""
    return [
        row | {"amount": amount}
        for row, amount in zip(rows, whole_cents([row[column] for row in rows], total, unit), strict=True)
    ]


def is_mostly_measured(uses: Rows, whole: str = "held_cost") -> bool:
    """If it is not, unused cost is only a lower bound, and its share says nothing."""
    return total_of(uses, "unmeasured_cost") <= total_of(uses, whole) / 5


@dataclass(frozen=True)
class UnusedInTokens:
    """The part of what was paid for self-hosted tokens that is serving capacity held and not busy."""

    amount: Decimal | None
    """The amount is unknown in a month that was closed before this was worked out."""
    paid: Decimal
    is_lower_bound: bool

    @classmethod
    def of(cls, rows: Rows, amount: Decimal) -> "UnusedInTokens":
        """Takes rows of subject_token_use, and their unused cost in cents."""
        is_known = all(row["unused_cost"] is not None for row in rows)
        return cls(amount if is_known else None, total_of(rows), not is_mostly_measured(rows, "cost"))


class Statements:
    """The month's tables that every statement draws on, read once."""

    def __init__(self, report: Report, listing: Listing | None = None) -> None:
        self.report = report
        self._listing = listing or Listing()
        self._made: dict[Subject, Statement] = {}
        self.dimensions = Dimensions(report)
        self.budgets = {row["team"]: row for row in report.monthly("budget_status")}
        self.unit_costs = {row["team"]: row for row in report.monthly("team_unit_cost")}
        self.cost_centres = {row["team"]: row["cost_centre"] for row in report.read("team_summary")}
        self.coverage = report.read("coverage_summary")
        self.earlier_gaps = report.read("earlier_coverage")
        self.tokens = report.read("token_summary")
        self.anomalies = report.monthly("anomalies", "day")

    @cached_property
    def advice(self) -> Rows:
        return sorted(self.report.read("advice"), key=lambda row: (-row["cost"], row["rank"]))

    @cached_property
    def advice_for(self) -> dict[Subject, Rows]:
        found: dict[Subject, Rows] = defaultdict(list)
        for row in self.advice:
            found["team", row["team"]].append(row)
            found["namespace", f"{row['cluster']}/{row['namespace']}"].append(row)
        return found

    @cached_property
    def lines(self) -> dict[Subject, Rows]:
        return self._listing.read_lines(self.report.engine)

    @cached_property
    def changes(self) -> dict[Subject, Rows]:
        return self._listing.read_changes(self.report.engine)

    @cached_property
    def recovery(self) -> Recovery | None:
        return Recovery.of(self.report)

    @cached_property
    def has_rent(self) -> bool:
        return bool(self.report.read("uncertain_cost")[0]["rented"])

    def of(self, scope: str, name: str) -> "Statement":
        return self._made.setdefault((scope, name), Statement(self, scope, name))


@dataclass(frozen=True)
class Statement:
    month: Statements
    scope: str
    name: str

    @property
    def subject(self) -> Subject:
        return self.scope, self.name

    @cached_property
    def say(self) -> Vocabulary:
        """The words of the clusters on which it held something."""
        report = self.month.report
        if self.scope == "namespace":
            return report.words([self.name.partition("/")[0]])
        words = report.words(report.team_clusters.get(self.name, ()) if self.team else ())
        return replace(words, is_impersonal=self.is_pseudo_team)

    def rows(self, relation: str) -> Rows:
        return self.month.report.of(relation, self.subject)

    @property
    def unrounded_lines(self) -> Rows:
        return self.month.lines.get((self.scope, self.name), [])

    @property
    def team(self) -> str | None:
        return self.name if self.scope == "team" else None

    @property
    def is_pseudo_team(self) -> bool:
        """Nobody stands behind it who could control its cost."""
        return self.team in PSEUDO_TEAMS

    @cached_property
    def total(self) -> Decimal:
        if self.team:
            return self.month.report.team_totals.get(self.name, 0 * self.month.report.unit)
        if self.scope == "namespace" and self.name in self.month.report.namespace_totals:
            return self.month.report.namespace_totals[self.name]
        return cents(total_of(self.unrounded_lines), self.month.report.unit)

    @cached_property
    def lines(self) -> Rows:
        rows = bill.in_cents(bill.in_order(self.unrounded_lines), self.total, self.month.report.unit)
        words = self.month.report.words()
        return [row | {"title": item_title(row, self.say), "detail": line_detail(row, words)} for row in rows]

    @cached_property
    def page_lines(self) -> dict[str, Rows]:
        """Groups the lines by section, with the runs of a job as one line."""
        found = defaultdict(list)
        for line in bill.folded(self.lines):
            found[line["section"]].append(line | {"title": item_title(line, self.say)} if line["job"] else line)
        return dict(found)

    def section(self, *names: str) -> Rows:
        return [line for line in self.lines if line["section"] in names]

    @cached_property
    def summed(self) -> int:
        """How many lines are listed only as part of a sum."""
        return sum(line["summed"] for line in self.lines)

    @cached_property
    def has_corrections(self) -> bool:
        return any(map(is_correction, self.lines))

    @cached_property
    def corrections(self) -> Decimal:
        return total_of(list(filter(is_correction, self.lines)), "amount")

    def reasons_for(self, line: dict[str, Any]) -> Rows:
        """Only a correction has reasons."""
        rows = self.rows("subject_correction") if is_correction(line) else []
        return reasons_of(rows, line, self.say, self.month.report.unit) if rows else []

    @property
    def reasons(self) -> Rows:
        return [row for line in self.section("adjustments") for row in self.reasons_for(line)]

    @cached_property
    def spread(self) -> Decimal:
        return total_of(self.section("spread"), "amount")

    @cached_property
    def adjusted(self) -> Decimal:
        return total_of(self.section("adjustments"), "amount")

    @cached_property
    def controlled(self) -> Decimal:
        return self.total - self.spread - self.adjusted - self.unused_by_others

    @cached_property
    def unused_in_tokens(self) -> UnusedInTokens | None:
        rows = self.rows("subject_token_use")
        return UnusedInTokens.of(rows, cents(total_of(rows, "unused_cost"), self.month.report.unit)) if rows else None

    @cached_property
    def unused_by_model(self) -> dict[str, UnusedInTokens]:
        rows = [row | {"known": row["unused_cost"] or ZERO} for row in self.rows("subject_token_use")]
        rounded = with_cents(rows, "known", unit=self.month.report.unit)
        return {row["model"]: UnusedInTokens.of([row], row["amount"]) for row in rounded}

    @cached_property
    def unused_by_others(self) -> Decimal:
        """The part of unused_in_tokens that is in pods that others run."""
        return cents(total_of(self.rows("subject_token_use"), "others_unused_cost"), self.month.report.unit)

    @property
    def may_control_less(self) -> bool:
        """Whether others' models may hold much more unused capacity than is known."""
        rows = [row for row in self.rows("subject_token_use") if row["own_share"] < 1]
        unused = UnusedInTokens.of(rows, ZERO)
        return unused.amount is None or unused.is_lower_bound

    @property
    def is_department(self) -> bool:
        return self.team in self.month.report.departments

    @property
    def outlook(self) -> dict[str, Any] | None:
        """Its row of budget_status. A department's counts the teams below, so it is on that other statement."""
        return None if self.is_department or not self.team else self.month.budgets.get(self.team)

    @property
    def budgets(self) -> list[Budget]:
        return budgets_of(self.month.report, self.outlook, self.total)

    @property
    def cost_centre(self) -> str:
        return str(self.month.cost_centres.get(self.team, self.name))

    @property
    def days(self) -> dict[date, Decimal]:
        return {row["day"]: row["cost"] for row in self.rows("subject_day")}

    @property
    def dimensions(self) -> dict[str, Rows]:
        return self.month.dimensions.largest(self.subject, self.total) if self.team else {}

    @cached_property
    def changed_items(self) -> Rows:
        """The largest change comes first. Corrections are among them."""
        rows: Rows = [
            row | {"title": item_title(row, self.say), "change": row["cost"] - row["earlier_cost"]}
            for row in self.month.changes.get(self.subject, [])
        ]
        return sorted(rows, key=lambda row: (row["summed"] > 0, -abs(row["change"])))

    @cached_property
    def change(self) -> Change | None:
        if self.month.report.against is None:
            return None
        rows, unit = [row for row in self.changed_items if not is_correction(row)], self.month.report.unit
        corrections = self.corrections if len(rows) < len(self.changed_items) else ZERO
        earlier = cents(total_of(rows, "earlier_cost"), unit)
        parts = whole_cents([total_of(rows, part) for part in PARTS], self.total - corrections - earlier, unit)
        before = cents(total_of(self.rows("earlier_correction")), unit)
        return Change(earlier, dict(zip(PARTS, parts, strict=True)), rows, corrections, before)

    @property
    def moved_most(self) -> Rows:
        rows = [row for row in self.rows("largest_change") if cents(row["change"], self.month.report.unit)]
        return [row | {"title": item_title(row, self.say)} for row in rows]

    @property
    def use(self) -> dict[str, Any] | None:
        return next(iter(self.rows("subject_use")), None)

    @property
    def cash_idle(self) -> Decimal:
        return sum(cash_idle(self.month.report, self.rows("cash_idle")).values(), ZERO)

    @property
    def is_measured(self) -> bool:
        return is_mostly_measured(self.rows("subject_use"))

    @property
    def advice(self) -> Rows:
        return self.month.advice_for.get((self.scope, self.name), [])

    @property
    def anomalies(self) -> Rows:
        return [row for row in self.month.anomalies if (row["scope"], row["name"]) == ("team", self.team)]

    @property
    def tokens(self) -> Rows:
        return [row for row in self.month.tokens if row["team"] == self.team]

    @property
    def cost_per_1m_tokens(self) -> Decimal | None:
        if self.team:
            unit_cost: Decimal | None = self.month.unit_costs.get(self.team, {}).get("cost_per_1m_tokens")
            return unit_cost
        lines = [line for line in self.section("tokens") if line["resource"] != "requests"]
        return total_of(self.section("tokens")) / total_of(lines, "quantity") if lines else None

    @cached_property
    def uncertainties(self) -> dict[str, Decimal]:
        """What rests on an estimate or a gap, by its explanation."""
        use = self.use or {}
        is_trued_up = any(KINDS[line["kind"]].tags_follow == "calls" for line in self.lines)
        found = {
            "Charges that are estimates from a gateway or an engine" + ", before bills true them up" * is_trued_up: sum(
                (
                    line["amount"] if line["estimated_cost"] == line["cost"] else line["estimated_cost"]
                    for line in self.section("tokens")
                ),
                ZERO,
            ),
            "Held without readings: the charge is exact, its use unknown": use.get("unmeasured_cost", ZERO),
            "Estimated use of time-sliced GPUs, or price of work on unlike nodes": use.get("shared_gpu_cost", ZERO),
        }
        return {text: amount for text, amount in found.items() if cents(amount)}
