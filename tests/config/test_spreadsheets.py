"""The node register, as people and spreadsheets save it."""

from datetime import date
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from finops.common.decoding import decode_text
from finops.common.errors import ConfigError
from finops.config.spelling import parse_day, parse_number
from finops.config.workspace import Workspace

CLEAN = "cluster,node,class,site,in_service,capex\nc1,n1,box,málaga,2025-06-25,1234.5\nc1,n2,box,málaga,2025-06-01,\n"
SAVED = {
    "byte-order mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 without its mark": CLEAN.encode("utf-16-be"),
    "Windows-1252, semicolons, decimal comma": CLEAN.replace(",", ";").replace("1234.5", "1.234,50 €").encode("cp1252"),
    "title, empty rows": ("Asset register, 2026\n\n" + CLEAN.replace("\nc1,n2", "\n,,,,,\nc1,n2") + "\n\n").encode(),
    "accents apart, as from a Mac": CLEAN.replace("á", "a\u0301").encode(),
    "no-break spaces": CLEAN.replace("1234.5", "1\u00a0234.5\u00a0").encode(),
    "typed headers": CLEAN.replace("cluster,node", " Cluster , NODE").replace("in_service", "In service").encode(),
    "day first": CLEAN.replace("2025-06-25", "25/06/2025").replace("2025-06-01", "01/06/2025").encode(),
    "month first": CLEAN.replace("2025-06-25", "6/25/25").replace("2025-06-01", "6/1/25").encode(),
    "named months": CLEAN.replace("2025-06-25", "25-Jun-25").replace("2025-06-01", '"June 1, 2025"').encode(),
    "serial numbers": CLEAN.replace("2025-06-25", "45833").replace("2025-06-01", "2025-06-01 00:00:00").encode(),
    "a column of notes": CLEAN.replace("capex\n", "capex,Asset tag\n").replace(".5\n", ".5,A-17\n").encode(),
}
EXPECTED = [("n1", "málaga", date(2025, 6, 25), 1234.5), ("n2", "málaga", date(2025, 6, 1), None)]


def register(estate):
    estate.nodes = None
    estate.hardware["sites"]["málaga"] = estate.hardware["sites"]["lab"]
    estate.write()
    placements = Workspace.open(estate.root).price_book.placements
    return [(one.node, one.site, one.in_service, one.capex and one.capex.value) for one in placements]


@pytest.mark.parametrize("variant", SAVED)
def test_saved_csv(estate, variant):
    estate.put("pricing/nodes.csv", SAVED[variant])
    assert register(estate) == EXPECTED


def test_workbook(estate):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet("Nodes")
    for row in [["Register"], [], ["Cluster", "Node", "Class", "Site", "In service", "Capex"]]:
        sheet.append(row)
    for node, site, day, capex in EXPECTED:
        sheet.append(["c1", node, "box", site, day, capex])
    workbook.save(estate.put("pricing/nodes.xlsx", b""))
    assert register(estate) == EXPECTED


@pytest.mark.parametrize(("order", "expected"), [("dmy", date(2026, 4, 3)), ("mdy", date(2026, 3, 4))])
def test_a_setting_settles_what_is_ambiguous(estate, order, expected):
    estate.settings["spreadsheets"] = {"date_order": order, "decimal_mark": ","}
    estate.put("pricing/nodes.csv", "cluster;node;class;site;in_service;capex\nc1;n1;box;lab;03/04/2026;150.000\n")
    assert register(estate) == [("n1", "lab", expected, 150_000)]


@pytest.mark.parametrize("title", ["retierd", "Retired on"])
def test_a_mistyped_optional_column_is_not_ignored(estate, title):
    estate.put(
        "pricing/nodes.csv", f"cluster,node,class,site,in_service,{title}\nc1,n1,box,lab,2025-01-01,2026-01-01\n"
    )
    with pytest.raises(ConfigError, match="looks like 'retired'"):
        register(estate)


@pytest.mark.parametrize(
    "text", ["1234567.5", "1,234,567.5", "1.234.567,5", "1 234 567,5", "1'234'567.50", "12,34,567.5"]
)
def test_grouped_numbers(text):
    assert parse_number(text) == Decimal("1234567.5")


@pytest.mark.parametrize(
    ("text", "with_point", "with_comma"), [("1.234", "1.234", "1234"), ("-1,250", "-1250", "-1.25")]
)
def test_one_group_of_three_digits_needs_the_decimal_mark(text, with_point, with_comma):
    assert (parse_number(text, "."), parse_number(text, ",")) == (Decimal(with_point), Decimal(with_comma))
    with pytest.raises(ValueError, match="decimal_mark"):
        parse_number(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_short_file_with_one_sign_is_decoded_right(encoding):
    assert decode_text("amount\n£5\n".encode(encoding)) == "amount\n£5\n"


@pytest.mark.parametrize("text", ["1.2.3", "1,23.4", "12 34", "", "1e", "--1", "+-1", "NaN"])
def test_no_numbers(text):
    with pytest.raises(ValueError, match="not a number"):
        parse_number(text)


@settings(derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow])
@given(st.dates(date(2000, 1, 1), date(2060, 1, 1)), st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %B %Y"]))
def test_a_date_is_read_right_or_refused(day, spelling):
    is_ambiguous = "/" in spelling and day.day <= 12 and day.day != day.month
    if is_ambiguous:
        with pytest.raises(ValueError, match="date_order"):
            parse_day(day.strftime(spelling))
    else:
        assert parse_day(day.strftime(spelling)) == day
