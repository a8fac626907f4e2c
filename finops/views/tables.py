"""The portal's tables, but for that of `cost`, whose columns the viewer chooses."""

from collections.abc import Mapping
from functools import cache

from finops import schema
from finops.schema.charges import SECTIONS
from finops.schema.vocabulary import Vocabulary
from finops.views import wording
from finops.views.corrections import reason_text
from finops.views.names import value_title
from finops.views.reader import CLUSTER, DEPARTMENT, MODEL, NAMESPACE, TEAM, WORKLOAD, Key
from finops.views.table import Column, Kind, Row, Table

OF_TEAMS = (TEAM, DEPARTMENT)
OF_PLACES = (*OF_TEAMS, CLUSTER, NAMESPACE)
OF_WORKLOADS = (*OF_PLACES, WORKLOAD)
_IDLE_KINDS = {"unallocated": "Unallocated", "reserved_unused": "Reserved but unused"}
_HOSTING = {"self_hosted": "self-hosted"}


def _key(key: Key) -> Column:
    return Column(key.name, key.name.capitalize(), worded=lambda row, say: value_title(key, row[key.name], say))


def _code(name: str, title: str, words: Mapping[str, str], *, is_minor: bool = False) -> Column:
    return Column(
        name,
        title,
        is_minor=is_minor,
        worded=lambda row, say: say(words[row[name]]) if row[name] in words else row[name] or "",
    )


def _sum(name: str, title: str, kind: Kind = "money", *, is_occasional: bool = False) -> Column:
    return Column(name, title, kind, is_summed=True, is_occasional=is_occasional, is_minor=name != "cost")


def _minor(name: str, title: str, kind: Kind = "text") -> Column:
    return Column(name, title, kind, is_minor=True)


def _rule(row: Row, say: Vocabulary) -> str:
    return (row["rules"] or "") if row["unit"] else wording.line_detail(row, say) or row["rules"] or ""


def _holder(row: Row, say: Vocabulary) -> str:
    return "Nobody" if row["kind"] == "unallocated" else wording.team_title(row["team"])


@cache
def _cures() -> dict[str, schema.FindingCode]:
    return {one.code: one for one in schema.finding_codes()}


def _cure(row: Row, say: Vocabulary) -> str:
    return _cures()[row["code"]].cure_in(say) if row["code"] in _cures() else ""


_COST = _sum("cost", "Cost")
_RESOURCE = _code("resource", "Resource", wording.RESOURCES)
_UNIT = _code("unit", "Unit", wording.UNITS, is_minor=True)
_CLASS = Column("class", "Class", alias="node_class")
_TEAM_BESIDE = Column("team", "Team", is_minor=True, worded=lambda row, _: wording.team_title(row["team"]))
_MONTH = Column("month", "Month", "month")
_TOKENS = [
    _sum("requests", "Requests", "count"),
    _sum("input_tokens", "Input tokens", "count"),
    _sum("cached_tokens", "Of them cached", "count"),
    _sum("output_tokens", "Output tokens", "count"),
    _sum("unpriced_tokens", "Tokens without a price", "count", is_occasional=True),
    Column("cost_per_1m_tokens", "Per 1M tokens", "price"),
    _COST,
]
_BUDGETED = Column(
    "team", "Team", worded=lambda row, _: wording.team_title(row["team"]) + " and below" * row["is_department"]
)

