"""Random viewers ask random questions, and every way out gives the rows that the rule does. ORGANISATIONS=9 has more.

The expected rows are summed here from tagged_cost, by who sees what in the organisation as it was drawn.
"""

import csv
import io
import json
import os
import random
from collections import defaultdict
from datetime import timedelta
from decimal import Decimal
from types import SimpleNamespace

import openpyxl
import pytest
from bs4 import BeautifulSoup

from tests.support.organisations import ADMINS, DAYS, random_organisation
from tests.support.portal import serving_portal, viewer
from tests.support.postgres import published_to_postgres

pytestmark = pytest.mark.xdist_group("same rows")
NONE = "__none__"
VALUES = {
    **{name: lambda row, name=name: row[name] or NONE for name in ("team", "namespace", "workload", "model", "kind")},
    "class": lambda row: row["node_class"] or NONE,
    "product": lambda row: row["tags"]["product"],
    "day": lambda row: str(row["day"]),
    "week": lambda row: str(row["day"] - timedelta(days=row["day"].weekday())),
    "month": lambda row: f"{row['day']:%Y-%m}",
}
FILTERS = ["team", "namespace", "product", "kind"]


@pytest.fixture(scope="module", params=range(100, 100 + int(os.environ.get("ORGANISATIONS", "1"))))
def ways(request, tmp_path_factory):
    made = random_organisation(tmp_path_factory.mktemp("organisation") / "workspace", request.param)
    with published_to_postgres(made.estate, made.people) as database, serving_portal(made.estate.root) as url:
        yield SimpleNamespace(made=made, database=database, url=url, draw=random.Random(request.param))


def summed(rows, keys, days, filters):
    found = defaultdict(lambda: (0, 0))
    for row in rows:
        if days[0] <= row["day"] <= days[1] and all(VALUES[key](row) in values for key, values in filters.items()):
            names = tuple(VALUES[key](row) for key in keys)
            found[names] = found[names][0] + row["cost"], found[names][1] + row["unused_cost"]
    return without_zeros(found)


def without_zeros(amounts):
    """A row that has only ended has none of either. A workbook keeps 15 digits."""
    rounded = {names: tuple(round(float(one), 7) for one in pair) for names, pair in amounts.items()}
    return {names: pair for names, pair in rounded.items() if any(pair)}


def amounts_of(rows, keys):
    return without_zeros({tuple(row[key] for key in keys): (row["total_cost"], row["unused_cost"]) for row in rows})


def sheet_rows(content):
    names, *lines = openpyxl.load_workbook(io.BytesIO(content))["Rows"].values
    return [dict(zip(names, line, strict=True)) for line in lines]


def column_of(page, title):
    """Returns the rows' amounts, and then their total."""
    cells = page.select(f'[data-table=cost] td[data-title="{title}"]')
    return [Decimal(cell.text.replace(",", "")) for cell in cells]


def test_cost_is_the_same_on_every_way_out(ways):
    made, draw, everything = ways.made, ways.draw, ways.database.rows("table finops.tagged_cost")
    in_postgres = 0
    for person in draw.choices([ADMINS, *made.people], k=16):
        groups = made.people.get(person, [ADMINS])
        seen = [row for row in everything if person == ADMINS or made.sees(person, row["team"], row["day"])]
        keys, days = draw.sample(sorted(VALUES), draw.randint(1, 2)), sorted(draw.choices(DAYS, k=2))
        filters = {
            key: sorted({VALUES[key](row) for row in draw.choices(seen, k=3)})
            for key in draw.sample(FILTERS, draw.randint(0, 2) * bool(seen))
        }
        expected, client = summed(seen, keys, days, filters), viewer(ways.url, *groups, user=person)
        asked = {"by": ",".join(keys), "from": str(days[0]), "to": str(days[1]), **filters}
        command = ["--by", asked["by"], "--from", asked["from"], "--to", asked["to"], "--format", "json"]
        command += [f"--only={key}={value}" for key, values in filters.items() for value in values]
        command += [f"--viewer={group}" for group in groups]
        answer = client.get("/api/cost", params=asked).json()
        found = {
            "API": answer["rows"],
            "CSV": list(csv.DictReader(io.StringIO(client.get("/download/cost.csv", params=asked).text))),
            "xlsx": sheet_rows(client.get("/download/cost.xlsx", params=asked).content),
            "command": json.loads(made.estate.cli("report", "cost", *command).out),
        }
        for way, rows in found.items():
            assert amounts_of(rows, keys) == expected, (way, person, asked)
            if answer["against"]:
                assert sum(float(row["change"]) for row in rows) == pytest.approx(answer["totals"]["change"]), way
        if person == ADMINS or made.is_alike(person):
            in_postgres += 1
            assert summed(ways.database.rows("table finops.tagged_cost", person), keys, days, filters) == expected

        # Readers get whole cents that add up.
        exact = sorted(cost for cost, _ in expected.values() if abs(cost) > 0.01)
        page = BeautifulSoup(client.get("/", params=asked | {"page_size": 1000}).text, "html.parser")
        *on_page, total = column_of(page, "Cost") or [0]
        printed = json.loads(made.estate.cli("report", *command).out, parse_float=Decimal)
        assert sorted(filter(None, on_page)) == sorted(filter(None, (row["cost"] for row in printed))), (person, asked)
        assert (
            sum(on_page)
            == total
            == pytest.approx(Decimal(sum(cost for cost, _ in expected.values())), abs=Decimal("0.0051"))
        )
        assert all(min(abs(float(one) - cost) for one in on_page) <= 0.01 for cost in exact)
        if changes := column_of(page, "Change"):
            assert sum(changes[:-1]) == changes[-1]
    assert in_postgres > 4


@pytest.mark.parametrize("name", ["teams", "namespaces", "idle", "tokens", "waste", "budgets", "lines", "corrections"])
def test_each_view_is_the_same_on_every_way_out(ways, name):
    """PostgreSQL has each month's rows of the teams that were a role's for all of that month."""
    made, month, compared = ways.made, DAYS[-1].replace(day=1), 0

    def same(rows, columns):
        def text(value):
            try:
                return f"{float(value):z.6f}"
            except (TypeError, ValueError):
                return "" if value is None else str(value).removesuffix(" 00:00:00")

        return sorted([text(row.get(one, row.get("node_class"))) for one in columns] for row in rows)

    for person in [ADMINS, *ways.draw.sample(sorted(made.people), 2)]:
        groups = made.people.get(person, [ADMINS])
        client, asked = viewer(ways.url, *groups, user=person), {"period": f"{month:%Y-%m}"}
        rows = client.get(f"/api/{name}", params=asked).json()["rows"]
        columns = [one for one, value in (rows or [{}])[0].items() if not isinstance(value, bool)]
        command = [
            "report",
            name,
            "--month",
            asked["period"],
            "--format",
            "json",
            *(f"--viewer={one}" for one in groups),
        ]
        others = [
            list(csv.DictReader(io.StringIO(client.get(f"/download/{name}.csv", params=asked).text))),
            sheet_rows(client.get(f"/download/{name}.xlsx", params=asked).content),
            json.loads(made.estate.cli(*command).out),
        ]
        assert [same(one, columns) for one in others] == [same(rows, columns)] * 3, person
        if person == ADMINS or made.is_alike(person):
            whole = [row for row in rows if person == ADMINS or made.sees_month(person, row["team"], month)]
            kept = ways.database.rows(f"select * from finops.view_{name} where month = '{month}'", person)
            assert same(kept, columns) == same(whole, columns), person
            compared += len(whole)
    assert compared
