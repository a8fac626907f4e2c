"""Nothing in the register, the adjustments or the actuals changes an amount unseen."""

import time
from datetime import date
from decimal import Decimal

import openpyxl
import pytest

from finops.common.errors import ConfigError
from finops.config.amounts import split_currency
from finops.config.currency_signs import Currencies
from finops.config.manual_amounts import read_actuals
from finops.config.price_book import read_price_book
from finops.config.workspace import Workspace
from tests.support.estate import DAY

NODES, NODE = "cluster,node,class,site,in_service", "c1,n1,box,lab,2026-01-01"


def book(estate, **files):
    estate.write()
    for name, text in files.items():
        estate.put(f"pricing/{name}.csv", text)
    return Workspace.open(estate.root).price_book


def amounts(estate, text):
    return [(one.amount, one.currency) for one in book(estate, adjustments=text).adjustments]


def actuals(estate, text):
    hardware = book(estate, actuals=text).hardware
    found = read_actuals(estate.root / "pricing/actuals.csv", hardware, Workspace.open(estate.root).settings)
    return [one.amount for one in found]


@pytest.mark.parametrize(
    ("text", "own", "rated", "expected"),
    [
        ("$5", "CAD", ["EUR"], "CAD"),
        ("$5", "EUR", ["USD", "GBP"], "USD"),
        ("US$5", "CAD", [], "USD"),
        ("$5 USD", "CAD", [], "USD"),
        ("AUD $5", "CAD", [], "AUD"),
        ("£5", "EGP", ["USD"], "EGP"),
        ("£5", "EUR", ["GBP"], "GBP"),
        ("¥5", "CNY", ["JPY"], "CNY"),
        ("5 kr.", "DKK", ["SEK"], "DKK"),
        ("5 KRW", "DKK", [], "KRW"),
        ("5 zł", "EUR", [], "PLN"),
    ],
)
def test_a_sign_is_the_own_currency_if_that_uses_it(text, own, rated, expected):
    assert split_currency(text, Currencies(own, rated)) == ("5", expected)


@pytest.mark.parametrize(
    ("text", "rated", "message"),
    [
        ("$5", ["USD", "CAD"], "could be USD or CAD"),
        ("$5", ["AUD"], "could be USD or AUD"),
        ("¥5", ["JPY"], "could be CNY or JPY"),
        ("5 kr", [], "could be DKK or ISK or NOK or SEK"),
        ("$5 EUR", [], "different currencies"),
    ],
)
def test_a_sign_that_could_be_two_currencies_is_refused(text, rated, message):
    with pytest.raises(ValueError, match=message):
        split_currency(text, Currencies("EUR", rated))


def test_dollars_are_canadian_in_every_file_of_a_canadian_workspace(estate):
    estate.settings["currency"], estate.hardware["exchange_rates"] = "CAD", {"EUR": 1.5}
    estate.hardware["classes"]["box"]["capex"] = {"all": "$1000", "cards": "€20"}
    estate.hardware["sites"]["lab"]["energy_price_kwh"] = [{"from": DAY, "value": "$0.1"}]
    found = book(
        estate,
        nodes=f"{NODES},capex\n{NODE},$900\n",
        adjustments=f'date,amount,team,currency\n{DAY},"$1,000.00",a\n{DAY},7,a,EUR\n{DAY},8,a,$\n',
    )
    assert [one.currency for one in found.hardware.classes["box"].capex.values()] == ["CAD", "EUR"]
    assert found.hardware.sites["lab"].energy_price_kwh[0].value.currency == found.placements[0].capex.currency == "CAD"
    assert [(one.amount, one.currency) for one in found.adjustments] == [(1000, "CAD"), (7, "EUR"), (8, "CAD")]


def test_dollars_need_a_code_where_the_workspace_has_its_own_and_a_rate_for_usd(estate):
    estate.settings["currency"] = "AUD"
    text = f"date,amount,team,currency\n{DAY},$7,a,USD\n{DAY},A$8,a\n{DAY},9,a\n"
    assert amounts(estate, text) == [(7, "USD"), (8, "AUD"), (9, "AUD")]
    with pytest.raises(ConfigError, match=r"row 5, column amount: \$ could be AUD or USD, as exchange_rates has USD"):
        amounts(estate, f"{text}{DAY},$1,a\n")
    estate.hardware["classes"]["box"]["capex"] = {"all": "$1000"}
    with pytest.raises(ConfigError, match=r"line 4: classes.box.capex.all: \$ could be AUD or USD"):
        amounts(estate, text)


def test_an_ambiguous_sign_in_hardware_yaml_has_its_line(estate):
    estate.hardware["classes"]["box"]["capex"] = {"all": "¥1000"}
    with pytest.raises(ConfigError, match=r"hardware.yaml, line 4: classes.box.capex.all: ¥ could be CNY or JPY"):
        book(estate)


