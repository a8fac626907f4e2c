"""The macros that round money to whole cents."""

import random
from decimal import Decimal
from fractions import Fraction
from itertools import product
from math import floor
from string import ascii_uppercase

import pyarrow as pa
import pytest

from finops.common.figures import minor_places
from finops.engine.database import open_engine

MONEY = pa.decimal128(38, 18)


@pytest.fixture(scope="module")
def engine():
    with open_engine(is_large=False) as opened:
        yield opened


def rounded(engine, families, unit):
    """Each family is its amounts and its total. The rows reach DuckDB in no order."""
    rows = [(at, line, one, total) for at, (ones, total) in enumerate(families) for line, one in enumerate(ones)]
    random.Random(0).shuffle(rows)
    family, line, cost, total = zip(*rows, strict=True)
    columns = {"family": family, "line": line, "cost": pa.array(cost, MONEY), "total": pa.array(total, MONEY)}
    engine.provide_arrow("lines", pa.table(columns))
    amounts = f"select family, line, whole_cents(cost, total, {unit}, family, (family, line)) as amount from lines"
    query = f"select list(amount order by line) from ({amounts}) group by family order by family"
    return [found for (found,) in engine.execute(query).fetchall()]


@pytest.mark.parametrize(
    ("amounts", "total", "unit", "expected"),
    [
        ("3.333 3.334 3.333", None, "0.01", "3.33 3.34 3.33"),
        ("0.005 0.005 0.005", None, "0.01", "0.01 0.01 0"),
        ("-0.005", None, "0.01", "-0.01"),
        ("-0.004 -0.004 1", None, "0.01", "0 -0.01 1"),
        ("1.001 1.002", "2.05", "0.01", "1.02 1.03"),
        ("1.001 1.002 1.001", "2.96", "0.01", "0.99 0.99 0.98"),
        ("10.5 10.5 10.4", None, "1", "11 10 10"),
        ("0.0004 0.0004", None, "0.001", "0.001 0"),
        ("0.00005 0.000050000000000001", None, "0.0001", "0 0.0001"),
        ("12345678901234567.004999999999999999", None, "0.01", "12345678901234567"),
    ],
)
def test_the_largest_remainders_get_the_spare_cents(engine, amounts, total, unit, expected):
    family = [*map(Decimal, amounts.split())], total and Decimal(total)
    assert rounded(engine, [family], unit) == [[*map(Decimal, expected.split())]]


def dealt_by_hand(amounts, total, unit):
    """Works in fractions of a cent, and moves one cent at a time."""
    exact = [Fraction(amount or 0) / Fraction(unit) for amount in amounts]
    own = floor(abs(sum(exact)) + Fraction(1, 2)) * (1 if sum(exact) > 0 else -1)
    wanted, whole = own if total is None else total / unit, [floor(one) for one in exact]
    queue = sorted(range(len(exact)), key=lambda at: (-(exact[at] % 1), at))
    while sum(whole) < wanted:
        whole[queue[0]] += 1
        queue.append(queue.pop(0))
    while sum(whole) > wanted:
        whole[queue[-1]] -= 1
        queue.insert(0, queue.pop())
    return [one * unit for one in whole]


@pytest.mark.parametrize("unit", [Decimal(1), Decimal("0.01"), Decimal("0.001"), Decimal("0.0001")])
def test_random_amounts_are_rounded_as_by_hand(engine, unit):
    chance, families = random.Random(str(unit)), []
    for _ in range(500):
        # Amounts in quarters of a cent have many ties and halves.
        step, most = chance.choice([(unit / 4, 20), (Decimal("1e-18"), 10**24)])
        amounts = [chance.randint(-most, most) * step for _ in range(chance.randint(1, 12))]
        near = (sum(amounts) // unit + chance.randint(-30, 30)) * unit
        families.append((amounts + [None] * chance.randint(0, 1), chance.choice([None, near])))
    assert rounded(engine, families, unit) == [dealt_by_hand(*family, unit) for family in families]


def test_a_family_of_a_hundred_thousand_thirds_of_a_cent(engine):
    [amounts] = rounded(engine, [([Decimal("0.003333333333333333")] * 100_000, None)], "0.01")
    assert amounts == [Decimal("0.01")] * 33_333 + [0] * 66_667


def test_half_a_cent_is_rounded_away_from_zero(engine):
    query = "select cents(0.125, 0.01), cents(-0.125, 0.01), cents(0.1249, 0.01), cents(-2.5, 1), cents(null, 1)"
    assert engine.execute(query).fetchall() == [(Decimal("0.13"), Decimal("-0.13"), Decimal("0.12"), -3, None)]


def test_every_currency_is_rounded_to_the_places_with_which_it_is_printed(engine):
    codes = ["".join(letters) for letters in product(ascii_uppercase, repeat=3)]
    units = dict(engine.execute("select code, minor_unit_of(code) from unnest(?) as codes (code)", codes).fetchall())
    assert [units[code] for code in ("JPY", "EUR", "KWD", "CLF")] == [*map(Decimal, ["1", ".01", ".001", ".0001"])]
    assert units == {code: Decimal(1).scaleb(-minor_places(code)) for code in codes}
