"""Gathers what the overview of a month shows."""

from collections import defaultdict
from decimal import Decimal
from statistics import fmean
from typing import Any

from markupsafe import Markup

from finops import schema
from finops.common.days import days_between, month_span
from finops.common.figures import cents, figure, printable, total_of
from finops.engine.database import Rows
from finops.render import charts
from finops.render.charts import Bar
from finops.schema.vocabulary import Vocabulary
from finops.views.posting import amount_of
from finops.views.report import Report
from finops.views.statements.department import Organisation
from finops.views.statements.dimensions import ESTATE
from finops.views.statements.outside import CASH_IDLE, SOURCES, Outside
from finops.views.statements.statement import ZERO, UnusedInTokens, is_mostly_measured, with_cents
from finops.views.wording import PSEUDO_TEAMS, team_title

_ORIGINS = {
    "depreciation": "Depreciation",
    "energy": "Energy",
    "opex": "Node opex",
    "site_opex": "Site opex",
    "capital": "Cost of capital",
    "rented": "Rented nodes",
    "external": "External APIs",
    "bills": "Outside bills",
}
_OCCASIONAL_ORIGINS = {"true_up": "Billed less estimated", "adjustment": "Adjustments", "correction": "Corrections"}
_MOST_BARS = 15
_MOST_NODES = 1000
_UNUSED = "Reserved but unused"


def overview(organisation: Organisation) -> dict[str, Any]:
    month, report = organisation.month, organisation.report
    total = report.total
    teams = sorted(
        (month.of("team", team) for team in report.team_totals), key=lambda one: (one.name in PSEUDO_TEAMS, -one.total)
    )
    idle = _idle(report)
    holders = sorted(
        (one for one in teams if one.use), key=lambda one: -total_of(one.rows("subject_use"), "unused_cost")
    )
    uses = [row for one in holders for row in one.rows("subject_use")]
    models = sorted(
        report.monthly("model_cost"), key=lambda row: (row["hosting"] != "self_hosted", -(row["serving_cost"] or 0))
    )
    unowned = month.of("team", "__unowned__")
    cures = {entry.code: entry for entry in schema.finding_codes()}
    token_uses = [row for one in teams for row in one.rows("subject_token_use")]
    in_tokens = sum((one.unused_in_tokens.amount or ZERO for one in teams if one.unused_in_tokens), ZERO)
    branches = organisation.branches
    return {
        "total": total,
        "has_capital": bool(amount_of(report.booked, part="capital")),
        "reserved": -cents(total_of(_rows_of(report, "__idle__"), "reservation_cost"), report.unit),
        "unused_in_tokens": UnusedInTokens.of(token_uses, in_tokens) if token_uses else None,
        "spend": Outside.of(report),
        "sources": SOURCES,
        "cash_kinds": CASH_IDLE,
        "branches": branches,
        "outside": total - sum((one.amount for one in branches if one.depth == 1), ZERO),
        "budgets": [one for one in organisation.budgets if one.is_yearly or one.team in report.departments],
        "dimensions": month.dimensions.largest(ESTATE, total),
        "teams": teams,
        "is_measured": is_mostly_measured(uses),
        "most_unused": holders[0] if is_mostly_measured(uses) and total_of(uses[:1], "unused_cost") >= 1 else None,
        "idle_total": total_of(idle, "amount"),
        "in_namespaces": sum((month.of("namespace", "/".join(one)).total for one in report.namespaces), ZERO),
        "unallocated": total_of([row for row in idle if row["kind"] == "unallocated"], "amount"),
        "unused": total_of([row for row in idle if row["kind"] != "unallocated"], "amount"),
        "idle": idle,
        "models": models,
        "unowned": unowned,
        "unowned_items": _by_item(unowned.lines, unowned.say),
        "namespaces": [
            (cluster, name, month.of("namespace", f"{cluster}/{name}")) for cluster, name in report.namespaces
        ],
        "findings": [
            # A closed month can have a finding that only an earlier release declared.
            row | {"meaning": code.meaning_in(report.words_about(row["subjects"])) if code else ""}
            for row in report.read("finding_summary")
            for code in [cures.get(row["code"])]
        ],
        "bridge_chart": _bridge(report),
        "team_chart": charts.bars(
            "Cost by team",
            [
                Bar(
                    team_title(one.name),
                    0,
                    float(one.total),
                    charts.LIGHT if one.name in PSEUDO_TEAMS else charts.DARK,
                    report.money(one.total),
                )
                for one in teams
                if one in teams[:_MOST_BARS] or one.name in PSEUDO_TEAMS
            ],
        ),
        "use_chart": _use(uses[:_MOST_BARS], report.words()),
        "class_chart": _idle_by_class(idle),
        "model_chart": _models([row for row in models if row["loaded_cost_per_1m_tokens"] is not None][:_MOST_BARS]),
        "heat_chart": _busy_gpus(report.read("gpu_heat"), report.month),
    }


def _rows_of(report: Report, team: str) -> Rows:
    return [row for row in report.read("team_summary") if row["team"] == team]


