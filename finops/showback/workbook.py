"""A team's statement as a spreadsheet, with real numbers and dates."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path

from openpyxl import Workbook
from openpyxl.styles import Font
from openpyxl.worksheet.worksheet import Worksheet

from finops.config.settings import Settings
from finops.engine.database import Rows
from finops.schema.charges import SECTIONS
from finops.showback.statement import Statement, total_of
from finops.showback.wording import WASTE_KINDS, name_text

_MONEY, _FINE, _WHOLE = "#,##0.00", "#,##0.000000", "#,##0"
_ROWS_A_SHEET = 2**20 - 1
_MOST_ADVICE = 10_000
Column = tuple[str, int, str]
"""A title, a width and a number format."""


def write_workbook(statement: Statement, settings: Settings, status: str, path: Path) -> None:
    book, money = Workbook(), settings.currency
    book.remove(book.worksheets[0])
    _fill(book, "Summary", [("Statement", 58, ""), ("", 26, _MONEY)], _summary(statement, settings, status))
    _fill(
        book,
        "Lines",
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
    _fill(book, "Days", [("Day", 14, ""), (money, 14, _MONEY)], days)
    _fill(
        book,
        "Models",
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
        book,
        "Waste",
        [
            ("Namespace", 22, ""),
            ("Workload", 30, ""),
            ("Kind", 18, ""),
            ("GPU-hours", 12, _MONEY),
            (money, 14, _MONEY),
            ("Advice", 90, ""),
        ],
        _waste(statement.advice),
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
    if statement.summed:
        facts["Smaller lines that the sheet Lines shows as sums"] = f"{statement.summed:,}"
        facts["Every line is in"] = f"finops explain --team NAME --month {month.report.month} --json"
    return [[title, value] for title, value in facts.items() if value is not None]


def _waste(advice: Rows) -> Iterator[list[object]]:
    for row in advice[:_MOST_ADVICE]:
        yield [
            row["namespace"],
            row["workload"],
            WASTE_KINDS[row["kind"]],
            row["gpu_hours"],
            row["cost"],
            row["advice"],
        ]
    if rest := advice[_MOST_ADVICE:]:
        title, where = f"{len(rest):,} smaller lines", "All are in the table waste of finops.duckdb."
        yield [None, title, None, sum(row["gpu_hours"] for row in rest), total_of(rest), where]


def _fill(book: Workbook, name: str, columns: Sequence[Column], rows: Iterable[Sequence[object]]) -> None:
    """What does not fit a sheet goes on in the next, such as `Lines 2`."""
    sheet = _start_sheet(book, name, columns)
    for count, row in enumerate(rows):
        if count and count % _ROWS_A_SHEET == 0:
            sheet = _start_sheet(book, f"{name} {count // _ROWS_A_SHEET + 1}", columns)
        for number, value in enumerate(row, 1):
            cell = sheet.cell(count % _ROWS_A_SHEET + 2, number)
            if isinstance(value, date):
                cell.value, cell.number_format = value, "yyyy-mm-dd"
            elif isinstance(value, Decimal | float | int):
                cell.value, cell.number_format = float(value), columns[number - 1][2]
            elif value is not None:
                # Text that starts with = would otherwise be stored as a formula.
                cell.value, cell.data_type = name_text(value), "s"


def _start_sheet(book: Workbook, name: str, columns: Sequence[Column]) -> Worksheet:
    sheet: Worksheet = book.create_sheet(name)
    sheet.freeze_panes = "A2"
    for number, (title, width, _) in enumerate(columns, 1):
        heading = sheet.cell(1, number, title)
        heading.font = Font(bold=True)
        sheet.column_dimensions[heading.column_letter].width = width
    return sheet
