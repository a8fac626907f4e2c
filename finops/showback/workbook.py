"""A statement as a spreadsheet, with real numbers and dates."""

from collections.abc import Iterator
from pathlib import Path

from finops.config.settings import Settings
from finops.render.xlsx import FINE, WHOLE, Workbook
from finops.schema.charges import SECTIONS
from finops.views.cells import add_sheet
from finops.views.statements.department import Department
from finops.views.statements.rows import Advice, UnusedInTokens
from finops.views.statements.statement import Statement
from finops.views.wording import LOWER_BOUND, STAND_INS, TOKEN_MIX, WASTE_KINDS, name_title, subject_title, team_title

_MOST_ADVICE = 10_000
_COUNTS = ("Requests", "Input tokens", "Output tokens")
_FORMATS = dict.fromkeys(_COUNTS, WHOLE) | dict.fromkeys(("Quantity", "Rate", "Per 1M tokens"), FINE)
Facts = dict[str, object]


def write_workbook(statement: Statement, settings: Settings, status: str, path: Path) -> None:
    book, money, say = Workbook(), settings.currency, statement.say
    book.add("Summary", ["Statement", ""], _summary(statement, settings, status))
    sections = {key: say(title) for key, title in SECTIONS.items()}
    lines = [
        [sections[line.section], line.title, line.detail, line.quantity, line.unit, line.rate, line.amount]
        for line in statement.lines
    ]
    book.add("Lines", ["Section", "Item", "Detail", "Quantity", "Unit", "Rate", money], lines, _FORMATS)
    book.add("Days", ["Day", money], statement.days.items())
    if statement.team:
        titles = ["Model", *_COUNTS, money, "Per 1M tokens", "Unused serving capacity", "Note"]
        titles += ["Unit", "Quantity", "Weights"]
        book.add("Models", titles, _models(statement), _FORMATS)
    titles = [say("$Namespace"), say("$Workload"), "Kind", "GPU-hours", money, "Advice"]
    book.add("Waste", titles, _waste(statement.advice))
    _fill_dimensions(book, statement, money)
    if reasons := [[row.text, row.amount] for row in statement.reasons]:
        book.add("Corrections", ["For", money], reasons)
    for part in statement.views:
        add_sheet(book, part.view.name.capitalize(), part)
    book.save(path)


def write_department_workbook(department: Department, settings: Settings, status: str, path: Path) -> None:
    """The sheet Teams has no subtotals, so its column adds up to the total."""
    book, money = Workbook(), settings.currency
    facts = _heading(department, settings, status) | _change(department) | _corrections(department)
    book.add("Summary", ["Statement", ""], _known(facts | _budgets(department)))
    changes = list(_change(department)) if department.change else []
    teams = [
        [team_title(one.name), " > ".join(map(team_title, one.path[: one.depth])), one.when or None, one.amount]
        + [one.change] * len(changes)
        for one in department.branches
        if not one.is_department
    ]
    book.add("Teams", ["Team", "In", "When", money, *changes], teams)
    book.add("Kinds", ["Section", "Detail", money], [[row.title, row.detail, row.amount] for row in department.kinds])
    book.add("Days", ["Day", money], department.days.items())
    _fill_dimensions(book, department, money)
    book.save(path)


def _models(statement: Statement) -> Iterator[list[object]]:
    for row in statement.tokens:
        figures = (row[key] for key in ("requests", "input_tokens", "output_tokens", "cost", "cost_per_1m_tokens"))
        unused = _unused(statement.unused_by_model.get(row["model"]))
        yield [name_title(row["model"]), *figures, *unused, row["unit"], row["quantity"], row["weights"]]


def _fill_dimensions(book: Workbook, statement: Statement | Department, money: str) -> None:
    if values := [(name, STAND_INS.get(value, value), amount) for name, value, amount in statement.every_value()]:
        book.add("Dimensions", ["Dimension", "Value", money], values)


def _heading(statement: Statement | Department, settings: Settings, status: str) -> Facts:
    scope, say = statement.scope, statement.month.report.words([statement.name.partition("/")[0]])
    return {
        "Organisation": settings.organisation,
        say.word(scope.capitalize()): subject_title(statement.name),
        "Cost centre": None if scope == "namespace" else team_title(statement.cost_centre),
        "First day": statement.month.report.first,
        "Last day": statement.month.report.last,
        "Status": status,
        "Currency": settings.currency,
        "Total": statement.total,
    }


def _change(statement: Statement | Department) -> Facts:
    basis = ", pro rata" if statement.month.report.scale != 1 else ""
    return {f"Change from last month{basis}": statement.change and statement.change.change}


def _corrections(statement: Statement | Department) -> Facts:
    change = statement.change
    return {
        "Corrections booked this month, not in the change": (change and change.corrections) or None,
        "Corrections booked last month, not in the change": (change and change.earlier_corrections) or None,
    }


def _budgets(statement: Statement | Department) -> Facts:
    if not (outlook := statement.outlook):
        return {}
    facts: Facts = {"Budget": outlook.budget, "Forecast": outlook.forecast}
    for budget in statement.budgets:
        if budget.is_yearly:
            facts |= {
                "Fiscal year": budget.period,
                "Year's budget": budget.amount,
                "Year's cost so far": budget.cost,
                "Year's forecast": outlook.year_forecast,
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
    month, use, figures = statement.month, statement.use, statement.figures
    unused, doubt = _unused(statement.unused_in_tokens)
    facts = _heading(statement, settings, status) | {
        "Of which you control": None if statement.is_pseudo_team else figures.controlled,
        "Of which unused capacity of models that others serve": figures.unused_by_others or None,
        statement.say("Of which spread onto $you"): figures.spread,
        "Of which adjustments and corrections": figures.adjusted or None,
        **_change(statement),
        **_corrections(statement),
        "Reserved but unused": use and use.unused_cost,
        statement.say("Unused serving capacity in $your tokens"): unused,
        "Note on unused serving capacity": doubt,
        "Per 1M tokens": figures.cost_per_1m_tokens,
        "Note on the cost per 1M tokens": figures.cost_per_1m_tokens and statement.say(TOKEN_MIX),
        **_budgets(statement),
        "The teams below it, and any budget, are in": "department.xlsx" if statement.is_department else None,
        **statement.uncertainties,
    }
    if figures.summed:
        flag = "team" if statement.team else "account" if statement.say.is_jobs_only else "namespace"
        facts["Smaller lines that the sheet Lines shows as sums"] = f"{figures.summed:,}"
        facts["Every line is in"] = f"finops explain --{flag} NAME --month {month.report.month} --json"
    return _known(facts)


def _waste(advice: list[Advice]) -> Iterator[list[object]]:
    for row in advice[:_MOST_ADVICE]:
        names = map(name_title, (row.namespace, row.workload))
        yield [*names, WASTE_KINDS[row.kind], row.gpu_hours, row.cost, row.advice]
    if rest := advice[_MOST_ADVICE:]:
        title, where = f"{len(rest):,} smaller lines", "All are in the table waste of finops.duckdb."
        yield [None, title, None, sum(row.gpu_hours for row in rest), sum(row.cost for row in rest), where]
