"""Turns any exception into the one message and exit code that a user sees."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from finops.common.errors import FinopsError, RunInterruptedError

_DISK_FAULTS = ("No space left", "Disk quota exceeded", "File too large", "Read-only file system")


@contextmanager
def collecting(failures: list[FinopsError]) -> Iterator[None]:
    """Adds the block's failure to the list, so that the caller can go on. An interruption still ends the run."""
    try:
        yield
    except Exception as error:
        if isinstance(failure := as_finops_error(error), RunInterruptedError):
            raise failure from None
        failures.append(failure)


def is_interrupted_query(error: BaseException) -> bool:
    return "Query interrupted" in str(error)


def as_finops_error(error: BaseException) -> FinopsError:
    if isinstance(error, FinopsError):
        return error
    if os.environ.get("FINOPS_DEBUG"):
        raise error
    if is_interrupted_query(error):
        return RunInterruptedError()
    said = str(error).strip().partition("\n")[0]
    if isinstance(error, OSError | duckdb.IOException) or any(fault in said for fault in _DISK_FAULTS):
        return FinopsError(f"A file could not be read or written: {said}. Check the free space and the permissions.")
    if isinstance(error, MemoryError | duckdb.OutOfMemoryException):
        return FinopsError("The run needs more memory. Raise memory_limit in finops.yaml.")
    return FinopsError(f"Unexpected {type(error).__name__}: {said}. Set FINOPS_DEBUG=1 for a traceback, and report it.")
