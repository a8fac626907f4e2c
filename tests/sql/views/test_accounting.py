"""The cents of the journal, the tie-out and the true-ups, from tables that are given row by row."""

from datetime import date
from decimal import Decimal

import pytest

from finops.engine.database import open_engine
from finops.schema.charges import PARTS
from finops.views.accounting import BillSteps, DraftedTrueUp, JournalLine, PostingAcross, TieOut, typed_rows
from finops.views.report import Report

FEBRUARY, MARCH, APRIL = (date(2026, month, 1) for month in (2, 3, 4))


@pytest.fixture
def engine():
    with open_engine(is_large=False) as opened:
        yield opened


def april(engine, costs, actuals=(), currency="EUR"):
    """A cost is its month, kind, part, origin and amount. April books them all, and charges them to the team a."""
    engine.execute("create table entered (cost_month date, kind text, part text, origin text, cost decimal(38, 18))")
    engine.connection.executemany("insert into entered values (?, ?, ?, ?, ?)", costs)
    tables = {
        "recovered_cost": "select *, date '2026-04-01' as month, null::date as for_month from entered",
        "periods": "select distinct month from recovered_cost",
        "node_price": "select month + 29 as day from periods",
        "ledger": "select month as day, 'a' as team, 'Allocated' as kind, cost from recovered_cost",
        "team_cost": f"select day, team, 'CC-1' as cost_centre, '{currency}' as currency, sum(cost) as total_cost "
        "from ledger group by all",
    }
    for name, query in tables.items():
        engine.provide_table(name, query)
    rows = [{"part": part, "origin": origin, "amount": amount, "exchange_rate": 1} for part, origin, amount in actuals]
    engine.provide_rows({"actual_amount": rows})
    report = Report(engine)
    report.cover_month("2026-04")
    return report


def texts(report, relation, kind):
    return [" ".join(str(one) for one in row if one is not None) for row in typed_rows(report, relation, kind)]


def test_the_parts_have_the_order_in_which_they_are_declared(engine):
    places = engine.value("select list_transform(?, lambda part: part_place(part))", list(PARTS))
    assert places == list(range(1, len(PARTS) + 1))


@pytest.mark.parametrize(("cost", "own"), [("10.000", "10.00"), ("10.003", "10.01"), ("10.009", "10.01")])
def test_what_is_for_an_earlier_month_keeps_its_cents_while_this_one_runs(engine, cost, own):
    report = april(engine, [(APRIL, "modelled", "energy", None, cost), (MARCH, "correction", "energy", None, "1.004")])
    assert texts(report, "journal_line", JournalLine) == [
        f"1 charge CC-1 a {Decimal(own) + 1} 0.00",
        "2 energy 2026-03-01 0.00 1.00",
        f"3 energy 0.00 {own}",
    ]


def test_a_month_of_only_corrections_shares_its_total_among_them(engine):
    report = april(engine, [(month, "correction", "opex", "lab", "-1.005") for month in (MARCH, FEBRUARY)])
    assert texts(report, "posting_across", PostingAcross) == [
        "2026-04-01 2026-02-01 opex correction -1.00",
        "2026-04-01 2026-03-01 opex correction -1.01",
    ]


@pytest.mark.parametrize(
    ("currency", "cost", "up", "down"), [("JPY", "2.5", "3", "2"), ("KWD", ".0025", ".003", ".002")]
)
def test_of_two_equal_remainders_the_earlier_part_gets_the_minor_unit(engine, currency, cost, up, down):
    report = april(engine, [(APRIL, "modelled", part, "lab", cost) for part in ("capital", "opex")], currency=currency)
    credits = [(one.account, str(one.credit)) for one in typed_rows(report, "journal_line", JournalLine)[1:]]
    assert credits == [("opex", str(Decimal(up))), ("capital", str(Decimal(down)))]


def test_parts_without_an_actual_stay_in_the_tie_out_when_every_actual_names_its_site(engine):
    costs = [(APRIL, "modelled", "energy", "lab", "10"), (APRIL, "modelled", "opex", "lab", "7")]
    report = april(engine, costs, [("energy", "lab", "12")])
    assert texts(report, "tie_out", TieOut) == ["energy lab 10.00 0.00 12.00 2.00", "opex lab 7.00 0.00"]


@pytest.mark.parametrize(
    ("actual", "shares"),
    [
        # A sixth, two thirds and a sixth of 1,000,000 all leave two thirds of a cent, so the first two are rounded up.
        ("1000600", ["166666.67", "666666.67", "166666.66"]),
        # Of -1 they all leave a third of a cent above -0.17, -0.67 and -0.17.
        ("599", ["-0.16", "-0.67", "-0.17"]),
    ],
)
def test_a_difference_for_the_rest_of_a_part_is_divided_by_modelled_cost(engine, actual, shares):
    costs = [
        (APRIL, "modelled", "energy", site, cost) for site, cost in {"a": 100, "b": 400, "c": 100, "d": 50}.items()
    ]
    report = april(engine, costs, [("energy", None, actual), ("energy", "d", "55"), ("other", None, "3")])
    assert texts(report, "drafted_true_up", DraftedTrueUp) == [
        "2026-04-30 energy d 5.00 True",
        *(f"2026-04-30 energy {site} {share} True" for site, share in zip("abc", shares, strict=True)),
        "2026-04-30 other  3.00 False",
    ]


def test_the_steps_of_a_bill_add_up_to_its_rounded_total(engine):
    report = april(engine, [(APRIL, "modelled", "bills", "cloud", "1")])
    engine.provide_table(
        "bill_totals",
        "select unnest([date '2026-03-01', date '2026-04-01']) as month, 'cloud' as bill, 28.015 as billed_cost, "
        "1.001 as unbooked_cost, 2.004 as prepaid_cost, 3 as excluded_tax, 4.003 as held_cost, 5 as waiting_cost, "
        "6.003 as estimated_cost, 7.004 as bill_cost",
    )
    assert texts(report, "bill_step", BillSteps) == ["cloud 28.02 1.00 2.01 3.00 4.00 5.00 6.00 7.01"]
