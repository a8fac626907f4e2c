"""This module collects Slurm's accounts and their parents from the stored days of a month."""

from dataclasses import replace
from datetime import date
from functools import lru_cache

import pyarrow.parquet as pq

from finops.common.days import days_between, month_before, month_of, month_span, today
from finops.engine.database import Rows
from finops.stages.stored_day import StoredDay
from finops.store.inputs import Partition, unchanged

Parents = dict[str, str | None]


def account_inputs(stored: StoredDay, conditions: Rows) -> dict[str, Rows]:
    is_needed = any(condition["field"] == "account" for condition in conditions)
    trees = [one for one in stored.expected if one.dataset == "account" and is_needed]
    return {"known_account": [row for tree in trees for row in _known_accounts(tree)]}


def _known_accounts(tree: Partition) -> Rows:
    jobs, waits = (replace(tree, dataset=name) for name in ("job", "job_wait"))
    parents, used = _accounts(tree), _accounts(jobs) | _accounts(waits)
    # A day whose own tree is enough is not priced again when another day changes.
    if used.keys() - parents.keys():
        for day in sorted(_days_around(tree.day), key=lambda day: abs(day - tree.day)):
            parents = _accounts(replace(tree, day=day)) | parents
            used = used | _accounts(replace(jobs, day=day))
    return [
        {"cluster": tree.source, "account": name, "parent": parents.get(name), "is_in_tree": name in parents}
        for name in sorted(used | parents)
    ]


def _days_around(day: date) -> list[date]:
    """A month that has ended uses only its own days, so that it stays as it is when older inputs expire."""
    month = month_of(day)
    first = month_before(month) if month == month_of(today()) else month
    return days_between(month_span(first)[0], month_span(month)[1])


def _accounts(partition: Partition) -> Parents:
    stored = partition.stored_unless_damaged()
    return _read(partition, stored.digest) if stored else {}


@lru_cache(maxsize=256)
def _read(partition: Partition, digest: str) -> Parents:
    columns = ["account", "parent"] if partition.dataset == "account" else ["account"]
    with unchanged({partition: digest}), partition.path.open("rb") as file:
        rows = pq.read_table(file, columns=columns).group_by(columns).aggregate([]).to_pylist()
    return {row["account"]: row.get("parent") for row in rows if row["account"]}
