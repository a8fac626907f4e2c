"""The words for the ledger's codes."""

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from decimal import Decimal
from itertools import groupby
from typing import Any

from finops.common.figures import figure, whole_cents
from finops.common.safe_text import name_text
from finops.schema.charges import KINDS
from finops.schema.vocabulary import Vocabulary

PSEUDO_TEAMS = {
    "__idle__": "Idle, not spread",
    "__unowned__": "No known team",
    "__unobserved__": "Unobserved",
    "__recovery__": "Rate card variance",
    "__waived__": "Waived runs",
}
PSEUDO_TEAM_MEANINGS = {
    "__idle__": (
        "It bears the unallocated capacity, which nobody held, less what reservations pay for and what policy spreads "
        "onto teams. Any unused commitments of bills are here too. Capacity that was reserved but unused is not: each "
        "team pays for its own."
    ),
    "__unowned__": (
        "It bears the use for which no label or rule names a team. `finops doctor` drafts the rules that would give "
        "that one."
    ),
    "__unobserved__": (
        "It bears the capacity of which no source could say who held it. That may have been busy or idle, so it counts "
        "as neither. It also bears what may be counted twice or another team's, and a model's cost on days whose "
        "callers are unknown. The overview's findings say why."
    ),
    "__recovery__": (
        "It takes the actual cost of the hours that were charged at a rate, less what teams paid for them, so that all "
        "statements add up to the actual cost. A negative total means that the rates brought in more than those hours "
        "cost. Idle capacity is not in it."
    ),
    "__waived__": "It bears the runs that teams are refunded for, because of how they ended.",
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
    "requests": "by request",
    "audio_seconds": "audio",
    "images": "images",
    "duration": "time of calls",
}
UNITS = {
    "GPU-Hours": "GPU-h",
    "Core-Hours": "core-h",
    "GiB-Hours": "GiB-h",
    "1000000 Tokens": "M tokens",
    "Requests": "requests",
    "Audio-Seconds": "s of audio",
    "Images": "images",
    "Call-Seconds": "s of calls",
}
WASTE_KINDS = {
    "idle_gpus": "Idle GPUs",
    "model_without_traffic": "No traffic",
    "model_off_hours": "Off-hours",
    "model_replicas": "Spare replicas",
    "model_shared_card": "Could share a card",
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
TOKEN_MIX = (
    "The cost per 1M tokens is the mean over $your own mix. Input, cached and output tokens each have their price, so "
    "the mean for one model differs from team to team."
)
STAND_INS = {"__none__": "Not tagged", "__other__": "Beyond the limit of values"}
NO_NAMES = {"__unmapped__": "No known model", "__unmounted__": "Unclaimed volumes", "__unowned__": "No known account"}
"""What stands where a model, a namespace or a workload has no name."""
IDLE_KINDS = {"unallocated": "Unallocated", "reserved_unused": "Reserved but unused"}
OUTCOMES = {
    "running": "Running",
    "completed": "Completed",
    "failed": "Failed",
    "out_of_memory": "Out of memory",
    "timed_out": "Timed out",
    "cancelled": "Cancelled",
    "preempted": "Preempted",
    "node_failed": "Node failed",
    "unknown": "Unknown",
}
STATES = {
    "used": "Used",
    "unused": "Held, unused",
    "unmeasured": "Held, unmeasured",
    "down": "Down",
    "stranded": "Stranded",
    "free": "Free",
    "unknown": "Not held, cause unknown",
    "unobserved": "Unobserved",
}
STATE_MEANINGS = {
    "used": "Held and busy.",
    "unused": "Held and not busy. Its holder could free it.",
    "unmeasured": "Held, without readings of its use.",
    "down": "Broken, drained or in maintenance. Mend it before you buy.",
    "stranded": "Free while work waited for that kind of card. Look at job sizes and limits.",
    "free": "Nobody wanted it. Only this argues against buying.",
    "unobserved": "No source could say who held it.",
}
CALL_UNITS = {
    "audio_seconds": ("a second of audio", "seconds of audio"),
    "images": ("an image", "images"),
    "duration": ("a second of a call", "seconds of calls"),
    "requests": ("a request", "requests"),
}
"""These are the units other than tokens, for one and for several."""
HOSTINGS = {"self_hosted": "self-hosted", "external": "external"}
_RULES = {
    "account": "the job's account",
    "team in the gateway": "the caller's team in the gateway",
    "no rule or label": "no rule or label names a team",
    "team in the meter": "the team that the meter names",
    "no rule or name": "neither a rule nor the meter names a team",
    "no rule or tag": "no rule or tag names a team",
    "ancestors not known": "the accounts above the job's are not known",
    "proportional": "in proportion to each team's $pods and tokens, and any reservations, services and bills",
    "even": "in equal parts",
    "fixed": "by fixed shares",
    "spend": "in proportion to each team's external spend",
    "as_charged": "in proportion to each team's part of the cost that it corrects",
    "as_estimated": "in proportion to each team's part of the estimate",
    "unowned": "not divided over teams",
    "unobserved": "for days whose use no source saw",
    "owner": "all to the team that owns it",
}
_PODS = Vocabulary()


def team_title(team: str) -> str:
    return PSEUDO_TEAMS.get(team, name_text(team))


def name_title(name: str) -> str:
    """Of a model, a namespace or a workload, alone or in a path such as cluster/namespace."""
    parts = name.replace("__unmounted__/__unmounted__", "__unmounted__").split("/")
    return name_text("/".join(NO_NAMES.get(part, part) for part in parts))


def subject_title(name: str) -> str:
    """Of what may be a team, a model or a path."""
    return PSEUDO_TEAMS.get(name) or name_title(name)


def unit_title(unit: str) -> str:
    """A service has whatever unit its owner gave it."""
    return UNITS.get(unit) or name_text(unit)


def quoted_team(team: str) -> str:
    return f"“{team_title(team)}”"


def plain_text(text: str | None) -> str:
    """Words the codes in a sentence that the tables keep for programs too, such as a finding or an anomaly's causes."""

    def worded(code: re.Match[str]) -> str:
        title = (NO_NAMES | STAND_INS | PSEUDO_TEAMS).get(code[1])
        return f"“{title}”" if title else rule_text(code[0]) if code[2] else code[0]

    return name_text(re.sub(r"`?(__[a-z]+__)(?:/\1)?`?|(teams\.rules\[\d+\])", worded, text or ""))


def rule_text(rules: str | None, say: Vocabulary = _PODS) -> str:
    """What gave a line its team, or how it was divided. Takes the ledger's `rule`, or several joined by commas."""
    return "; ".join(_one_rule(rule, say) for rule in (rules or "").split(", "))


def _one_rule(rule: str, say: Vocabulary) -> str:
    if numbered := re.fullmatch(r"teams\.rules\[(\d+)\]", rule):
        place = int(numbered[1]) + 1
        ending = "th" if 10 < place % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
        return f"the {place}{ending} team rule in the settings"
    source, _, key = rule.partition(" ")
    if source in ("label", "tag") and key:
        return f"the {source} “{name_text(key)}”"
    return say(_RULES[rule]) if rule in _RULES else name_text(rule)


def mix_text(tokens: dict[str, Any]) -> str:
    """Of a row of token_summary, as in "70 % input, 20 % cached, 10 % output", or "700 seconds of audio"."""
    if tokens.get("unit") in CALL_UNITS:
        return f"{figure(tokens['quantity'], 0)} {CALL_UNITS[tokens['unit']][1]}"
    cached = tokens["cached_tokens"] or 0
    counts = {"input": tokens["input_tokens"] - cached, "cached": cached, "output": tokens["output_tokens"]}
    counts = {kind: count for kind, count in counts.items() if count}
    shares = [Decimal(100 * count) / sum(counts.values()) for count in counts.values()]
    rounded = whole_cents(shares, unit=Decimal(1))
    return ", ".join(f"{share or 'under 1'} % {kind}" for kind, share in zip(counts, rounded, strict=True))


def call_price_text(row: Mapping[str, Any]) -> str:
    """Of a row of token_summary or model_cost: the cost of 1M tokens, or of one of another unit."""
    if row["unit"] not in CALL_UNITS or row["cost_per_1m_tokens"] is not None:
        return bounded(row["cost_per_1m_tokens"], row.get("price_basis"))
    return figure(row["cost_per_unit"], 6) + f" {CALL_UNITS[row['unit']][0]}" * (row["cost_per_unit"] is not None)


def bounded(price: Decimal | None, basis: str | None) -> str:
    return "at most " * (basis == "upper_bound") + figure(price, 3)


def days_text(days: Collection[date], run: Sequence[date]) -> str:
    """Some of the days run in one month, as in "1 to 14, 20 April"."""
    spans = [list(span) for is_in, span in groupby(run, lambda day: day in days) if is_in]
    texts = [f"{span[0].day} to {span[-1].day}" if span[1:] else str(span[0].day) for span in spans]
    return f"{', '.join(texts)} {run[0]:%B}"


def minute_text(moment: str | None) -> str:
    """Takes a time in ISO's form."""
    return (moment or "")[:16].replace("T", " ")


def size_text(gpus: Decimal | float | None) -> str:
    return "no pods yet" if gpus is None else figure(gpus, 2).rstrip("0").rstrip(".")


def item_title(row: dict[str, Any], say: Vocabulary) -> str:
    if count := row.get("summed"):
        return f"{count:,} smaller line{'s' * (count > 1)}" + (f" in {name_title(row['item'])}" if row["item"] else "")
    kind = KINDS[row["kind"]]
    return say(kind.label).format(
        OUTCOMES[row["item"]].lower() if kind.section == "waived" else name_title(row["item"])
    )


def is_correction(row: dict[str, Any]) -> bool:
    return row["kind"] is not None and KINDS[row["kind"]].focus_class is not None


def line_detail(row: dict[str, Any], say: Vocabulary) -> str:
    """The resource, the rule by which it was spread, or the cause of a correction."""
    if row.get("summed"):
        return RESOURCES.get(row["resource"], "")
    if is_correction(row):
        return f"cause: {row['rules']}"
    if row["section"] in ("bills", "spread", "adjustments"):
        return rule_text(row["rules"], say)
    return RESOURCES.get(row["resource"], "")
