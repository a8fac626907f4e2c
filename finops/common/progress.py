"""Tracks how far the long work of this process has come. The work only notes it, and `finops run` shows it."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

_under_way: list[Callable[[], str]] = []
_asking = threading.RLock()


@contextmanager
def watched(describe: Callable[[], str]) -> Iterator[None]:
    """`describe` is called from another thread, and only while the block lasts."""
    _under_way.append(describe)
    try:
        yield
    finally:
        with _asking:
            _under_way.remove(describe)


def counted(items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    """An item is done once the next is asked for."""
    total, done = len(items) if isinstance(items, Sized) else total, 0
    with watched(lambda: "" if total == 1 else f"{done:,}{f' of {total:,}' if total else ''} {what}"):
        for item in items:
            yield item
            done += 1


def under_way() -> str:
    """Returns a text such as `3 of 31 days priced, 12 of 40 tables`."""
    with _asking:
        return ", ".join(filter(None, (describe() for describe in list(_under_way))))
