"""What `finops explain` says of one workload, or of all the runs of a job."""

import difflib
from collections import Counter
from datetime import date
from decimal import Decimal
from typing import Any

from finops.common.days import month_before
from finops.common.errors import ConfigError, listing
from finops.common.figures import total_of
from finops.engine.database import Rows
from finops.views.explanation import matching, unrounded
from finops.views.report import Report
from finops.views.statements.listing import Listing
from finops.views.statements.statement import Statements
from finops.views.wording import OUTCOMES, name_title


class Workload:
    def __init__(self, report: Report, typed: str, month: str | None) -> None:
        places = _resolve(report, typed)
        clusters, item = [one["cluster"] for one in places], "{namespace}/{name}".format_map(places[0])
        name = item if clusters[1:] else f"{clusters[0]}/{item}"
        report.engine.provide_rows({"explained_workload": places})
        ran = {row["month"]: row for row in report.read("workload_month")}
        if month and report.require(month) not in ran:
            cure = f"Leave out --month, or choose from: {listing(list(ran), most=24)}."
            raise ConfigError(f"{name_title(name)} held nothing in {month}. {cure}")
        asked = [ran.pop(one) for one in ([month] if month else list(ran))]
        if asked[1:]:
            report.cover_days(date.min, date.max)
        stated = None if asked[1:] else _stated(report, asked[0], item)
        subject = {"scope": "workload", "subject": name, "stated_amount": stated}
        report.engine.provide_rows({"explained_subject": [subject]})
        report.engine.build("explained_holding")
        report.engine.provide_view("traced_hour", "from explained_holding")
        self.report, self.name, self.clusters, self.month = report, name, clusters, month
        self.other_months = unrounded(list(ran.values()), "teams", "items")
        [self.sums], self.credits = report.read("workload_total"), report.read("explained_credit")
        self.runs = sorted(report.read("explained_run"), key=lambda row: (row["started_at"], row["run"]))
        self.rates = sorted(report.read("workload_rate"), key=lambda row: -row["cost"])

    def by(self, part: str) -> Rows:
        rows = [row for row in self.report.read("workload_part") if row.pop("part") == part]
        return [{key: value for key, value in row.items() if value is not None} for row in rows]

    @property
    def ending(self) -> str:
        """Says how its runs ended. It is empty for a workload that is no run."""
        counts = Counter(OUTCOMES[row["outcome"]].lower() for row in self.runs)
        if counts.total() < 2:
            return "".join(f"Outcome: {outcome}." for outcome in counts)
        each = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.most_common())
        return f"Outcome of its {counts.total():,} runs: {each}."

    @property
    def notes(self) -> list[str]:
        notes, report = [], self.report
        if self.clusters[1:]:
            notes.append(f"This is on {listing(self.clusters)}. Put a cluster before the name to see its part.")
        if others := self.other_months:
            months = listing([row["month"] for row in others], most=24)
            notes.append(f"It also cost {report.money(total_of(others))} in {months}. Leave out --month to see it all.")
        if self.sums["is_estimated"]:
            notes.append("Its use of time-sliced GPUs is estimated, or its division over nodes of different prices.")
        if corrected := self.sums["corrected_months"]:
            place, months = report.words(self.clusters)("$namespace"), listing(corrected)
            notes.append(f"Its {place} was corrected for {months}. Corrections have no workload, and are not in this.")
        return [*notes, "What is spread onto its team, and the tokens that it calls, are not in this."]

    def document(self) -> dict[str, Any]:
        [sums] = unrounded([self.sums], "use_amounts", "is_estimated", "has_rate", "corrected_months")
        tables = {"rates": self.rates, "credits": self.credits, "runs": self.runs}
        tables |= {part: self.by(part) for part in ("months", "nodes", "days")}
        about = {"month": self.month, "other_months": self.other_months, "notes": self.notes}
        return {"scope": "workload", "name": self.name} | sums | {key: unrounded(tables[key]) for key in tables} | about


def _stated(report: Report, held: dict[str, Any], item: str) -> Decimal | None:
    """Covers the month of a row of workload_month. Returns what its statements show, if they have lines of just it."""
    earlier, items = month_before(held["month"]), {item, *held["items"]}
    report.cover_month(held["month"], earlier if earlier in report.periods else None)
    month = Statements(report, Listing(only=("team", *held["teams"])))
    lines = [line for team in held["teams"] for line in month.of("team", team).rows("bill_line")]
    lines = [line for line in lines if line["section"] == "pods" and line["item"] in items]
    return total_of(lines, "amount") if total_of(lines) == held["cost"] else None


def _resolve(report: Report, typed: str) -> Rows:
    """A statement has one line for a name on all clusters, so only different namespaces make a name ambiguous."""
    known = {tuple(row.values()): row for row in report.read("workload_name")}
    paths = {one: ["/".join(one[start:]) for start in range(3)] for one in known}
    matches = matching(typed, paths) or matching(typed, {one: list(map(name_title, paths[one])) for one in known})
    if len({one[1:] for one in matches}) > 1:
        raise ConfigError(
            f"'{typed}' could be {listing([name_title(paths[one][0]) for one in matches])}. Give one of these."
        )
    if matches:
        return [known[one] for one in matches]
    # A job's name often ends in a number or a hash, so names that hold the text come first.
    short = typed.strip().rpartition("/")[2].lower()
    by_name = {one[2].lower(): one for one in known}
    near = [one for one in known if short and short in one[2].lower()]
    near = near or [by_name[one] for one in difflib.get_close_matches(short, by_name, n=5)]
    guess = f"Did you mean {listing([name_title(paths[one][0]) for one in near], most=5)}?"
    cure = guess if near else "`finops report --by workload` lists them."
    raise ConfigError(f"No workload '{typed}' has a known cost. {cure}")