@pytest.mark.parametrize(
    ("titles", "cells"),
    [
        ("amount,description", "12,500.00"),
        ("amount,PO", "150,000"),
        ("amount,namespace", "-$12,500"),
        ("amount,notes", "(12,500.00)"),
        ("amount,notes", "12, 500 USD"),
        ("amount,rack,notes", "1,250,000"),
        ("amount,rack,notes", "1,25,000"),
        ("amount,description", "1200,50"),
        ("amount,PO", "1 200,50 €"),
        ("amount,,", "12,5"),
        ("list price,amount,notes", "1,200,1100"),
    ],
)
def test_a_number_that_a_comma_has_cut_is_refused(estate, titles, cells):
    with pytest.raises(ConfigError, match=r"row 2, column amount: .* looks like one number .* in quotes"):
        amounts(estate, f"date,team,{titles}\n{DAY},a,{cells}\n")


@pytest.mark.parametrize("cells", ['"120",410', "120.00,410", "120,4100", "120,500 GPU-hours"])
def test_a_number_beside_an_amount_is_not_always_its_rest(estate, cells):
    assert amounts(estate, f"date,team,amount,PO\n{DAY},a,{cells}\n") == [(120, "EUR")]


def test_what_may_be_a_decimal_comma_is_refused_unless_something_shows_two_cells(estate):
    text = f"date,team,amount,rack\n{DAY},a,1200,7\n"
    with pytest.raises(ConfigError, match=r"row 2, column amount: '1200,7' may be two cells, or one number"):
        amounts(estate, text)
    assert amounts(estate, f"{text}{DAY},a,0.5,8\n") == [(1200, "EUR"), (0.5, "EUR")]
    assert amounts(estate, f"team,amount,rack,date\na,1200,7,{DAY}\n") == [(1200, "EUR")]
    estate.settings["spreadsheets"] = {"decimal_mark": "."}
    assert amounts(estate, text) == [(1200, "EUR")]


@pytest.mark.parametrize(
    ("title", "cell"),
    [
        ("End date", "2027-03-02"),
        ("ValidTo", "31.12.2026"),
        ("Months", "12"),
        ("Frequency", "monthly"),
        ("Qty", "3"),
        ("Credit", "50.00"),
        ("Dr/Cr", "C"),
        ("Type", "Refund"),
        ("Share %", "50"),
        ("FX rate", "0.91"),
        ("Status", "Cancelled"),
        ("Billed in", "USD"),
        ("Invoice ccy", "sek"),
        ("description", "USD"),
    ],
)
def test_a_column_that_would_change_an_adjustment_is_refused_by_name(estate, title, cell):
    with pytest.raises(ConfigError, match=f"row 2, .*'{title}'"):
        amounts(estate, f"date,team,amount,{title}\n{DAY},a,5.00,{cell}\n")


@pytest.mark.parametrize(
    ("title", "cell"),
    [
        ("Retirement date", "2026-02-01"),
        ("Disposal date", "2026-02-01"),
        ("Decommissioned", "yes"),
        ("Status", "Sold"),
        ("Purchase price", "99000"),
        ("Useful life (years)", "5"),
        ("Dep. start", "2025-01-01"),
        ("# of nodes", "4"),
    ],
)
def test_a_column_that_would_change_a_node_is_refused_by_name(estate, title, cell, caplog):
    with pytest.raises(ConfigError) as refusal:
        book(estate, nodes=f"{NODES},{title}\n{NODE},{cell}\n")
    assert f"'Note: {title}'" in str(refusal.value)
    book(estate, nodes=f"{NODES},Note: {title}\n{NODE},{cell}\n")
    assert not caplog.text


def test_a_currency_column_is_used(estate):
    [node] = book(estate, nodes=f"{NODES},capex,Currency\n{NODE},99000,USD\n").placements
    assert (node.capex.value, node.capex.currency) == (99000, "USD")
    assert amounts(estate, f"date,amount,Ccy,team\n{DAY},12000,USD,a\n") == [(12000, "USD")]


def test_a_cell_that_shows_another_currency_is_refused(estate):
    workbook = openpyxl.Workbook()
    for row in [["date", "team", "amount"], [DAY, "a", 5], [DAY, "a", 6]]:
        workbook.active.append(row)
    workbook.active["C2"].number_format = "#,##0.00\\ [$€-407]"
    workbook.active["C3"].number_format = "[$$-409]#,##0.00"
    workbook.save(estate.put("pricing/adjustments.xlsx", b""))
    with pytest.raises(ConfigError, match=r"row 3, column amount: would be read as EUR, and its cell's format says \$"):
        book(estate)


