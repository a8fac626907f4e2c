"""Rows that add up others, which must not be booked a second time."""

import logging
import re
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal

from finops.config.spreadsheet import Row

_log = logging.getLogger(__name__)

_WORD = r"((grand|sub|running|overall)[- ]?)?(totals?|totale|totaal|sum|summe|suma|gesamt(summe)?|zwischensumme)|Σ|合計"
_ALONE = re.compile(rf"\W*({_WORD})\W*", re.IGNORECASE)
_IN_PHRASE = re.compile(rf"\W*({_WORD})[ :(].*|.* ({_WORD})\W*", re.IGNORECASE)
_COUNT = re.compile(r"[\d.,]+( \w+)?")
_DATED_TOTALS = "amount"
"""Only beside this column can a total have a date. In the register, a row with a date is a node."""


def without_totals(
    rows: Sequence[Row], money: str, dated_by: str, names: Collection[str], number: Callable[[str], Decimal | None]
) -> list[Row]:
    """One that its rows do not add up to, or that has all that an entry needs, is not skipped in silence."""
    kept: list[Row] = []
    so_far, at_last_total = Decimal(0), Decimal(0)
    real_names = {name.lower() for name in names}
    for row in rows:
        amount = number(row.cells.get(money, ""))
        agrees = bool(kept) and amount in (so_far, so_far - at_last_total)
        label = _label(row, real_names)
        if label is not None and _is_total(row, label, money, dated_by, agrees=agrees):
            could_be_booked = dated_by in row.cells and row.header.names[label] in (None, "description")
            if amount is not None and (could_be_booked or not agrees):
                _log.warning(
                    f"{row.path}, row {row.number} is skipped as a total. It says {amount:f}, and the {money} cells "
                    f"above it add up to {so_far:f}."
                )
            at_last_total = so_far
        else:
            kept.append(row)
            so_far += amount or 0
    return kept


def _label(row: Row, real_names: Collection[str]) -> int | None:
    """The position of the cell that calls the row a total."""
    cells = {at: cell for at in range(len(row.header.names)) if (cell := row.at(at)).lower() not in real_names}
    return next((at for form in (_ALONE, _IN_PHRASE) for at, cell in cells.items() if form.fullmatch(cell)), None)


def _is_total(row: Row, label: int, money: str, dated_by: str, *, agrees: bool) -> bool:
    column, is_alone = row.header.names[label], bool(_ALONE.fullmatch(row.at(label)))
    if column == dated_by:
        return True
    if dated_by not in row.cells:
        # 'Total support contract', with a team, only lacks its date.
        rest = [cell for name, cell in row.cells.items() if name not in (column, money, "currency")]
        return is_alone or all(map(_COUNT.fullmatch, rest))
    if money != _DATED_TOTALS or not is_alone:
        return False
    if column == "description" and not agrees and ("team" in row.cells or "pool" in row.cells):
        raise row.error(column, "calls the row a total, which is not that of the rows above. Delete or reword it")
    return agrees or column is not None
