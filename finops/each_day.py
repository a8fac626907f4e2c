"""Works through days in order, two at a time where they are small."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from typing import TypeVar

T = TypeVar("T")

_SMALL_DAY_SECONDS = 3


def each_day(days: list[date], work: Callable[[date], T]) -> Iterator[tuple[date, T]]:
    """A small day spends its time planning queries on one core. A large one uses all cores, and the memory too."""
    if not days:
        return
    started = time.monotonic()
    yield days[0], work(days[0])
    if time.monotonic() - started > _SMALL_DAY_SECONDS:
        yield from ((day, work(day)) for day in days[1:])
        return
    with ThreadPoolExecutor(max_workers=2) as pool:
        try:
            yield from zip(days[1:], pool.map(work, days[1:]), strict=True)
        finally:
            pool.shutdown(cancel_futures=True)