def test_other_columns_are_named_once(estate):
    estate.nodes = None
    estate.put(
        "pricing/nodes.csv", f"{NODES},Warranty end,End user,GPU count,Qty,Status\n{NODE},2029-01-01,u1,4,1,ok\n"
    )
    estate.write()
    outcome = estate.cli("price", "--json")
    [line] = outcome.err.splitlines()
    assert "columns that are not read: 'Warranty end', 'End user', 'GPU count', 'Qty'" in line
    assert (outcome.code, outcome.out[0]) == (0, "{")


@pytest.mark.parametrize(
    "total", ["Total,,,,,900", ",TOTAL:,,,,900", "Grand total,1 node", ",,,lab Total,,900", ",,,,Sum"]
)
def test_a_total_is_no_node(estate, total, caplog):
    placements = book(estate, nodes=f"{NODES},capex\nc1,total,box,lab,2026-01-01,900\n{total}\n").placements
    assert ([one.node for one in placements], caplog.text) == (["total"], "")


def test_a_node_whose_class_gives_its_date_is_never_dropped_as_a_total(estate):
    estate.hardware["classes"]["box"]["in_service"] = "2026-01-01"
    nodes = f"{NODES}\nc1,n1,box,lab,\nTotal,2 nodes\n"
    with pytest.raises(ConfigError, match="row 4, column in_service: is empty, and the row may be a total"):
        book(estate, nodes=f"{nodes}c1,sum,box,lab,\n")
    placements = book(estate, nodes=f"{nodes}c1,sum,box,lab,2026-02-01\n").placements
    assert [one.node for one in placements] == ["n1", "sum"]


@pytest.mark.parametrize(
    "total", ["Total,12", ",12,Total", f"{DAY},12,Total", f"{DAY},12,,all,Total", ",12,,,Total March"]
)
def test_a_total_is_never_booked(estate, total, caplog):
    text = f"date,amount,team,pool,description\n{DAY},5,a\n{DAY},7,a,,Total support\n{total}\n"
    assert amounts(estate, text) == [(5, "EUR"), (7, "EUR")]
    assert not caplog.text


def test_a_total_that_does_not_add_up_is_refused(estate):
    with pytest.raises(ConfigError, match=r"row 3, column amount: is a total of 9, and the cells above it add up to 5"):
        actuals(estate, "month,part,amount\n2026-03,energy,5\n2026-03,Total,9\n")


def test_a_total_may_stand_above_its_rows_or_be_rounded(estate):
    text = f"date,amount,team\nTotal,12\nSubtotal,5\n{DAY},5,a\nSubtotal,7.01\n{DAY},7,a\n"
    assert amounts(estate, text) == [(5, "EUR"), (7, "EUR")]


@pytest.mark.parametrize(
    ("row", "message"),
    [(",5,a,Total support", "date: is empty"), (f"{DAY},5,a,Total", "calls the row a total"), ("#REF!,5,a", "#REF!")],
)
def test_what_only_looks_like_a_total_or_a_comment_is_not_dropped(estate, row, message):
    with pytest.raises(ConfigError, match=message):
        amounts(estate, f"date,amount,team,description\n{row}\n")


@pytest.mark.parametrize("separator", ",;")
def test_a_missing_column_is_named(estate, separator):
    text = f"Register\ncluster,node,class,Location,in_service\n{NODE}\n".replace(",", separator)
    with pytest.raises(
        ConfigError, match=r"row 2: the header lacks the column site. Add it, or rename one of: Location"
    ):
        book(estate, nodes=text)


def test_a_second_header_names_the_columns_below_it(estate):
    first, second = book(
        estate, adjustments=f"date,amount,team\n{DAY},5,a\npool,date,amount\nall,{DAY},7\n"
    ).adjustments
    assert (first.team, second.pool, second.amount) == ("a", "all", 7)


def test_a_frozen_copy_is_read_as_it_was_charged(estate, caplog):
    estate.settings["currency"] = "CAD"
    estate.write()
    estate.put("pricing/adjustments.csv", f"date,End date,Ccy,team,amount,notes\n{DAY},2027-01-01,GBP,a,$12,500\n")
    [one] = read_price_book(estate.root / "pricing", Workspace.open(estate.root).settings, is_frozen=True).adjustments
    assert (one.amount, one.currency, one.until, caplog.text) == (Decimal(12), "USD", date(2026, 3, 3), "")


def test_thousands_of_renamed_nodes_are_read_in_linear_time(estate):
    count = 4000
    estate.nodes = [f"c1,old-{at},box,lab,2025-01-01,2026-01-01,,{at + 1}" for at in range(count)]
    estate.nodes += [f"c1,new-{at},box,lab,2026-01-01,,2025-01-01," for at in range(count)]
    started = time.process_time()
    paid = {one.node: one.capex.value for one in book(estate).placements}
    assert time.process_time() - started < 10, "it takes under a second, and took a minute when it was quadratic"
    assert all(paid[f"new-{at}"] == at + 1 for at in range(count))
