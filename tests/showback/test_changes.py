"""What passes from one team to another is neither's volume."""

from datetime import date, timedelta

import pytest

from finops.engine.database import open_engine
from finops.schema.charges import kind_rows
from finops.store.conform import conformed

DAYS = [date(2026, 2, 25) + timedelta(count) for count in range(8)]


def changes(workloads):
    """Each workload has a letter for its team on the last four days of February and the first four of March."""
    with open_engine(is_large=False) as engine:
        for name in ("ledger", "node_price"):
            engine.provide_table(name, conformed(name, None, ()))
        period = {"first_day": DAYS[4], "last_day": DAYS[7], "against_first_day": DAYS[0], "against_last_day": DAYS[3]}
        engine.provide_rows({"charge_kind": kind_rows(), "report_period": [period | {"against_scale": 1}]})
        engine.connection.executemany(
            "insert into ledger (day, team, workload, kind, cluster, namespace, resource, unit, quantity, cost) "
            "values (?, ?, ?, 'Allocated', 'c', 'ns', 'gpu', 'GPU-Hours', 24, 24)",
            [
                (day, team, name)
                for name, teams in workloads
                for day, team in zip(DAYS, teams.replace(" ", ""), strict=True)
                if team != "."
            ],
        )
        engine.build("subject_change")
        query = (
            "select subject, sum(volume), sum(price), sum(rules) from subject_change where scope = 'team' group by 1"
        )
        return {team: tuple(parts) for team, *parts in engine.execute(query).fetchall()}


@pytest.mark.parametrize(
    ("workloads", "a", "b"),
    [
        ([("w", "bbbb aaaa")], (0, 0, 96), (0, 0, -96)),
        ([("w", "bbbb baaa")], (0, 0, 72), (0, 0, -72)),
        ([("w", "bbba aaaa")], (0, 0, 72), (0, 0, -72)),
        ([("w", "bbbb baab")], (0, 0, 48), (0, 0, -48)),
        ([("w", "..bb bbaa")], (0, 0, 48), (48, 0, -48)),
        ([("w", "bbbb aaaa"), ("w", "cccc cccc")], (0, 0, 96), (0, 0, -96)),
        ([("job-1", "bbbb ...."), ("job-2", ".... aaaa")], (0, 0, 96), (0, 0, -96)),
        ([("job-1", "bbbb ...."), ("job-2", ".... bb.."), ("job-3", ".... ..aa")], (0, 0, 48), (0, 0, -48)),
        # A newcomer beside a team that carries on took nothing over.
        ([("w", "bbbb bbbb"), ("w", ".... aaaa")], (96, 0, 0), (0, 0, 0)),
        ([("job-1", "bbbb ...."), ("job-2", ".... b..b"), ("job-3", ".... .aa.")], (48, 0, 0), (-48, 0, 0)),
        ([("w", "bbbb bbbb"), ("new", ".... ..aa")], (48, 0, 0), (0, 0, 0)),
    ],
)
def test_volume_price_and_rules(workloads, a, b):
    found = changes(workloads)
    assert (found["a"], found["b"]) == (a, b)
