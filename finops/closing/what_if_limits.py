"""Refuses what a what-if cannot show on stored days, so that it never answers with a zero that means nothing."""

from collections.abc import Iterable
from typing import Any

from finops.closing.periods import RULES, Periods
from finops.closing.price_changes import METHODS
from finops.common.errors import ConfigError
from finops.config.edit import Edit
from finops.config.fields import KeyedError
from finops.config.rates import Rate, Reservation
from finops.config.settings import Settings
from finops.config.workspace import SETTINGS_FILE, Workspace
from finops.stages.inputs.bill_inputs import month_bill_inputs

_PRICED = (*RULES, *METHODS, "clusters")
_TAKE_OUT = f"Take it out, or change it in {SETTINGS_FILE}"
_NO_COST = f"changes no team's cost. {_TAKE_OUT}"
_FETCHED = f"says what is fetched, and a what-if reads only what is stored. {_TAKE_OUT} and run the days"
_REASONS = {
    **dict.fromkeys(("gateways", "meters"), _FETCHED),
    **dict.fromkeys(("start", "until"), "says which days are run. Take it out, and choose the days with --period"),
    **dict.fromkeys(("pricing", "data_dir"), "names other files. Take it out, and give the keys that differ"),
    "currency": "is that of the stored amounts. Take it out; `exchange_rates` can be changed",
    "spreadsheets": f"says how files are read. {_TAKE_OUT}",
    "dimensions": f"only divides each team's cost, and may need what was never stored. {_TAKE_OUT} and run the days",
}


def refuse_other_settings(edit: Edit, present: dict[str, Any], old: Settings) -> None:
    """A key may repeat its present value, so that the file can be a copy of finops.yaml."""
    for key in (key for key in edit.content if key in Settings.model_fields and key not in _PRICED):
        try:
            is_same = getattr(edit.settings(present, [key]), key) == getattr(old, key)
        except KeyedError:
            is_same = False
        if not is_same:
            raise edit.error((key,), _REASONS.get(key, _NO_COST))


def refuse_other_parts(old: Workspace, new: Workspace) -> None:
    """Refuses the parts of the remaining keys that move no cost. A fault is a KeyedError."""
    _refuse_other_sources(old.settings, new.settings)
    was = old.settings.teams.directory
    for team, entry in new.settings.teams.directory.items():
        for field in _differing(was.get(team, entry), entry, but=["parent"]):
            raise KeyedError(("teams", "directory", team, field), _NO_COST)
    before, book = old.price_book.hardware, new.price_book
    for name, site in book.hardware.sites.items():
        if site.grid_co2_g_per_kwh != before.sites.get(name, site).grid_co2_g_per_kwh:
            raise KeyedError(("sites", name, "grid_co2_g_per_kwh"), "changes no team's cost. Take it out")
    used = {one.node_class for one in book.placements} | {rule.node_class for rule in book.hardware.rented}
    for name, one in book.hardware.all_classes.items():
        if name not in used and one != before.all_classes.get(name):
            cure = "Change a class that has nodes, or see what a new one would cost with `finops plan tco`"
            raise KeyedError(("classes", name), f"no node has this class, so it changes no team's cost. {cure}")


def _refuse_other_sources(old: Settings, new: Settings) -> None:
    clusters, bills = {one.name: one for one in old.clusters}, {one.name: one for one in old.bills}
    if clusters.keys() != {one.name for one in new.clusters}:
        raise KeyedError("clusters", _FETCHED)
    for at, cluster in enumerate(new.clusters):
        for field in _differing(clusters[cluster.name], cluster, but=["ignore_nodes"]):
            raise KeyedError(("clusters", at, field), _FETCHED)
    for at, bill in enumerate(new.bills):
        if bill.name not in bills:
            raise KeyedError(("bills", at, "name"), _FETCHED)
        was = bills[bill.name]
        for field in _differing(was, bill, but=[*bill.rules, "since", "until"]):
            raise KeyedError(("bills", at, field), _FETCHED)
        if bill.since < was.since or bill.until > was.until:
            raise KeyedError(("bills", at, "from" if bill.since < was.since else "until"), _FETCHED)


def _differing(old: Any, new: Any, *, but: Iterable[str]) -> list[str]:
    fields = (field for field in type(new).model_fields.items() if field[0] not in but)
    return [field.alias or name for name, field in fields if getattr(old, name) != getattr(new, name)]


def refuse_unstored_tags(edit: Edit, before: Periods, after: Periods, month: str) -> None:
    """A bill's rows are stored with only the tags that the settings named at the time."""
    was, now = (month_bill_inputs(one.workspace_for(month), one.data, month)["bill_remark"] for one in (before, after))
    for row in (row for row in now if row["code"] == "bill_tag_not_stored" and row not in was):
        with edit.blamed():
            cure = f"Name that in {SETTINGS_FILE}, and run the month again."
            raise ConfigError(f"the bill {row['bill']} cannot be charged for {month}. {row['message']} {cure}")


def refuse_later_classes(edit: Edit, before: Periods, after: Periods, month: str) -> None:
    """A closed month's nodes keep their classes, so a rate for a class that they took later would match none."""
    days, book = after.days[month], after.workspace.price_book
    in_use = {one.node_class for one in book.placements if any(map(one.is_in_service, days))}
    in_use |= {rule.node_class for day in days for rule in book.rented_on(day)}
    kept = (row for row in after.classes_on(days[0]) if not row.keys() & {"node", "gpu_model"} and not row["is_newer"])
    later = in_use.intersection(row["node_class"] for row in kept)
    for key in ("rate_card", "reservations"):
        was: list[Rate | Reservation] = getattr(before.workspace_for(month).settings, key)
        for at, entry in enumerate(getattr(after.workspace_for(month).settings, key)):
            if entry.node_class in later and entry not in was and any(map(entry.applies_on, days)):
                problem = f"no node had the class {entry.node_class} when {month} was closed, and it keeps its classes"
                raise edit.error((key, at, "class"), f"{problem}. Restate it first, or choose another --period")
