"""Our spreadsheets, as another program reads them."""

from datetime import date, datetime
from decimal import Decimal

import openpyxl

from finops.render.xlsx import FINE, Workbook


def test_numbers_dates_and_text_keep_their_kinds_and_formats(tmp_path):
    book, name = Workbook(), ' =1+1 <b a="1">&amp;</b> é😀\x07'
    rows = [[name, date(2026, 3, 31), 1e-7, Decimal("-1234567890.12")], ["", None, 0, None]]
    book.add("Lines", ["Name", "Day", "Rate", "EUR"], rows, {"Rate": FINE})
    book.add("Empty", ["Name"], [])
    book.add("Markup", ["Name"], [["<r>a&b</r>"]])
    book.save(tmp_path / "book.xlsx")
    read = openpyxl.load_workbook(tmp_path / "book.xlsx")
    sheet = read["Lines"]
    assert list(sheet.values) == [
        ("Name", "Day", "Rate", "EUR"),
        (name.replace("\x07", "\\x07"), datetime.fromisoformat("2026-03-31"), 1e-7, -1234567890.12),
        (None, None, 0, None),
    ]
    assert [(cell.data_type, cell.number_format) for cell in sheet[2]] == [
        ("s", "General"),
        ("d", "yyyy-mm-dd"),
        ("n", "#,##0.000000"),
        ("n", "#,##0.00"),
    ]
    assert (sheet["A1"].font.b, sheet["A2"].font.b, sheet.freeze_panes) == (True, False, "A2")
    assert (int(sheet.column_dimensions["A"].width), list(read["Empty"].values)) == (len(name) + 2, [("Name",)])
    assert read["Markup"]["A2"].value == "<r>a&b</r>"
