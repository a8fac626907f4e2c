"""The words for the ledger's codes."""

from typing import Any

from finops.figures import printable

PSEUDO_TEAMS = {"__idle__": "Idle, not spread", "__unowned__": "No known team", "__unobserved__": "Unobserved"}
SECTIONS = {
    "pods": "Capacity held",
    "tokens": "Tokens",
    "credits": "Passed on to others",
    "spread": "Spread onto you",
    "adjustments": "Adjustments and corrections",
}
PARTS = {
    "depreciation": "Depreciation",
    "energy": "Energy",
    "opex": "Opex",
    "external": "External APIs",
    "other": "Other costs",
}
RESOURCES = {
    "gpu": "GPU",
    "cpu": "CPU",
    "ram": "RAM",
    "storage": "storage",
    "input_tokens": "input",
    "cached_tokens": "cached input",
    "output_tokens": "output",
    "tokens": "external",
    "requests": "external",
}
UNITS = {
    "GPU-Hours": "GPU-h",
    "Core-Hours": "core-h",
    "GiB-Hours": "GiB-h",
    "1000000 Tokens": "M tokens",
    "Requests": "requests",
}
WASTE_KINDS = {
    "idle_gpus": "Idle GPUs",
    "model_without_traffic": "No traffic",
    "model_off_hours": "Off-hours",
    "mig_slice": "Fits a MIG slice",
    "fewer_cards": "Fits fewer cards",
    "cpu_request": "CPU request",
    "ram_request": "RAM request",
}
BUDGET_STATUSES = {
    "over": "▲ over budget",
    "at_risk": "▲ heading over",
    "within": "within budget",
    "no_budget": "no budget",
}
_MOVES = {
    "Idle": "Unallocated capacity of {}",
    "Unobserved": "Unobserved capacity of {}",
    "ServingOffset": "Serving {}, paid by its callers",
    "SharedCredit": "Pods in the shared pool {}",
    "SharedCharge": "Shared pool {}",
    "IdleCharge": "Idle capacity",
    "IdleCredit": "Idle capacity, spread onto teams",
    "Correction": "Correction to {}",
}
_SPLITS = {
    "proportional": "in proportion to each team's pods and tokens",
    "even": "in equal parts",
    "fixed": "by fixed shares",
    "spend": "in proportion to each team's external spend",
    "owner": "all to the team that owns it",
}


def team_title(team: str) -> str:
    return PSEUDO_TEAMS.get(team, printable(team))


def item_title(row: dict[str, Any]) -> str:
    return _MOVES.get(row["kind"], "{}").format(printable(row["item"]))


def line_detail(row: dict[str, Any]) -> str:
    """The resource, the rule by which it was spread, or the cause of a correction."""
    if row["kind"] == "Correction":
        return f"cause: {row['rules']}"
    if row["section"] in ("spread", "adjustments"):
        return "; ".join(_SPLITS.get(rule, rule) for rule in (row["rules"] or "").split(", "))
    return RESOURCES.get(row["resource"], "")
