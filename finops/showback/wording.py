"""The words for the ledger's codes."""

from collections.abc import Collection, Sequence
from datetime import date
from itertools import groupby
from typing import Any

from finops.common.figures import printable
from finops.common.safe_text import shortened
from finops.schema.charges import KINDS
from finops.schema.vocabulary import Vocabulary

PSEUDO_TEAMS = {
    "__idle__": "Idle, not spread",
    "__unowned__": "No known team",
    "__unobserved__": "Unobserved",
    "__recovery__": "Rate card variance",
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
LOWER_BOUND = "or more: much use was not measured"
STAND_INS = {"__none__": "Not tagged", "__other__": "Beyond the limit of values"}
_SPLITS = {
    "proportional": "in proportion to each team's pods and tokens, and any reservations and bills",
    "even": "in equal parts",
    "fixed": "by fixed shares",
    "spend": "in proportion to each team's external spend",
    "as_charged": "in proportion to each team's part of the cost that it corrects",
    "as_estimated": "in proportion to each team's part of the estimate",
    "unowned": "not divided over teams",
    "owner": "all to the team that owns it",
}


def name_text(name: object) -> str:
    return shortened(printable(name))


def team_title(team: str) -> str:
    return PSEUDO_TEAMS.get(team, name_text(team))


def days_text(days: Collection[date], run: Sequence[date]) -> str:
    """Some of the days run in one month, as in "1 to 14, 20 April"."""
    spans = [list(span) for is_in, span in groupby(run, lambda day: day in days) if is_in]
    texts = [f"{span[0].day} to {span[-1].day}" if span[1:] else str(span[0].day) for span in spans]
    return f"{', '.join(texts)} {run[0]:%B}"


def item_title(row: dict[str, Any], say: Vocabulary) -> str:
    if row["summed"]:
        return f"{row['summed']:,} smaller lines" + (f" in {name_text(row['item'])}" if row["item"] else "")
    return say(KINDS[row["kind"]].label).format(name_text(row["item"]))


def is_correction(row: dict[str, Any]) -> bool:
    return KINDS[row["kind"]].focus_class is not None


def line_detail(row: dict[str, Any], say: Vocabulary) -> str:
    """The resource, the rule by which it was spread, or the cause of a correction."""
    if row["summed"]:
        return RESOURCES.get(row["resource"], "")
    if is_correction(row):
        return f"cause: {row['rules']}"
    if row["section"] in ("bills", "spread", "adjustments"):
        return "; ".join(say(_SPLITS.get(rule, "")) or rule for rule in (row["rules"] or "").split(", "))
    return RESOURCES.get(row["resource"], "")