def _idle(report: Report) -> Rows:
    rows = sorted(report.read("idle_summary"), key=lambda row: -row["cost"])
    unallocated, unused = ([row for row in rows if row["kind"] == kind] for kind in ("unallocated", "reserved_unused"))
    # Where none of it is spread, it is also a line among the teams, and must show the same cents.
    is_line = any(row["total_cost"] == total_of(unallocated) for row in _rows_of(report, "__idle__"))
    total = report.team_totals["__idle__"] if is_line else None
    return with_cents(unallocated, total=total, unit=report.unit) + with_cents(unused, unit=report.unit)


def _by_item(lines: Rows, say: Vocabulary) -> Rows:
    amounts: dict[str, Decimal] = defaultdict(Decimal)
    for line in lines:
        namespace = printable(line["item"].partition("/")[0])
        titles = {"pods": f"{say('$Pods')} in {namespace}", "tokens": f"Calls to {line['title']}"}
        amounts[titles.get(line["section"]) or line["title"]] += line["amount"]
    return [
        {"title": title, "amount": amount} for title, amount in sorted(amounts.items(), key=lambda entry: -entry[1])
    ]


def _bridge(report: Report) -> Markup:
    """The bars have the amounts that the journal credits."""
    amounts = defaultdict(Decimal, {row["step"]: row["amount"] for row in report.read("bridge")})
    spans, level, money = [], ZERO, report.money
    for key, title in (_ORIGINS | _OCCASIONAL_ORIGINS).items():
        if key in ("capital", "rented", "bills", *_OCCASIONAL_ORIGINS) and not amounts[key]:
            continue
        spans.append(Bar(title, float(level), float(level := level + amounts[key]), charts.LIGHT, money(amounts[key])))
    spans.append(Bar("Total cost", 0, float(report.total), charts.DARK, money(report.total)))
    for team, title in PSEUDO_TEAMS.items():
        if team == "__recovery__" and team not in report.team_totals:
            continue
        amount = report.team_totals.get(team, ZERO)
        spans.append(Bar(title, float(level), float(level := level - amount), charts.WASTE, money(-amount)))
    spans.append(Bar("Charged to teams", 0, float(level), charts.DARK, money(level)))
    return charts.bars("From the cost of the hardware to what teams are charged", spans)


def _use(uses: Rows, say: Vocabulary) -> Markup | None:
    spans = []
    for use in uses:
        title, unused, held = team_title(use["subject"]), float(use["unused_cost"]), float(use["held_cost"])
        share = f" ({figure(100 * unused / held, 0)} %)" if held else ""
        spans += [
            Bar(title, 0.0, unused, _UNUSED),
            Bar(title, unused, held, "Used or unmeasured", figure(use["unused_cost"]) + share),
        ]
    legend = {_UNUSED: charts.WASTE, "Used or unmeasured": charts.DARK}
    return (
        charts.bars(say("What each team's $pods held, and the part that was reserved but unused"), spans, legend)
        if spans
        else None
    )


def _idle_by_class(idle: Rows) -> Markup | None:
    classes: dict[str, dict[str, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    for row in idle:
        classes[row["node_class"]][row["kind"]] += row["amount"]
    spans = []
    for name, kinds in sorted(classes.items(), key=lambda entry: -sum(entry[1].values())):
        unused, both = float(kinds["reserved_unused"]), sum(kinds.values(), ZERO)
        spans += [Bar(name, 0.0, unused, _UNUSED), Bar(name, unused, float(both), "Unallocated", figure(both))]
    legend = {_UNUSED: charts.WASTE, "Unallocated": charts.LIGHT}
    return charts.bars("Both kinds of idle by node class", spans, legend) if spans else None


def _models(models: Rows) -> Markup | None:
    spans = []
    for row in models:
        direct, loaded = float(row["cost_per_1m_tokens"]), float(row["loaded_cost_per_1m_tokens"])
        title = row["model"] + (" (API)" if row["hosting"] == "external" else "")
        spans += [
            Bar(title, 0.0, direct, "Direct"),
            Bar(title, direct, loaded, "Idle and shared", figure(row["loaded_cost_per_1m_tokens"], 3)),
        ]
    legend = {"Direct": charts.DARK, "Idle and shared": charts.LIGHT}
    return charts.bars("Loaded cost per million tokens", spans, legend, places=3) if spans else None


def _busy_gpus(rows: Rows, month: str) -> Markup | None:
    cells = [(f"{row['cluster']}/{row['node']}", row["day"], row["busy_share"]) for row in rows]
    shares: dict[str, list[float]] = defaultdict(list)
    for node, _, share in cells:
        shares[node] += [] if share is None else [share]
    if not shares:
        return None
    shown = set(sorted(shares, key=lambda node: fmean(shares[node] or [0]))[:_MOST_NODES])
    chart = charts.heat_map(
        "Per cent of each node's GPU capacity that was busy, by day",
        days_between(*month_span(month)),
        [cell for cell in cells if cell[0] in shown],
    )
    if len(shown) == len(shares):
        return chart
    note = Markup('<p class="note">The {:,} least busy of {:,} nodes. The table gpu_activity has all.</p>')
    return note.format(len(shown), len(shares)) + chart
