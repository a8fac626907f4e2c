"""Reads a meter's files, which are tables as people and reporting tools save them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import partial
from pathlib import Path

from finops.common.csv_text import header_key
from finops.common.days import DAY
from finops.config.fields import folded
from finops.config.meters import Meter
from finops.config.spelling import evident_date_order, parse_day, parse_number
from finops.config.split_numbers import refuse_split_numbers
from finops.config.spreadsheet import Row, is_marked_as_note, read_sheet
from finops.config.total_rows import without_totals
from finops.config.workspace import Workspace

MOST = 10**18
"""No reading may be larger."""
_TIME_TITLE = re.compile(r"(.*[ _])?(date|day|time|timestamp|hour|datum|as of)( .*)?", re.IGNORECASE)
_DAY_TITLES = ("date", "day", "datum", "asof", "reportdate")
_SIZE = re.compile(r"(?<![a-z])([kmgtpe]i?b|[kmgt]?bytes)(?![a-z])")
_NO_NAME = "(blank)"
"""A pivot table writes this for the rows without a name."""


class MeterTable:
    def __init__(self, workspace: Workspace, meter: Meter, unit: str) -> None:
        settings = workspace.settings
        self._fields, self._unit, self._spelling = meter.fields, unit, settings.spreadsheets
        self._teams = [*settings.teams.directory, *settings.teams.aliases]

    def read(self, paths: Sequence[Path], day: date) -> dict[str, Decimal]:
        """Returns each name's quantity. A name's rows add up within one table, such as one for each of its folders."""
        quantities: dict[str, Decimal] = defaultdict(Decimal)
        first_rows: dict[str, Row] = {}
        for row in (row for path in paths for row in self._rows(path, day)):
            name = row.cells.get(self._fields.team, "").replace(_NO_NAME, "")
            self._refuse_second_reading(first_rows.setdefault(folded(name), row), row)
            quantities[name] += self._quantity(row)
        return quantities

    def _rows(self, path: Path, day: date) -> list[Row]:
        fields = self._fields
        sheet = read_sheet(path, fields.titles, [], {})
        for row in sheet.comments:
            if re.match(r"#\S", row.cells.get(fields.team, "")) and fields.quantity in row.cells:
                raise row.error(fields.team, "begins with #, and may be a comment. Remove the #, or delete the row")
        titled, own = (_SIZE.findall(text.lower()) for text in (fields.quantity, self._unit))
        if sheet.rows and titled and own and titled != own:
            problem = f"has another unit in its title than the service's {self._unit}"
            raise sheet.rows[0].error(fields.quantity, f"{problem}. Convert the column, or mend the service's `unit`")
        rows = self._of_day(sheet.rows, fields.date, day) if fields.date else sheet.rows
        for row in [] if fields.date else rows:
            self._refuse_other_day(row, day)
        if sheet.separator == ",":
            refuse_split_numbers(rows, fields.quantity, fields.team, self._spelling.decimal_mark)
        rows = without_totals(rows, fields.quantity, "", self._teams, self._number)
        for row in rows[-1:] if len(rows) > 1 and fields.team not in rows[-1].cells else []:
            if self._quantity(row) == sum(map(self._quantity, rows[:-1])):
                raise row.error(fields.team, "is empty, and the row may be a total. Fill it in, or delete the total")
        return rows

    def _of_day(self, rows: list[Row], column: str, day: date) -> list[Row]:
        """Returns the day's rows, without the total of all days."""
        undated = [row for row in rows if not re.search(r"\d", row.cells.get(column, ""))]
        if undated:
            rows = without_totals(rows, self._fields.quantity, column, self._teams, self._number)
        order = self._spelling.date_order or evident_date_order(row.cells.get(column, "") for row in rows)
        of_day = [row for row in rows if row.required(column, partial(parse_day, order=order)) == day]
        return [replace(row, cells={key: row.cells[key] for key in row.cells if key != column}) for row in of_day]

    def _refuse_other_day(self, row: Row, day: date) -> None:
        """A report may be written just before or after midnight, so only one of a further day is stale."""
        for at, title in enumerate(row.header.titles):
            with suppress(ValueError):
                is_day = row.header.names[at] is None and header_key(title) in _DAY_TITLES
                if is_day and abs(parse_day(row.at(at), self._spelling.date_order) - day) > DAY:
                    raise row.error(
                        title,
                        f"says {row.at(at)}, and the file is named for {day}. Save that day's report, name the column "
                        f"as fields.date, or call it 'Note: {title}' if it means something else",
                    )

    def _refuse_second_reading(self, first: Row, row: Row) -> None:
        """Two reports of one day, as from a copied file or an hourly job, must not add up."""
        if first.header is not row.header:
            where = f"row {first.number}" + (f" of {first.path}" if first.path != row.path else "")
            raise row.error(self._fields.team, f"is also in another table, at {where}. Keep one report for each day")
        for at, title in enumerate(row.header.titles):
            is_unread = row.header.names[at] is None and not is_marked_as_note(title)
            if is_unread and _TIME_TITLE.fullmatch(title) and first.at(at) != row.at(at):
                raise row.error(
                    title,
                    f"differs from row {first.number} of the same team, so the two may be readings of different "
                    f"times. Keep one a day, name the column as fields.date, or call it 'Note: {title}' to add them up",
                )

    def _quantity(self, row: Row) -> Decimal:
        for at, title in enumerate(row.header.titles):
            is_unit = row.header.names[at] is None and title.lower() in ("unit", "units")
            if is_unit and row.at(at) and row.at(at).lower() != self._unit.lower():
                raise row.error(title, f"says {row.at(at)}, and the service is in {self._unit}. Convert the row")
        return row.required(self._fields.quantity, self._parsed)

    def _parsed(self, text: str) -> Decimal:
        number = re.sub(rf"(?i)(?<=\d) ?{re.escape(self._unit)}$", "", text)
        if re.fullmatch(r"[\d., ]+[^\W\d]+", number):
            raise ValueError(
                f"'{text}' is not in {self._unit}, the service's unit. Convert it, and write only the number"
            )
        quantity = parse_number(number, self._spelling.decimal_mark)
        if quantity < 0:
            raise ValueError(f"'{text}' is negative. Give what the team has, and book a credit in adjustments.csv")
        if quantity > MOST:
            raise ValueError(f"'{text}' is above {MOST:.0e}. Count the service in a larger unit")
        return quantity

    def _number(self, text: str) -> Decimal | None:
        try:
            return self._parsed(text)
        except ValueError:
            return None
