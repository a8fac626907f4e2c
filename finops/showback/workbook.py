"""A team's statement as a spreadsheet, with every line and real numbers and dates."""

from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path

from openpyxl import Workbook
from openpyxl.styles import Font
from openpyxl.worksheet.worksheet import Worksheet

from finops.common.figures import printable
from finops.config.settings import Settings
from finops.schema.charges import SECTIONS
from finops.showback.statement import Statement
from finops.showback.wording import WASTE_KINDS

_MONEY, _FINE, _WHOLE = "#,##0.00", "#,##0.000000", "#,##0"
Column = tuple[str, int, str]
"""A title, a width and a number format."""


def write_workbook(statement: Statement, settings: Settings, status: str, path: Path) -> None:
    book, money = Workbook(), settings.currency
    book.remove(book.worksheets[0])
    _fill(
        book.create_sheet("Summary"), [("Statement", 58, ""), ("", 26, _MONEY)], _summary(statement, settings, status)
    )
    _fill(
        book.create_sheet("Lines"),
        [
            ("Section", 22, ""),
            ("Item", 44, ""),
            ("Detail", 20, ""),
            ("Quantity", 18, _FINE),
            ("Unit", 16, ""),
            ("Rate", 14, _FINE),
            (money, 14, _MONEY),
        ],
        [
            [
                SECTIONS[line["section"]],
                *(line[key] for key in ("title", "detail", "quantity", "unit", "rate", "amount")),
            ]
            for line in statement.lines
        ],
    )
    days = [[row["day"], row["cost"]] for row in statement.rows("subject_day")]
    _fill(book.create_sheet("Days"), [("Day", 14, ""), (money, 14, _MONEY)], days)
    _fill(
        book.create_sheet("Models"),
        [
            ("Model", 30, ""),
            ("Requests", 14, _WHOLE),
            ("Input tokens", 18, _WHOLE),
            ("Output tokens", 18, _WHOLE),
            (money, 14, _MONEY),
            ("Per 1M tokens", 16, _FINE),
        ],
        [
            [row[key] for key in ("model", "requests", "input_tokens", "output_tokens", "cost", "cost_per_1m_tokens")]
            for row in statement.tokens
        ],
    )
    _fill(
        book.create_sheet("Waste"),
        [
            ("Namespace", 22, ""),
            ("Workload", 30, ""),
            ("Kind", 18, ""),
            ("GPU-hours", 12, _MONEY),
            (money, 14, _MONEY),
            ("Advice", 90, ""),
        ],
        [
            [row["namespace"], row["workload"], WASTE_KINDS[row["kind"]], row["gpu_hours"], row["cost"], row["advice"]]
            for row in statement.advice
        ],
    )
    book.save(path)


def _summary(statement: Statement, settings: Settings, status: str) -> list[list[object]]:
    month, change, use = statement.month, statement.change, statement.use
    budget = month.budgets.get(statement.name, {})
    facts = {
        "Organisation": settings.organisation,
        "Team": statement.name,
        "Cost centre": month.cost_centres[statement.name],
        "First day": month.report.first,
        "Last day": month.report.last,
        "Status": status,
        "Currency": settings.currency,
        "Total": statement.total,
        "Of which you control": statement.controlled,
        "Of which spread onto you": statement.spread,
        "Of which adjustments and corrections": statement.adjusted or None,
        "Change from last month" + (", pro rata" if month.report.scale != 1 else ""): change and change.amount,
        "Reserved but unused": use and use["unused_cost"],
        "Per 1M tokens": statement.cost_per_1m_tokens,
        "Budget": budget.get("budget"),
        "Forecast": budget.get("forecast"),
        **statement.uncertainties,
    }
    return [[title, value] for title, value in facts.items() if value is not None]


def _fill(sheet: Worksheet, columns: Sequence[Column], rows: Iterable[Sequence[object]]) -> None:
    for number, (title, width, _) in enumerate(columns, 1):
        heading = sheet.cell(1, number, title)
        heading.font = Font(bold=True)
        sheet.column_dimensions[heading.column_letter].width = width
    sheet.freeze_panes = "A2"
    for line, row in enumerate(rows, 2):
        for number, value in enumerate(row, 1):
            cell = sheet.cell(line, number)
            if isinstance(value, date):
                cell.value, cell.number_format = value, "yyyy-mm-dd"
            elif isinstance(value, Decimal | float | int):
                cell.value, cell.number_format = float(value), columns[number - 1][2]
            elif value is not None:
                # Text that starts with = would otherwise be stored as a formula.
                cell.value, cell.data_type = printable(value), "s"
