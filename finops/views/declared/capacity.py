"""The views of the hours that were held, and of those that did no work."""

from datetime import date
from decimal import Decimal

from finops.views import wording
from finops.views.declared.columns import coded, main_cost, named
from finops.views.keys import CLASS, NAMESPACE, OF_LINES, OF_PLACES, OF_WORKLOADS, TEAM, WORKLOAD
from finops.views.view import STATEMENT, Row, View, column, minor, summed


def _meaning(row: "GpuTime", _: object) -> str:
    if not row.may_include:
        return wording.STATE_MEANINGS[row.state]
    return f"Not held, but this may include {row.may_include} cards. finops doctor says which source is missing."


class GpuTime(Row):
    """Every GPU-hour, at what it cost. Down, stranded and free together are the GPUs that nobody held."""

    view = View("gpu_time", "Where the GPU-hours went", "state_summary", "place", (), ["/idle"], is_for_admins=True)
    state: str = coded("state", wording.STATES)
    may_include: str | None = minor(
        "What it means", worded=_meaning, about="The states that no source could tell from this one."
    )
    gpu_hours: Decimal = summed("GPU-hours", "quantity")
    share: float = column("Share", "share", about="Its part of all GPU-hours.")
    cost: Decimal = main_cost()


class Idle(Row):
    """Capacity that did no work. What a team reserved and left unused is a part of its cost, not an addition."""

    view = View("idle", "Idle cost", "idle_summary", "cost desc", OF_PLACES, ["/idle"])
    team: str = column(
        "Held by", worded=lambda row, _: "Nobody" if row.kind == "unallocated" else wording.team_title(row.team)
    )
    kind: str = coded("kind", wording.IDLE_KINDS, is_minor=True)
    node_class: str = named(CLASS)
    gpu_hours: Decimal = summed("GPU-hours", "quantity", about="The card-hours that did no work.")
    cost: Decimal = main_cost()


class Use(Row):
    """$Pods are charged for what they held, used or not. Unmeasured hours had no readings: they may be either."""

    view = View("use", "Hours held", "resource_use", "cost desc", OF_LINES, ["/explain", "/idle", "/quality"])
    resource: str = coded("resource", wording.RESOURCES)
    unit: str = coded("unit", wording.UNITS, is_minor=True)
    hours: Decimal = column("Held", "quantity")
    used_hours: Decimal = minor("Used", "quantity")
    unused_hours: Decimal = minor("Unused", "quantity")
    unmeasured_hours: Decimal = minor("Unmeasured", "quantity")
    estimated_hours: Decimal = minor(
        "Use or price estimated",
        "quantity",
        is_occasional=True,
        about="The part of hours whose use or price is an estimate.",
    )
    cost: Decimal = main_cost()
    unused_cost: Decimal = summed("", is_late=True, about="The part of cost that pays for unused_hours.")


class Rate(Row):
    """What the hours of each class of node pay for. A class leads to its capex and opex lines."""

    view = View("rates", "Where the hourly rates come from", "class_rate", "cost desc", OF_LINES, ["/explain"])
    node_class: str = named(CLASS)
    resource: str = coded("resource", wording.RESOURCES)
    unit: str = column()
    last_day: date = column(kind="day", about="The last day with such hours.")
    hours: Decimal = minor("Hours", "quantity")
    rate: Decimal = column("Rate", "price", places=6, about="cost ÷ hours.")
    depreciation_cost: Decimal = summed("Depreciation")
    energy_cost: Decimal = summed("Energy")
    opex_cost: Decimal = summed("Opex")
    site_opex_cost: Decimal = summed("Site")
    capital_cost: Decimal = summed("Capital", is_occasional=True)
    rental_cost: Decimal = summed("Rent", is_occasional=True)
    rate_card_cost: Decimal = summed(
        "Rate card", "change", is_occasional=True, about="What the rate card charged above the actual cost."
    )
    cost: Decimal = main_cost()


class Waste(Row):
    """For whole months, at what that capacity cost. On owned hardware this frees capacity, not cash."""

    view = View("waste", "What could be freed", "advice", "cost desc", OF_WORKLOADS, ["/idle"], is_monthly=True)
    workload: str = named(WORKLOAD)
    namespace: str = named(NAMESPACE, is_minor=True)
    cluster: str = column()
    team: str = named(TEAM, is_minor=True)
    month: date = minor("Month", "month")
    kind: str = column()
    advice: str = minor("Advice")
    gpu_hours: Decimal = summed("GPU-hours", "quantity")
    unmeasured_cost: Decimal = summed(
        "Known only from logs", is_occasional=True, about="The part of cost that only a model's logs show to be unused."
    )
    cost: Decimal = main_cost("Worth")


class Freed(Row):
    """Waste that has stopped, and so gets no advice. A week is seven of the mean days on which it lasted."""

    view = View(
        "freed",
        "What has been freed",
        "freed_waste",
        "freed_gpu_hours_per_week desc",
        OF_WORKLOADS,
        ["/idle", STATEMENT],
        is_occasional=True,
        is_monthly=True,
    )
    workload: str = named(WORKLOAD)
    namespace: str = named(NAMESPACE, is_minor=True)
    cluster: str = column()
    team: str = named(TEAM, is_minor=True)
    kind: str = coded("kind", wording.WASTE_KINDS, is_minor=True)
    last_seen: date = minor("Last seen", "day")
    freed_gpu_hours_per_week: Decimal = column("GPU-hours a week", "quantity")
