"""The portal and PostgreSQL show random viewers the rows that the manual promises. ORGANISATIONS=20 tries more."""

import os
from datetime import UTC, date, timedelta

import pytest

from finops import schema
from finops.config.workspace import Workspace
from finops.views.access import Grants, Identity
from finops.views.reader import Reader
from finops.views.refusal import RefusalError
from finops.views.warehouse import Warehouse
from tests.support.organisations import random_organisation
from tests.support.postgres import published_to_postgres


def utc(moment):
    return moment.astimezone(UTC).date()


DAILY = "team_cost rollup_cost namespace_cost workload_cost tagged_cost dimension_cost idle_cost token_cost"
DAILY += " gpu_activity team_energy bill_lines ledger"
MONTHLY = ["budget_status", "team_unit_cost", "waste", "corrections", "correction_details"]
# These give the teams and days that a row needs.
NEEDS = {
    **dict.fromkeys(DAILY.split(), lambda row: [(row["team"], row["day"])]),
    **dict.fromkeys(MONTHLY, lambda row: [(row["team"], row["month"])]),
    "team_tree": lambda row: [(row["team"], row["day"]), (row["ancestor"], row["day"])],
    "anomalies": lambda row: [(row["name"] if row["scope"] == "team" else None, row["day"])],
    "idle_episodes": lambda row: [
        (row["team"], utc(moment)) for moment in (row["started_at"], row["ended_at"] - timedelta(seconds=1))
    ],
    "focus": lambda row: [(row["x_Team"], utc(max(row["ChargePeriodStart"], row["BillingPeriodStart"])))],
    "periods": lambda row: [],
}


@pytest.fixture(scope="module", params=range(int(os.environ.get("ORGANISATIONS", "1"))))
def surfaces(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("organisation")
    made = random_organisation(folder / "workspace", request.param)
    workspace = Workspace.open(made.estate.root)
    warehouse, grants = Warehouse(workspace.warehouse_path, "1GiB", folder / "spill"), Grants(workspace.settings)
    readers = {
        person: Reader.of(warehouse, grants.visibility(grants.of(Identity.of([person], groups)), warehouse))
        for person, groups in made.people.items()
    }
    with published_to_postgres(made.estate, made.people) as database:
        yield made, readers, database
    warehouse.sums.stop()


def same(rows, columns):
    """Returns the rows in a form in which the two databases' can be compared."""

    def plain(value):
        return tuple(sorted(value.items())) if isinstance(value, dict) else value

    return sorted(([plain(row[name]) for name in columns] for row in rows), key=lambda row: [*map(order, row)])


def order(value):
    return value is not None, value if value is not None else 0


def test_each_viewer_has_the_rows_of_the_rule_in_both(surfaces):
    made, readers, database = surfaces
    for table, needs in NEEDS.items():
        columns = [column.name for column in schema.tables()[table].columns]
        whole, sees = database.rows(f"table finops.{table}"), made.sees_month if table in MONTHLY else made.sees
        counts = set()
        for person, reader in readers.items():
            found = {
                False: reader.within((date.min, date.max)).rows(f"from {table}", needs_days=True),
                True: database.rows(f"table finops.{table}", person),
            }
            for as_role, rows in found.items():
                expected = [row for row in whole if all(sees(person, *one, as_role=as_role) for one in needs(row))]
                assert same(rows, columns) == same(expected, columns), (table, person, as_role)
                counts.add(len(rows))
        assert max(counts) > 0, table


def test_no_viewer_has_a_row_of_any_other_table(surfaces):
    _, readers, database = surfaces
    person, reader = next(iter(readers.items()))
    for table in set(schema.tables()) - set(NEEDS):
        assert database.rows(f"table finops.{table}", person) == []
        if table not in ("node_price", "coverage", "findings"):
            with pytest.raises(RefusalError):
                reader.rows(f"from {table}")
