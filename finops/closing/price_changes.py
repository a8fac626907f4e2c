"""Lists what a what-if changes in the price book and in the methods of pricing, in the words of the files."""

from datetime import date
from typing import Any

from finops.closing.rule_changes import SPREAD, Effect, RuleChange, differences
from finops.config.workspace import Workspace
from finops.schema.charges import COST_COLUMNS

METHODS = ("depreciation", "energy")
"""These settings reach a closed month without a restatement, as prices do."""

_ANY_AMOUNT = frozenset(COST_COLUMNS)
_OWN_EQUIPMENT = Effect(columns=_ANY_AMOUNT - SPREAD - {"external_token_cost"})


def price_changes(old: Workspace, new: Workspace) -> list[RuleChange]:
    was, now = _prices(old), _prices(new)
    effects = dict.fromkeys(now | was, _OWN_EQUIPMENT) | {"exchange_rates": Effect(columns=_ANY_AMOUNT)}
    return [one for key, effect in effects.items() for one in differences(key, was.get(key), now.get(key), effect)]


def _prices(workspace: Workspace) -> dict[str, Any]:
    settings = workspace.settings
    ignored = {f"[{one.name}]": {"ignore_nodes": one.ignore_nodes} for one in settings.clusters}
    hardware: dict[str, Any] = _as_typed(workspace.price_book.hardware.model_dump(by_alias=True))
    return hardware | settings.model_dump(include=set(METHODS)) | {"clusters": ignored}


def _as_typed(value: Any) -> Any:
    """Puts amounts into words and keys dated values by their day, so that a change is told with its figures."""
    if isinstance(value, list):
        if not (value and all(isinstance(one, dict) and one.keys() == {"from", "value"} for one in value)):
            return list(map(_as_typed, value))
        return {f"[from {one['from']}]" if one["from"] > date.min else "": _as_typed(one["value"]) for one in value}
    if not isinstance(value, dict):
        return value
    given = {key: _as_typed(inner) for key, inner in value.items() if inner is not None}
    if "value" in value and "currency" in value:
        given["amount"] = f"{given.pop('value'):.15g} {given.pop('currency', '')}".strip()
    return given["amount"] if list(given) == ["amount"] else given
