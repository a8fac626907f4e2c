"""The portal and PostgreSQL show random viewers the rows that the manual promises. ORGANISATIONS=20 tries more."""

import os
from datetime import UTC, timedelta
from decimal import Decimal
from itertools import product

import pytest

from finops import schema
from finops.common.days import month_span
from finops.config.workspace import Workspace
from finops.views.access import Grants, Identity
from finops.views.declared import VIEWS
from finops.views.reader import Visit
from finops.views.refusal import RefusalError
from finops.views.report import open_report
from finops.views.warehouse import Warehouse
from tests.support.organisations import random_organisation
from tests.support.postgres import published_to_postgres


def utc(moment):
    return moment.astimezone(UTC).date()


DAILY = "team_cost rollup_cost namespace_cost workload_cost tagged_cost dimension_cost idle_cost token_cost"
DAILY += " gpu_activity team_energy bill_lines ledger job_cost queue_wait waiting_work timed_out_calls"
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
    made = random_organisation(tmp_path_factory.mktemp("organisation") / "workspace", request.param)
    workspace = Workspace.open(made.estate.root)
    with open_report(workspace) as report, published_to_postgres(made.estate, made.people) as database:
        warehouse, grants = Warehouse(report.engine), Grants(workspace.settings)
        readers = {
            person: Visit.of(workspace, warehouse, grants, Identity.of([person], groups)).reader
            for person, groups in made.people.items()
        }
        yield made, readers, database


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
                False: reader.by_day().rows(f"from {table}"),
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


def test_a_views_table_has_the_rows_that_the_portal_gives_for_the_viewers_whole_months(surfaces):
    """The table is made from all teams' rows, and the portal's answer only from the viewer's."""
    made, readers, database = surfaces
    for view in VIEWS.values():
        counts = [0]
        for person, month in product(filter(made.is_alike, readers), ("2026-03", "2026-04")):
            first, last = month_span(month)
            rows = database.rows(f"select * from finops.view_{view.name} where month = '{first}'", person)
            if view.is_for_admins or not view.owner:
                assert rows == [], view.name
                continue
            fields = {one.name: one.field for one in view.columns}
            expected = [
                {name: row[field] for name, field in fields.items()}
                for row in readers[person].within((first, last)).rows(f"from {view.relation}")
                if made.sees_month(person, row[fields["team"]], first)
            ]
            assert same(map(rounded, rows), fields) == same(map(rounded, expected), fields), (view.name, person)
            counts.append(len(rows))
        assert max(counts) > 0 or view.is_for_admins or not view.owner, view.name


def rounded(row):
    return {name: round(float(one), 5) if isinstance(one, float | Decimal) else one for name, one in row.items()}
