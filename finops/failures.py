"""Turns any exception into the one message and exit code that a user sees."""

import os

import duckdb

from finops.errors import FinopsError

INTERRUPTED = "The run was interrupted. What was stored and published is whole; run it again."


def as_finops_error(error: BaseException) -> FinopsError:
    if isinstance(error, FinopsError):
        return error
    if os.environ.get("FINOPS_DEBUG"):
        raise error
    if "Query interrupted" in str(error):
        return FinopsError(INTERRUPTED)
    said = str(error).strip().partition("\n")[0]
    if isinstance(error, OSError | duckdb.IOException):
        return FinopsError(f"A file could not be read or written: {said}. Check the free space and the permissions.")
    if isinstance(error, MemoryError | duckdb.OutOfMemoryException):
        return FinopsError("The run needs more memory. Raise memory_limit in finops.yaml.")
    return FinopsError(f"Unexpected {type(error).__name__}: {said}. Set FINOPS_DEBUG=1 for a traceback, and report it.")
