"""Divides days into the ranges that the daily stages work on. Small days share one, and a large day has its own."""

from datetime import date

from finops.store.data_folder import DataFolder, is_large

_MOST_DAYS = 40
_MOST_BYTES = 5 * 2**20


def ranges(data: DataFolder, days: list[date]) -> list[list[date]]:
    found: list[list[date]] = []
    total = 0
    for day in days:
        if is_large(size := data.input_bytes(day)):
            # It overfills its range, so that no other day joins it.
            size = _MOST_BYTES + 1
        if not found or len(found[-1]) == _MOST_DAYS or total + size > _MOST_BYTES:
            found.append([])
            total = 0
        found[-1].append(day)
        total += size
    return found
