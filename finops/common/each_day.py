"""Works through days in order, two at a time."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from typing import TypeVar

from finops.common.progress import counted

T = TypeVar("T")


def each_day(days: list[date], work: Callable[[date], T], what: str, at_once: int = 2) -> Iterator[tuple[date, T]]:
    """A small day spends its time planning queries on one core, so a second one comes almost free."""
    if len(days) < 2 or at_once < 2:
        yield from ((day, work(day)) for day in counted(days, what))
        return
    with ThreadPoolExecutor(at_once) as pool:
        try:
            yield from counted(zip(days, pool.map(work, days), strict=True), what, len(days))
        finally:
            pool.shutdown(cancel_futures=True)
