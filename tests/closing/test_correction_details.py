"""A correction says what it is for, as far as that is known."""

from datetime import date

import pytest

from finops.engine.database import open_engine
from finops.schema.charges import kind_rows
from finops.schema.vocabulary import Vocabulary
from finops.store.conform import conformed
from finops.views.corrections import reason_text

MAY, DAY = date(2026, 5, 1), date(2026, 3, 31)
TABLES = ("ledger", "node_price", "token_cost", "corrections", "correction_details")
OF_TEAM = {"team": "a", "cluster": "__none__", "namespace": "__none__"}
CALLS = OF_TEAM | {"kind": "ExternalTokens", "model": "api", "unit": "1000000 Tokens"}
GPUS = {"team": "a", "cluster": "c", "namespace": "ns", "kind": "Allocated", "resource": "gpu", "unit": "GPU-Hours"}
EARLIER = {"month": date(2026, 4, 1), "original_day": DAY}


def calls(side, requests, **where):
    """Each request has a million tokens, and costs 2."""
    return [
        (f"{side}_ledger", CALLS | {"day": DAY, "quantity": requests, "cost": 2 * requests} | where),
        (f"{side}_token_cost", {"day": DAY, "team": "a", "model": "api", "requests": requests, "unpriced_requests": 0}),
    ]


def held(side, day, hours, price):
    node = {"day": date(2026, 3, day), "cluster": "c", "node": "n", "resource": "gpu"}
    entry = GPUS | node | {"quantity": hours, "cost": hours * price}
    return [(f"{side}_ledger", entry), (f"{side}_node_price", node | {"node_class": "box"})]


def booked(amount, day=31, namespace="__none__"):
    where = {"cluster": "__none__" if namespace == "__none__" else "c", "namespace": namespace}
    return [("corrections", OF_TEAM | where | {"month": MAY, "original_day": date(2026, 3, day), "amount": amount})]


def said(rows):
    """What May's statement of the team says, given rows of the tables."""
    with open_engine(is_large=False) as engine:
        engine.provide_table("corrections", conformed("corrections", None, ()))
        for name in TABLES:
            for side in ("closed", "revised"):
                engine.provide_table(f"{side}_{name}", conformed(name, None, ()))
        for name, row in rows:
            engine.execute(f"insert into {name} ({', '.join(row)}) values ({', '.join('?' * len(row))})", *row.values())
        engine.provide_rows({"charge_kind": kind_rows(), "report_period": [{"first_day": MAY, "last_day": MAY}]})
        found = [row for row in engine.read("subject_correction") if row["scope"] == "team"]
    return {reason_text(row, Vocabulary()): row["cost"] for row in found}


@pytest.mark.parametrize(
    ("earlier", "text"),
    [
        ({"requests": 3}, "api: 2 more requests (2,000,000 tokens) on 31 March"),
        ({"requests": None}, "api: 2,000,000 more tokens on 31 March"),
        (None, "For 31 March; what changed was not recorded"),
    ],
)
def test_a_second_correction_names_only_what_is_new_and_never_guesses(earlier, text):
    """March was closed with 10 requests, April corrected it by 3, and now it has 15."""
    rows = [*calls("closed", 10), *calls("revised", 15), ("closed_corrections", OF_TEAM | EARLIER | {"amount": 6})]
    if earlier:
        rows.append(("closed_correction_details", CALLS | EARLIER | {"quantity": 3, "amount": 6} | earlier))
    assert said(rows + booked(4)) == {text: 4}


def test_requests_are_not_divided_over_namespaces():
    rows = calls("revised", 1) + calls("revised", 2, cluster="c", namespace="shop")
    assert said(rows + booked(2) + booked(4, namespace="shop")) == {
        "api in shop: 2,000,000 more tokens on 31 March": 4,
        "api: 1,000,000 more tokens on 31 March": 2,
    }


def test_hours_and_prices_with_their_days():
    rows = [row for day in (1, 2, 3, 5, 9) for row in held("closed", day, 24, 1)]
    for day, hours, price in [(1, 24, 2), (2, 24, 2), (3, 30, 1), (5, 24, 2), (9, 20, 1)]:
        rows += held("revised", day, hours, price) + booked(hours * price - 24, day, "ns")
    assert said(rows) == {
        "box in ns: another price for 1 to 2, 5 March": 72,
        "box in ns: 6 more GPU-h on 3 March": 6,
        "box in ns: 4 fewer GPU-h on 9 March": -4,
    }