_TABLES = [
    Table(
        "lines",
        "What it is made of",
        "A line with a quantity is that × the period's mean rate. The rule is what gave it its team, or divided it.",
        "select *, subject as team from statement_line where scope = 'team'",
        [
            Column("item", "Item", worded=wording.item_title),
            _TEAM_BESIDE,
            Column("kind", ""),
            _code("section", "Section", SECTIONS, is_minor=True),
            _RESOURCE,
            _minor("quantity", "Quantity", "quantity"),
            _UNIT,
            _minor("rate", "Rate", "price"),
            Column("rules", "Rule", is_minor=True, worded=_rule),
            _COST,
        ],
        "abs(cost) desc",
        OF_WORKLOADS,
    ),
    Table(
        "corrections",
        "What the corrections are for",
        "Differences in closed months that this period books. They are among the lines above.",
        "select *, subject as team from subject_correction where scope = 'team'",
        [
            Column("item", "For", worded=reason_text),
            _TEAM_BESIDE,
            Column("corrected_month", "", "month"),
            Column("kind", ""),
            Column("namespace", "", alias="booked_to"),
            Column("quantity", "", "quantity"),
            Column("unit", ""),
            Column("requests", "", "count"),
            _COST,
        ],
        "abs(cost) desc",
        OF_PLACES,
        is_occasional=True,
    ),
    Table(
        "use",
        "Hours held",
        "$Pods are charged for what they held, used or not. Unmeasured hours had no readings: they may be either.",
        "from resource_use",
        [
            _RESOURCE,
            _UNIT,
            Column("hours", "Held", "quantity"),
            _minor("used_hours", "Used", "quantity"),
            _minor("unused_hours", "Unused", "quantity"),
            _minor("unmeasured_hours", "Unmeasured", "quantity"),
            Column("estimated_hours", "Use or price estimated", "quantity", is_occasional=True, is_minor=True),
            _COST,
        ],
        "cost desc",
        OF_WORKLOADS,
    ),
    Table(
        "rates",
        "Where the hourly rates come from",
        "What the hours of each class of node pay for. A class leads to its capex and opex lines.",
        "from class_rate",
        [
            _CLASS,
            _RESOURCE,
            Column("unit", ""),
            Column("last_day", "", "day"),
            _minor("hours", "Hours", "quantity"),
            Column("rate", "Rate", "price"),
            _sum("depreciation_cost", "Depreciation"),
            _sum("energy_cost", "Energy"),
            _sum("opex_cost", "Opex"),
            _sum("site_opex_cost", "Site"),
            _sum("capital_cost", "Capital", is_occasional=True),
            _sum("rental_cost", "Rent", is_occasional=True),
            _sum("rate_card_cost", "Rate card", "change", is_occasional=True),
            _COST,
        ],
        "cost desc",
        OF_WORKLOADS,
    ),
    Table(
        "idle",
        "Idle cost",
        "Capacity that did no work. What a team reserved and left unused is a part of its cost, not an addition.",
        "from team_idle",
        [
            Column("team", "Held by", worded=_holder),
            _code("kind", "Kind", _IDLE_KINDS, is_minor=True),
            _CLASS,
            _sum("gpu_hours", "GPU-hours", "quantity"),
            _COST,
        ],
        "cost desc",
        OF_PLACES,
    ),
    Table(
        "waste",
        "What could be freed",
        "For whole months, at what that capacity cost. On owned hardware this frees capacity, not cash.",
        "from advice",
        [
            _key(WORKLOAD),
            _minor("namespace", "Namespace"),
            Column("cluster", ""),
            _TEAM_BESIDE,
            _minor("month", "Month", "month"),
            Column("kind", ""),
            _minor("advice", "Advice"),
            _sum("gpu_hours", "GPU-hours", "quantity"),
            _sum("unmeasured_cost", "Known only from logs", is_occasional=True),
            _sum("cost", "Worth"),
        ],
        "cost desc",
        OF_PLACES,
        is_monthly=True,
    ),
    Table(
        "models",
        "By model",
        f"What callers pay. {wording.TOKEN_MIX}",
        "from model_use",
        [_key(MODEL), _code("hosting", "Hosting", _HOSTING, is_minor=True), *_TOKENS],
        "cost desc nulls last",
        OF_TEAMS,
    ),
    Table(
        "tokens",
        "By team and model",
        "An external model's cost is the gateway's estimate. What the vendor's bill adds is a line of its own.",
        "from token_summary",
        [_key(TEAM), _key(MODEL), *_TOKENS],
        "cost desc nulls last",
        OF_TEAMS,
    ),
    Table(
        "serving",
        "What each model costs to serve",
        "For whole months. Loaded includes the model's part of idle and shared cost: compare that with an API.",
        "from model_cost",
        [
            _key(MODEL),
            _minor("month", "Month", "month"),
            Column("cost_per_1m_tokens", "Per 1M tokens", "price"),
            _minor("loaded_cost_per_1m_tokens", "Loaded", "price"),
            _minor("unused_cost", "Unused", "money"),
            _minor("unmeasured_cost", "Unmeasured", "money"),
            Column("serving_cost", "Serving cost", "money", is_summed=True),
        ],
        "month desc, serving_cost desc nulls last",
        (),
        is_for_admins=True,
    ),
    Table(
        "budgets",
        "Monthly budgets",
        "For whole months. A department counts the teams below it, so the rows overlap.",
        "from budget_status where budget is not null",
        [
            _BUDGETED,
            Column("is_department", "", "flag"),
            _minor("month", "Month", "month"),
            _minor("budget", "Budget", "money"),
            Column("cost", "So far", "money"),
            _minor("budget_used", "Used", "share"),
            _minor("forecast", "Forecast", "money"),
            _code("month_status", "Status", wording.BUDGET_STATUSES),
        ],
        "month desc, budget_used desc nulls last",
        OF_TEAMS,
    ),
    Table(
        "year_budgets",
        "Yearly budgets",
        "As of the period's last month. If days of the fiscal year were not run, cost and forecast may be too low.",
        "from budget_status where year_budget is not null qualify month = max(month) over (partition by team)",
        [
            _BUDGETED,
            Column("is_department", "", "flag"),
            Column("month", "", "month"),
            _minor("year_start", "From", "day"),
            _minor("year_days_run", "Days run", "count"),
            _minor("year_budget", "Budget", "money"),
            Column("year_cost", "So far", "money"),
            _minor("year_budget_used", "Used", "share"),
            _minor("year_forecast", "Forecast", "money"),
            _code("year_status", "Status", wording.BUDGET_STATUSES),
        ],
        "year_budget_used desc nulls last",
        OF_TEAMS,
    ),
    Table(
        "anomalies",
        "Unusual days",
        "Days that cost far more than recent days of the same kind.",
        "from anomalies",
        [
            Column("name", "Of", worded=lambda row, _: wording.team_title(row["name"])),
            Column("scope", ""),
            Column("day", "Day", "day"),
            _minor("causes", "What rose most"),
            _minor("expected_cost", "Usual", "money"),
            Column("cost", "Cost", "money"),
        ],
        "day desc",
        OF_TEAMS,
    ),
    Table(
        "coverage",
        "What the sources saw",
        "Use that a source did not see is charged to no team. Hours that only the GPU exporter missed are unmeasured.",
        "from coverage_summary",
        [
            Column("source", "Source"),
            _minor("days", "Days", "count"),
            Column("days_with_gaps", "Days with gaps", "count"),
            Column("share_seen", "Hours seen", "share"),
        ],
        "share_seen",
        (),
    ),
    Table(
        "periods",
        "Months",
        "The figures of an open month can still change. A closed month's never do.",
        "from periods",
        [
            _MONTH,
            Column("status", "Status"),
            Column("days_run", "Days run", "count"),
            Column("days_expected", "Of", "count"),
        ],
        "month desc",
        (),
    ),
    Table(
        "findings",
        "Findings",
        "Every gap and repair, with the money that it touches. Amounts overlap, so they have no total.",
        "select findings.* from findings cross join report_period where day <= last_day",
        [
            Column("code", "Code"),
            Column("severity", "Severity"),
            _minor("day", "Day", "day"),
            _minor("subject", "About"),
            Column(
                "message",
                "What happened, and the cure",
                is_minor=True,
                worded=lambda row, say: f"{row['message']} {_cure(row, say)}",
            ),
            Column("amount", "Amount", "money"),
        ],
        "list_position(['error', 'warning', 'info'], severity), day desc",
        (),
        is_for_admins=True,
    ),
]
TABLES = {table.name: table for table in _TABLES}
