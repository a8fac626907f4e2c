"""What `finops explain` says of a team, a department, a namespace or a model."""

import sys
from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Any, TypeVar

from finops.common.errors import ConfigError, listing
from finops.common.figures import total_of
from finops.config.fields import nearest
from finops.config.rules import team_key
from finops.engine.database import Rows
from finops.schema.charges import COST_COLUMNS
from finops.views.corrections import reason_text
from finops.views.report import Report
from finops.views.statements.change import PARTS
from finops.views.statements.listing import Listing
from finops.views.statements.recovery import RECOVERY
from finops.views.statements.statement import Statements
from finops.views.wording import is_correction, name_title, team_title

_Named = TypeVar("_Named")
_MOST_LINES = 5_000
_MOST_CHANGES = 15
_OF_CORRECTIONS = ("text", "days", "kind", "item", "quantity", "unit", "requests", "cost")


def matching(typed: str, spellings: Mapping[_Named, Collection[str]]) -> list[_Named]:
    """Returns what is spelled just so, or else what is in any case."""
    name, key = typed.strip(), team_key(typed.strip())
    exact = [one for one, names in spellings.items() if name in names]
    return exact or [one for one, names in spellings.items() if key in map(team_key, names)]


def unrounded(rows: Rows, *hidden: str) -> Rows:
    """Drops the columns that only serve the text."""
    return [{key: row[key] for key in row if not key.endswith("amount") and key not in hidden} for row in rows]


class Explanation:
    """Each of its tables is empty for a subject that it does not apply to."""

    def __init__(self, report: Report, scope: str, typed: str, *, is_whole: bool) -> None:
        """The report must cover the month, and the one that it is set against. `is_whole` sums no smaller lines."""
        subject, read = (scope, _resolve(report, scope, typed)), report.read
        report.engine.provide_rows({"explained_subject": [{"scope": scope, "subject": subject[1]}]})
        report.engine.build("subject_hour")
        report.engine.provide_view("traced_hour", "from subject_hour")
        most, changes = (sys.maxsize, sys.maxsize) if is_whole else (_MOST_LINES, _MOST_CHANGES)
        self.report = report
        self.statement = Statements(report, Listing(most, most, changes, most, only=subject)).of(*subject)
        self.teams = sorted(read("explained_team"), key=lambda row: -row["cost"])
        self.kinds = read("explained_kind") if self.teams else []
        self.callers = sorted(read("model_caller"), key=lambda row: -row["cost"])
        self.bills = sorted(read("explained_bill"), key=lambda row: -abs(row["effective_cost"]))
        self.models, self.true_ups = read("explained_model"), read("model_true_up")
        self.reservations = read("explained_reservation")
        self.margins = read("explained_margin") if self.statement.team == RECOVERY else []
        self.changes = read("explained_change") if report.against else []
        changes_of_prices = read("price_change") if report.against and scope == "model" else []
        self.price_changes = [row for row in changes_of_prices if row["model"] == subject[1]]

    def document(self) -> dict[str, Any]:
        statement, report = self.statement, self.report
        lines = unrounded(statement.rows("listed_line"), "summed", "job")
        document = {"scope": statement.scope, "name": statement.name, "month": report.month, "total": total_of(lines)}
        models = unrounded(self.models, "is_measured", "million_tokens")
        document |= {"lines": lines, "models": models, "rates": report.read("explained_rate")}
        if statement.change:
            document["against"] = {
                "month": report.against,
                **_sums(statement.changed_items, *PARTS),
                "items": unrounded(statement.changed_items, "summed", "job"),
                "without_corrections": _sums(statement.compared_items, *PARTS),
                "corrections": total_of(list(filter(is_correction, lines))),
                "earlier_corrections": total_of(statement.rows("earlier_correction")),
                **({"price_per_1m": self.price_changes[0]} if self.price_changes else {}),
                **({"callers": _sums(self.callers, "volume", "price", "cost")} if self.callers else {}),
            }
        if statement.team:
            document["reservations"] = unrounded(self.reservations)
        if statement.figures.has_corrections:
            reasons = [row | {"text": reason_text(row, statement.say)} for row in statement.rows("correction_reason")]
            document["corrections"] = [{key: row[key] for key in _OF_CORRECTIONS} for row in reasons]
        if statement.team == RECOVERY:
            document |= {"rates_against_cost": unrounded(self.margins), "recovery": report.read("class_recovery")}
        of_change = [] if report.against else ["earlier_cost", "change", "volume", "price"]
        if self.teams:
            compared = ["earlier_compared_cost", "correction_cost", "earlier_correction_cost"] * bool(of_change)
            parts = dict.fromkeys(COST_COLUMNS, 0) | {row["cost_column"]: row["cost"] for row in self.kinds}
            teams = unrounded(self.teams, *of_change, *compared)
            document["department"] = {"total": total_of(self.teams), **parts, "teams": teams}
        occasional = {"bills": self.bills, "true_up": self.true_ups, "callers": self.callers}
        return document | {name: unrounded(rows, *of_change) for name, rows in occasional.items() if rows}


def _sums(items: Rows, *parts: str) -> dict[str, Decimal]:
    return {column: total_of(items, column) for column in ("earlier_cost", "change", *parts)}


def _resolve(report: Report, scope: str, typed: str) -> str:
    title = team_title if scope == "team" else name_title
    known = {row["name"]: [row["name"]] for row in report.read("subject_name") if row["scope"] == scope}
    for name, spellings in known.items():
        spellings += [name.partition("/")[2]] * (scope == "namespace")
        spellings += list(map(title, spellings))
    matches = [typed] if typed in known else matching(typed, known)
    if len(matches) > 1:
        raise ConfigError(f"'{typed}' could be {listing(list(map(title, matches)))}. Give one of these.")
    if not matches:
        what = report.say.word(scope)
        raise ConfigError(
            f"No {what} '{typed}' has a known cost in {report.month}. {nearest(typed, map(title, known))}"
        )
    return str(matches[0])
