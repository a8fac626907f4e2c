"""Prints the views of `finops report`."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from finops.common.days import day_ranges
from finops.common.figures import figure, printable
from finops.render.rows import MOST_TABLE_ROWS, json_text, print_rows
from finops.render.table import Table
from finops.render.text import print_table, say
from finops.terminal.summary import print_held
from finops.views import cells, notes
from finops.views.answer import Answer
from finops.views.asked_report import SUMMARIES, Asked
from finops.views.cost import Cost
from finops.views.keys import ANCESTOR
from finops.views.names import value_title
from finops.views.page import Page
from finops.views.periods import Period
from finops.views.view import Column

_log = logging.getLogger(__name__)


def print_report(asked: Asked, output: str) -> None:
    if asked.by and not asked.name:
        _print_by(asked.cost(), output)
        return
    answers = asked.answers(["teams"] if output == "csv" else SUMMARIES)
    pages = {answer.view.name: answer.page(in_cents=output == "table") for answer in answers}
    pages = {name: page for name, page in pages.items() if page.count or asked.name or not page.view.is_occasional}
    period, said = answers[0].selection.period, [one for answer in answers for one in _notes(answer, pages)]
    if output == "table":
        _print_heading(period)
        for name, page in pages.items():
            if page.count or name != "recovery":
                print_table(cells.as_table(page))
        if {"teams", "bills"} & set(pages) and asked.visit.reader.sees_all:
            print_held(asked.report, period.warehouse.currency)
        say(*said)
        return
    _warn(*(_gaps(period) if asked.period or answers[0].view.name not in SUMMARIES else []), *said)
    if len(answers) == 1:
        [page] = pages.values()
        rows = cells.file_rows(page, _file_columns(page))
        print_rows(next(rows), rows, output)
        return
    found = {
        name: [{one.name: vars(row)[one.field] for one in _file_columns(page)} for row in page.rows]
        for name, page in pages.items()
    }
    about = {
        "from": period.first,
        "to": period.last,
        "days_run": period.days_run,
        "currency": period.warehouse.currency,
    }
    print(json_text(about | found | {"days_not_run": len(period.missing)}))


def _file_columns(page: Page) -> list[Column]:
    """A summary has the order and the names of its relation, as a query on the warehouse would give them."""
    if page.view.name not in SUMMARIES:
        return list(page.view.columns)
    return sorted(
        (replace(one, name=one.field) for one in page.view.columns), key=lambda one: page.fields.index(one.name)
    )


def _notes(answer: Answer, pages: dict[str, Page]) -> list[str]:
    name = answer.view.name
    if name not in SUMMARIES:
        return answer.notes()[bool(answer.period.missing) :]
    if name != "recovery" or name not in pages:
        return []
    if not pages[name].count:
        return ["No class had a rate in this period, so nothing is over- or under-recovered."]
    return ["Recovery is worked out by month, so it also covers the other days of these months."] * bool(
        answer.widening
    )


def _print_by(cost: Cost, output: str) -> None:
    period, rows, overlap = cost.selection.period, list(cost.amounts().items()), ANCESTOR in cost.keys
    warehouse, columns = period.warehouse, cost.view.columns[: len(cost.keys)]
    said = ["A team is also in each department above it, so the rows overlap. Do not add them up."] * overlap
    said += [*notes.of_weeks(cost), *notes.of_dimensions(cost)]
    if output != "table":
        _warn(*_gaps(period), *said)
        names = [*(one.name for one in columns), "cost", "currency"]
        print_rows(names, ([*values, amount, warehouse.currency] for values, amount in rows), output)
        return
    lines: list[Sequence[object]] = [
        [*(value_title(key, one, warehouse.say) for key, one in zip(cost.keys, values, strict=True)), amount]
        for values, amount in rows[:MOST_TABLE_ROWS]
    ]
    if rest := [amount for _, amount in rows[MOST_TABLE_ROWS:]]:
        lines.append([f"{len(rest):,} more rows", *[""] * (len(columns) - 1), "" if overlap else sum(rest)])
        said.append("--format csv prints every row.")
    titles = [key.name if key.dimension else warehouse.say.word(key.name) for key in cost.keys]
    table = Table(f"By {', '.join(titles)}", lines)
    for at, key in enumerate(cost.keys):
        table.text(titles[at] if key.dimension else titles[at].capitalize(), at)
    table.number("Cost", len(columns), warehouse.places)
    if not overlap:
        table.total("Total", figure(sum((amount for _, amount in rows), Decimal(0)), warehouse.places))
    _print_heading(period)
    print_table(table)
    say(*said)


def _gaps(period: Period) -> list[str]:
    days = f"{len(period.missing)} of its {len(period.days)} days"
    return [f"The period is not whole. Not run are {days}: {day_ranges(period.missing)}."] if period.missing else []


def _print_heading(period: Period) -> None:
    say(f"{period.first} to {period.last} in {period.warehouse.currency}; days run: {period.days_run}.", *_gaps(period))


def _warn(*said: str) -> None:
    for note in said:
        _log.warning(printable(note))
