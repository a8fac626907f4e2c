"""An estate whose months are short enough to close in a test."""

import csv
from decimal import Decimal

from tests.support.estate import Estate

MARCH, APRIL = "2026-03-31", "2026-04-01"


def month_end(root, depth="published"):
    """One day in each month. Each costs 144 + 24 of energy, so a GPU costs 28 a day and a core 2.8."""
    estate = Estate(root, depth)
    estate.settings |= {"start": MARCH, "until": "2026-04-02", "teams": {"directory": {"a": {"cost_centre": "CC-1"}}}}
    estate.settings["external_models"] = [{"name": "api", "vendor": "Vendor", "requests": {"model_id": "ext"}}]
    estate.hardware["classes"]["box"]["power_kw"] = 1
    estate.hardware["sites"]["lab"]["energy_price_kwh"] = 1
    for day in (MARCH, APRIL):
        estate.pod("train", gpus=2, team="a", day=day)
        estate.pod("notebook", gpus=1, team="b", day=day)
        estate.request(day=day, team="b", model_id="ext", spend=10)
    return estate


def march_closed(root):
    estate = month_end(root)
    estate.cluster["opencost"]["headers"] = {"X-Key": "s3cret-value"}
    estate.settings["teams"]["directory"]["a"]["recipients"] = "lead@example.com"
    estate.output = done(estate.run(MARCH, APRIL, depth="settled"), "close", "2026-03")
    return estate


def done(estate, *arguments):
    outcome = estate.cli(*arguments)
    assert (outcome.code, outcome.err) == (0, "")
    return outcome.out


def frozen(estate, month="2026-03"):
    folders = estate.root / "focus_exports" / month, estate.root / "data/closed" / month
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}


def journal(estate, month="2026-03"):
    """Debit less credit, by account and cost centre."""
    with (estate.root / "focus_exports" / month / "journal.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert sum(Decimal(row["debit"]) for row in rows) == sum(Decimal(row["credit"]) for row in rows)
    balances = {}
    for row in rows:
        assert all(row[side][-3] == "." and row[side][0] != "-" for side in ("debit", "credit"))
        key = row["account"], row["cost_centre"]
        balances[key] = balances.get(key, 0) + Decimal(row["debit"]) - Decimal(row["credit"])
    return {key: float(amount) for key, amount in balances.items()}


def corrections(estate, month="2026-04"):
    return dict(estate.sql(f"select team, sum(amount) from corrections where month = '{month}-01' group by 1"))
