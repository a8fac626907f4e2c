"""Draws the charts of the overview."""

from collections import Counter, defaultdict
from decimal import Decimal
from statistics import fmean

from markupsafe import Markup

from finops.common.days import days_between, month_span
from finops.common.figures import figure
from finops.engine.database import Rows
from finops.render import charts
from finops.render.charts import Bar
from finops.showback.links import team_page
from finops.views.report import Report
from finops.views.statements.estate import Estate, Idle
from finops.views.statements.rows import ZERO
from finops.views.wording import IDLE_KINDS, PSEUDO_TEAMS, STATES, name_title, team_title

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
_UNUSED = IDLE_KINDS["reserved_unused"]
_STATE_COLOURS = {
    "used": charts.DARK,
    "unused": charts.WASTE,
    "unmeasured": charts.hatched(charts.DARK),
    "down": "var(--series-3)",
    "stranded": "var(--series-2)",
    "free": charts.LIGHT,
    "unknown": charts.hatched(charts.LIGHT),
    "unobserved": charts.OTHERS,
}


def overview_charts(estate: Estate) -> dict[str, Markup | None]:
    report = estate.month.report
    return {
        "state_chart": state_chart(report.read("class_state")),
        "bridge_chart": _bridge(report),
        "team_chart": _teams(estate),
        "use_chart": _use(estate),
        "class_chart": _idle_by_class(estate.idle),
        "model_chart": _models([row for row in estate.models if row["loaded_cost_per_1m_tokens"] is not None]),
        "heat_chart": _busy_gpus(report.read("gpu_heat"), report.month),
    }


def state_chart(rows: Rows) -> Markup | None:
    """Draws the rows of class_state in per cent, for all GPUs together and for the largest classes."""
    hours: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        hours[row["node_class"]][row["state"]] += row["gpu_hours"]
    classes = sorted(hours.items(), key=lambda entry: (-entry[1].total(), entry[0]))[:_MOST_BARS]
    spans = []
    for label, states in [("All GPUs", sum(hours.values(), Counter())), *classes] if classes[1:] else classes:
        shown, level = [state for state in STATES if states[state] > 0], 0.0
        for state in shown:
            text = f"{figure(states.total(), 0)} GPU-hours" * (state == shown[-1])
            spans.append(
                Bar(label, level, level := level + float(100 * states[state] / states.total()), STATES[state], text)
            )
    legend = {
        STATES[state]: colour
        for state, colour in _STATE_COLOURS.items()
        if any(one.fill == STATES[state] for one in spans)
    }
    return charts.bars("Per cent of the GPU-hours in each state", spans, legend, places=1) if spans else None


def _teams(estate: Estate) -> Markup:
    spans, money = [], estate.month.report.money
    for place, one in enumerate(estate.teams):
        if place < _MOST_BARS or one.is_pseudo_team:
            colour = charts.LIGHT if one.is_pseudo_team else charts.DARK
            spans.append(Bar(team_title(one.name), 0, float(one.total), colour, money(one.total), team_page(one.name)))
    return charts.bars("Cost by team", spans)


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
        if team in ("__recovery__", "__waived__") and team not in report.team_totals:
            continue
        amount = report.team_totals.get(team, ZERO)
        spans.append(Bar(title, float(level), float(level := level - amount), charts.WASTE, money(-amount)))
    spans.append(Bar("Charged to teams", 0, float(level), charts.DARK, money(level)))
    return charts.bars("From the cost of the hardware to what teams are charged", spans)


def _use(estate: Estate) -> Markup | None:
    spans, report = [], estate.month.report
    for team, use in estate.holders[:_MOST_BARS]:
        title, unused = team_title(team.name), float(use.unused_cost)
        share = "" if use.unused_percent is None else f" ({figure(use.unused_percent, 0)} %)"
        spans += [
            Bar(title, 0.0, unused, _UNUSED),
            Bar(title, unused, float(use.held_cost), "Used or unmeasured", report.money(use.unused_cost) + share),
        ]
    legend = {_UNUSED: charts.WASTE, "Used or unmeasured": charts.DARK}
    description = report.say("What each team's $pods held, and the part that was reserved but unused")
    return charts.bars(description, spans, legend) if spans else None


def _idle_by_class(idle: list[Idle]) -> Markup | None:
    classes: dict[str, dict[str, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    for row in idle:
        classes[row.node_class][row.kind] += row.amount
    spans = []
    for name, kinds in sorted(classes.items(), key=lambda entry: -sum(entry[1].values())):
        unused, both = float(kinds["reserved_unused"]), sum(kinds.values(), ZERO)
        spans += [Bar(name, 0.0, unused, _UNUSED), Bar(name, unused, float(both), "Unallocated", figure(both))]
    legend = {_UNUSED: charts.WASTE, "Unallocated": charts.LIGHT}
    return charts.bars("Both kinds of idle by node class", spans, legend) if spans else None


def _models(models: Rows) -> Markup | None:
    spans = []
    for row in models[:_MOST_BARS]:
        direct, loaded = float(row["cost_per_1m_tokens"]), float(row["loaded_cost_per_1m_tokens"])
        title = name_title(row["model"]) + (" (API)" if row["hosting"] == "external" else "")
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
