"""An estate whose months are short enough to close in a test.

A test's time goes into the stages that it builds. `price`, `freeze` and `settle` each take one step of a run or of a
close, so that a test's set-up builds nothing that its next step would replace.
"""

import csv
from datetime import date
from decimal import Decimal

from finops.common.run_options import RunOptions
from finops.config.workspace import Workspace
from finops.pipeline.previews import preview_close
from finops.pipeline.run import price_days
from finops.pipeline.runner import locked_runner
from finops.stages.ledger_tables import require_checks
from finops.store.data_folder import locked_workspace
from tests.support.estate import Estate, Settled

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
    estate.output = done(price(estate, MARCH, APRIL), "close", "2026-03")
    return estate


def price(estate, *days, **options):
    """Runs the days up to their daily facts. That is all that a close or a tie-out needs."""
    estate.write()
    price_days(Workspace.open(estate.root), [date.fromisoformat(day) for day in days], RunOptions(**options))
    return estate


def freeze(estate, month="2026-03", *, accept_findings=False):
    """Closes the month, and leaves settling and publishing to the next step."""
    estate.write()
    estate.release()
    with locked_workspace(estate.root) as workspace, preview_close(workspace, month) as closing:
        closing.refuse_unless(allow_gaps=False, accept_findings=accept_findings)
        closing.freeze()
    return estate


def settle(estate):
    """Brings every month up to date from the stored inputs. Queries then read the ledgers."""
    estate.write()
    estate.release()
    with locked_runner(estate.root) as runner:
        require_checks(ledgers := runner.settle())
    estate.unpublished = Settled(ledgers)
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
