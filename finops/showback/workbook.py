"""A statement as a spreadsheet, with real numbers and dates."""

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
from finops.showback.department import Department
from finops.showback.statement import Statement, UnusedInTokens, total_of
from finops.showback.wording import LOWER_BOUND, TOKEN_MIX, WASTE_KINDS, name_text

_MONEY, _FINE, _WHOLE = "#,##0.00", "#,##0.000000", "#,##0"
_ROWS_A_SHEET = 2**20 - 1
_MOST_ADVICE = 10_000
Column = tuple[str, int, str]
"""A title, a width and a number format."""
Facts = dict[str, object]


def write_workbook(statement: Statement, settings: Settings, status: str, path: Path) -> None:
    book, money = Workbook(), settings.currency
    book.remove(book.worksheets[0])
    _fill(book, "Summary", [("Statement", 58, ""), ("", 26, _MONEY)], _summary(statement, settings, status))
    sections = {key: statement.to_reader(title) for key, title in SECTIONS.items()}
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
                sections[line["section"]],
                *(line[key] for key in ("title", "detail", "quantity", "unit", "rate", "amount")),
            ]
            for line in statement.lines
        ],
    )
    _fill(book, "Days", [("Day", 14, ""), (money, 14, _MONEY)], statement.days.items())
    if statement.team:
        _fill_models(book, statement, money)
    _fill(
        book,
        "Waste",
        [
            (statement.say("Namespace"), 22, ""),
            (statement.say("Workload"), 30, ""),
            ("Kind", 18, ""),
            ("GPU-hours", 12, _MONEY),
            (money, 14, _MONEY),
            ("Advice", 90, ""),
        ],
        _waste(statement.advice),
    )
    _fill_dimensions(book, statement, money)
    book.save(path)


def write_department_workbook(department: Department, settings: Settings, status: str, path: Path) -> None:
    """The sheet Teams has no subtotals, so its column adds up to the total."""
    book, money = Workbook(), settings.currency
    book.remove(book.worksheets[0])
    facts = _heading(department, settings, status) | _change(department) | _corrections(department)
    facts |= _budgets(department)
    _fill(book, "Summary", [("Statement", 58, ""), ("", 26, _MONEY)], _known(facts))
    changes: list[Column] = [(title, 24, _MONEY) for title in _change(department) if department.change]
    _fill(
        book,
        "Teams",
        [("Team", 30, ""), ("In", 40, ""), ("When", 22, ""), (money, 14, _MONEY), *changes],
        [
            [one.name, " > ".join(one.path[: one.depth]), one.when or None, one.amount, *[one.change] * len(changes)]
            for one in department.branches
            if not one.is_department
        ],
    )
    kinds = [[row["title"], row["detail"], row["amount"]] for row in department.kinds]
    _fill(book, "Kinds", [("Section", 34, ""), ("Detail", 20, ""), (money, 14, _MONEY)], kinds)
    _fill(book, "Days", [("Day", 14, ""), (money, 14, _MONEY)], department.days.items())
    _fill_dimensions(book, department, money)
    book.save(path)


def _fill_models(book: Workbook, statement: Statement, money: str) -> None:
    unused = statement.unused_by_model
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
            ("Unused serving capacity", 24, _MONEY),
            ("Note", 40, ""),
        ],
        [
            [row[key] for key in ("model", "requests", "input_tokens", "output_tokens", "cost", "cost_per_1m_tokens")]
            + _unused(unused.get(row["model"]))
            for row in statement.tokens
        ],
    )


def _fill_dimensions(book: Workbook, statement: Statement | Department, money: str) -> None:
    if statement.dimensions:
        values = statement.month.dimensions.every_value(statement.subject, statement.total)
        _fill(book, "Dimensions", [("Dimension", 26, ""), ("Value", 44, ""), (money, 14, _MONEY)], values)


def _heading(statement: Statement | Department, settings: Settings, status: str) -> Facts:
    scope = statement.subject[0]
    return {
        "Organisation": settings.organisation,
        statement.month.report.words([statement.name.partition("/")[0]])(scope.capitalize()): statement.name,
        "Cost centre": None if scope == "namespace" else statement.cost_centre,
        "First day": statement.month.report.first,
        "Last day": statement.month.report.last,
        "Status": status,
        "Currency": settings.currency,
        "Total": statement.total,
    }


def _change(statement: Statement | Department) -> Facts:
    basis = ", pro rata" if statement.month.report.scale != 1 else ""
    return {f"Change from last month{basis}": statement.change and statement.change.amount}


def _corrections(statement: Statement | Department) -> Facts:
    change = statement.change
    return {
        "Corrections booked this month, not in the change": (change and change.corrections) or None,
        "Corrections booked last month, not in the change": (change and change.earlier_corrections) or None,
    }


def _budgets(statement: Statement | Department) -> Facts:
    row = statement.outlook or {}
    facts: Facts = {"Budget": row.get("budget"), "Forecast": row.get("forecast")}
    for budget in statement.budgets:
        if budget.is_yearly:
            facts |= {
                "Fiscal year": budget.period,
                "Year's budget": budget.amount,
                "Year's cost so far": budget.cost,
                "Year's forecast": row["year_forecast"],
                "Days missing from the year": budget.gap or None,
            }
        facts["Year against its budget" if budget.is_yearly else "Month against its budget"] = budget.verdict
    return facts


def _unused(unused: UnusedInTokens | None) -> list[object]:
    """An amount, and what must be said about it."""
    if unused and unused.amount is None:
        return [None, "unknown"]
    return [unused and unused.amount, LOWER_BOUND if unused and unused.is_lower_bound else None]


def _known(facts: Facts) -> list[list[object]]:
    return [[title, value] for title, value in facts.items() if value is not None]


def _summary(statement: Statement, settings: Settings, status: str) -> list[list[object]]:
    month, use = statement.month, statement.use
    unused, doubt = _unused(statement.unused_in_tokens)
    facts = _heading(statement, settings, status) | {
        "Of which you control": None if statement.is_pseudo_team else statement.controlled,
        "Of which unused capacity of models that others serve": statement.unused_by_others or None,
        statement.to_reader("Of which spread onto you"): statement.spread,
        "Of which adjustments and corrections": statement.adjusted or None,
        **_change(statement),
        **_corrections(statement),
        "Reserved but unused": use and use["unused_cost"],
        statement.to_reader("Unused serving capacity in your tokens"): unused,
        "Note on unused serving capacity": doubt,
        "Per 1M tokens": statement.cost_per_1m_tokens,
        "Note on the cost per 1M tokens": statement.cost_per_1m_tokens and statement.to_reader(TOKEN_MIX),
        **_budgets(statement),
        "The teams below it, and any budget, are in": "department.xlsx" if statement.is_department else None,
        **statement.uncertainties,
    }
    if statement.summed:
        flag = "team" if statement.team else "account" if statement.say.is_jobs_only else "namespace"
        facts["Smaller lines that the sheet Lines shows as sums"] = f"{statement.summed:,}"
        facts["Every line is in"] = f"finops explain --{flag} NAME --month {month.report.month} --json"
    return _known(facts)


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
