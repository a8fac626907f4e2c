"""The lines of a bill, in whole cents: one for each workload, or with the runs of a job folded into one."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from finops.common.figures import total_of, whole_cents
from finops.engine.database import Rows
from finops.schema.charges import SECTIONS
from finops.views.statements.listing import count_of
from finops.views.wording import is_correction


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
    """Adds `amount`. What is also shown as a sum is rounded as one first: the corrections, and each job."""
    lines = [dict(line) for line in lines]
    own, corrections = ([line for line in lines if is_correction(line) == wanted] for wanted in (False, True))
    for part, amount in _shares([part for part in (own, corrections) if part], total, unit):
        for runs, job_amount in _shares(_by_job(part), amount, unit):
            for [run], share in _shares([[run] for run in runs], job_amount, unit):
                run["amount"] = share
    return lines


def _shares(groups: list[Rows], total: Decimal, unit: Decimal) -> Iterator[tuple[Rows, Decimal]]:
    amounts = [total] if len(groups) == 1 else whole_cents([total_of(group) for group in groups], total, unit)
    return zip(groups, amounts, strict=True)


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
    sums = {column: total_of(runs, column) for column in ("quantity", "cost", "amount")}
    rate = sums["cost"] / sums["quantity"] if sums["quantity"] else None
    return runs[0] | sums | {"item": runs[0]["job"], "rate": rate, "summed": 0}
