"""The lines of a bill, in whole cents: one for each workload, or with the runs of a job folded into one."""

from collections import defaultdict
from decimal import Decimal
from typing import Any

from finops.common.figures import whole_cents
from finops.engine.database import Rows
from finops.schema.charges import SECTIONS
from finops.showback.listing import count_of


def in_order(lines: Rows) -> Rows:
    """By section, with the dearest item first and its resources together."""
    weight: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    for line in lines:
        weight[line["kind"], line["item"]] += abs(line["cost"])
    order = list(SECTIONS)
    return sorted(
        lines,
        key=lambda line: (
            order.index(line["section"]),
            line["summed"] > 0,
            -weight[line["kind"], line["item"]],
            line["item"],
            -line["cost"],
        ),
    )


def in_cents(lines: Rows, total: Decimal, unit: Decimal) -> Rows:
    """Adds `amount`. A job is rounded first and then its runs, so that both stay within a cent of quantity × rate."""
    lines = [dict(line) for line in lines]
    jobs = _by_job(lines)
    for runs, amount in zip(jobs, whole_cents([_sum(runs, "cost") for runs in jobs], total, unit), strict=True):
        amounts = whole_cents([run["cost"] for run in runs], amount, unit) if runs[1:] else [amount]
        for run, share in zip(runs, amounts, strict=True):
            run["amount"] = share
    return lines


def folded(lines: Rows) -> Rows:
    """Adds `line_count`, the number of lines that each stands for."""
    return in_order([_as_one(runs) | {"line_count": count_of(runs)} for runs in _by_job(lines)])


def _by_job(lines: Rows) -> list[Rows]:
    """A line that is no run is alone in its group."""
    groups: dict[object, Rows] = defaultdict(list)
    for number, line in enumerate(lines):
        groups[(line["job"], line["resource"]) if line["job"] else number].append(line)
    return list(groups.values())


def _as_one(runs: Rows) -> dict[str, Any]:
    if not runs[0]["job"]:
        return runs[0]
    sums = {column: _sum(runs, column) for column in ("quantity", "cost", "amount")}
    rate = sums["cost"] / sums["quantity"] if sums["quantity"] else None
    return runs[0] | sums | {"item": runs[0]["job"], "rate": rate, "summed": 0}


def _sum(lines: Rows, column: str) -> Decimal:
    return sum((line[column] for line in lines), Decimal(0))
