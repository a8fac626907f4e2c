"""The views of what teams are charged."""

from datetime import date
from decimal import Decimal

from finops import schema
from finops.schema.charges import COST_COLUMNS, SECTIONS
from finops.schema.vocabulary import Vocabulary
from finops.views import wording
from finops.views.corrections import reason_text
from finops.views.declared.columns import coded, main_cost, named
from finops.views.keys import CLUSTER, NAMESPACE, OF_LINES, OF_PLACES, OF_TEAMS, TEAM
from finops.views.view import Column, Row, View, column, minor, summed

_ORDER = [one.name for one in schema.tables()["team_cost"].columns]


def _parts(*, are_shown: bool) -> list[Column]:
    """Returns the kinds of cost that charges.yaml declares, and their total."""
    return [
        *(
            minor(
                one.title * are_shown,
                "money",
                name=name,
                field=name,
                part_of="total_cost",
                is_occasional=one.occasional,
                is_late=_ORDER.index(name) > _ORDER.index("currency"),
            )
            for name, one in COST_COLUMNS.items()
        ),
        summed("Total", is_minor=False, name="total_cost", field="total_cost"),
    ]


class Team(Row):
    """Each team's bill by kind of cost."""

    view = View("teams", "Teams", "team_summary", "total_cost desc", OF_TEAMS, columns=_parts(are_shown=True))
    team: str = named(TEAM)
    cost_centre: str = column()


class Namespace(Row):
    """Each team's part of each $namespace."""

    view = View(
        "namespaces", "$Namespaces", "namespace_summary", "total_cost desc", OF_PLACES, columns=_parts(are_shown=False)
    )
    cluster: str = named(CLUSTER)
    namespace: str = named(NAMESPACE)
    team: str = named(TEAM)


def _rule(row: Row, say: Vocabulary) -> str:
    line = vars(row)
    return ("" if line["unit"] else wording.line_detail(line, say)) or wording.rule_text(line["rules"], say)


class Line(Row):
    """A line with a quantity is that × the period's mean rate. The rule is what gave it its team, or divided it."""

    view = View("lines", "What it is made of", "line_of_team", "abs(cost) desc", OF_LINES, ["/explain"])
    item: str = column(
        "Item",
        worded=lambda row, say: wording.item_title(dict(vars(row)), say),
        about="What is charged for, such as a class, a model or a pool.",
    )
    team: str = named(TEAM, is_minor=True)
    kind: str = column(about="The kind of charge.")
    section: str = coded("section", SECTIONS, is_minor=True, about="The part of the statement that has the line.")
    resource: str | None = coded("resource", wording.RESOURCES)
    quantity: Decimal | None = minor("Quantity", "quantity", places=3)
    unit: str | None = coded("unit", wording.UNITS, is_minor=True)
    rate: Decimal | None = minor("Rate", "price", places=6, about="cost ÷ quantity.")
    rules: str | None = minor("Rule", worded=_rule, about="What gave the line its team, or divided it.")
    cost: Decimal = main_cost()


class Correction(Row):
    """Differences in closed months that this period books. They are a part of the cost above."""

    view = View(
        "corrections",
        "What the corrections are for",
        "correction_of_team",
        "abs(cost) desc",
        OF_LINES,
        ["/explain"],
        is_occasional=True,
    )
    item: str = column(
        "For",
        worded=lambda row, say: reason_text(dict(vars(row)), say),
        about="What is corrected, such as a class, a model or a pool.",
    )
    team: str = named(TEAM, is_minor=True)
    corrected_month: date = column(kind="month", about="The first day of the closed month.")
    kind: str | None = column()
    booked_to: str | None = column(name="namespace", about="The $namespace that it is booked to, if any.")
    quantity: Decimal | None = column(kind="quantity")
    unit: str | None = column()
    requests: int | None = column(kind="count")
    cost: Decimal = main_cost(about="The difference. A credit is negative.")


class Bill(Row):
    """What each vendor billed, and what of it is charged."""

    view = View("bills", "Bills", "bill_summary", "cost desc", OF_TEAMS, is_occasional=True, is_for_admins=True)
    bill: str = column("Bill")
    provider: str | None = column()
    service: str | None = column("Service")
    sub_account: str | None = column("Account")
    category: str | None = column("Category")
    treatment: str = column("Is")
    team: str | None = named(TEAM)
    is_api: bool = column(kind="flag", about="Whether the rows come from a vendor's cost API.")
    billed_cost: Decimal = column("Billed", "money")
    effective_cost: Decimal = column(kind="money")
    cost: Decimal = main_cost("Charged")


class Recovery(Row):
    """What each class with a rate cost, what was charged for it, and the GPU rate that would have broken even."""

    view = View(
        "recovery",
        "Rates against cost",
        "class_recovery",
        "cost desc",
        is_monthly=True,
        is_occasional=True,
        is_for_admins=True,
        columns=[Column("Class", name="class", field="class")],
    )
    first_month: date = column(kind="month", about="The first of its months with a rate.")
    last_month: date = column(kind="month", about="The last of its months with a rate.")
    cost: Decimal = main_cost()
    charged: Decimal = summed("Charged")
    difference: Decimal = column(kind="change")
    idle_spread: Decimal = summed("Idle spread")
    balance: Decimal = summed(
        "Over or under", "change", in_cents="charged + idle_spread - cost", about="charged + idle_spread − cost."
    )
    gpu_hours: Decimal = column(kind="quantity")
    break_even_gpu_rate: Decimal | None = minor("Break-even GPU rate", "price", places=4)
