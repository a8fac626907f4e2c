"""Names what has changed for a closed month since it was last charged, which is the `cause` of its corrections.

Each close keeps a digest of the stored inputs, and copies of the settings and the price book. The copies are read with
today's code, so that a new release is not taken for a new price.
"""

from collections.abc import Callable, Collection
from datetime import date
from functools import cache, partial

from finops.closing.periods import RULES, Periods, kept_rules
from finops.common.days import month_of
from finops.common.errors import ConfigError
from finops.config.settings import Settings
from finops.config.workspace import Workspace
from finops.config.yaml_file import read_yaml
from finops.stages.inputs.actual_inputs import actual_rows
from finops.stages.inputs.adjustment_inputs import adjustment_inputs, adjustment_rows
from finops.stages.inputs.price_inputs import price_inputs
from finops.stages.inputs.usage_inputs import node_sizes
from finops.store.closed import Basis
from finops.store.input_versions import has_changed
from finops.store.inputs import Partition
from finops.store.migrations.format_4_stable_digests import read_bases

Digests = dict[str, str]
"""This has the `Stored.digest` of each input that a month was worked out from, by the input's name."""


def latest_bases(periods: Periods) -> dict[str, Basis]:
    """Returns what each closed month was last charged on."""
    return read_bases(periods.data.root, periods.closed[max(periods.closed)]) if periods.closed else {}


def inputs_differ(periods: Periods, basis: Basis, names: Collection[str]) -> bool:
    return set(names) != basis.inputs.keys() or any(
        has_changed(Partition.named(periods.data.root, name), version) for name, version in basis.inputs.items()
    )


def cause_of(periods: Periods, month: str, basis: Basis, *, has_late_data: bool, has_refunds: bool = False) -> str:
    """`has_refunds` says that a later month ended a run in a way that is waived. The close may have known that."""
    causes = ["late data"] if has_late_data else []
    then = cache(partial(_as_charged, periods, month, basis.as_of))
    for cause, differs in _COMPARISONS.items():
        try:
            if differs(then(), periods.workspace_for(month), periods.days.get(month, [])):
                causes.append(cause)
        except ConfigError:
            # The kept copy cannot price the month, and today's files can.
            causes.append(cause)
    # Most releases change no figure, so a release is named only if there is no other cause.
    return ", ".join(causes) or ("late data" if has_refunds else "new version of finops")


def _as_charged(periods: Periods, month: str, close: str) -> Workspace:
    restated = periods.closed[close].folder / periods.closed[month].restatement.name
    rules = read_yaml(restated, Settings, is_frozen=True) if restated.exists() else periods.as_closed(month).settings
    return periods.as_closed(close).with_settings(**kept_rules(rules))


def _prices_differ(then: Workspace, now: Workspace, days: list[date]) -> bool:
    old, new = then.price_book, now.price_book
    if (old.hardware, old.placements) == (new.hardware, new.placements):
        return False
    currencies = {*old.hardware.exchange_rates} & {*new.hardware.exchange_rates}
    return any(
        (price_inputs(old, day), node_sizes(old, day)) != (price_inputs(new, day), node_sizes(new, day))
        or any(old.known_rate(currency, day) != new.known_rate(currency, day) for currency in currencies)
        for day in days
    )


def _adjustments_differ(then: Workspace, now: Workspace, days: list[date]) -> bool:
    if any(adjustment_inputs(then, day) != adjustment_inputs(now, day) for day in days):
        return True
    # An actual amount decides how much of a true-up is needed.
    parts = {row["part"] for day in days for row in adjustment_rows(now, day)} - {"other"}
    actuals = [row for row in actual_rows(now, month_of(days[0])) if row["part"] in parts] if parts else []
    before = actual_rows(then, month_of(days[0])) if actuals else []
    return any(row not in before for row in actuals)


def _rules_differ(then: Workspace, now: Workspace, _: list[date]) -> bool:
    def rules(settings: Settings) -> object:
        listed = settings.teams.only_listed and sorted(settings.teams.directory)
        return settings.model_dump(include=set(RULES) - {"bills"}, exclude={"teams": {"directory"}}), listed

    # A bill that has been added is late data.
    bills = {bill.name: bill.rules for bill in now.settings.bills}
    return rules(then.settings) != rules(now.settings) or any(
        bills.get(bill.name) != bill.rules for bill in then.settings.bills
    )


def _methods_differ(then: Workspace, now: Workspace, _: list[date]) -> bool:
    def methods(settings: Settings) -> object:
        return settings.depreciation, settings.energy, [one.ignore_nodes for one in settings.clusters]

    return methods(then.settings) != methods(now.settings)


_COMPARISONS: dict[str, Callable[[Workspace, Workspace, list[date]], bool]] = {
    "price book": _prices_differ,
    "adjustments": _adjustments_differ,
    "restatement": _rules_differ,
    "settings": _methods_differ,
}
