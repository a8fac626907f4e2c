"""This module reads times and durations as sacct prints them."""

import re
from datetime import datetime
from functools import lru_cache
from itertools import product
from zoneinfo import ZoneInfo

from finops.sources.slurm.answer import LAST_SECOND, FieldError

PossibleTimes = tuple[int, ...]
"""A printed time stands for one Unix time, for two where the clocks change, and for none if it is unset."""

_UNSET = frozenset(("", "Unknown", "None", "0", "N/A"))
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?( ?(Z|[+-]\d\d:?\d\d))?", re.ASCII)
_DURATION = re.compile(r"(?:(\d{1,5})-)?(?:(\d{1,6}):)?(\d{1,2}):(\d\d)(?:\.\d+)?", re.ASCII)
_NO_LIMIT = ("", "unlimited", "partition_limit", "invalid")


def is_local(text: str) -> bool:
    return (found := _ISO.fullmatch(text)) is not None and not found[2]


def possible_times(text: str, zone: ZoneInfo, column: str) -> PossibleTimes:
    if text in _UNSET:
        return ()
    if text.isascii() and text.isdigit() and 9 <= len(text) <= 10 and int(text) <= LAST_SECOND:
        return (int(text),)
    if found := _on_clock(text, zone):
        return found
    raise FieldError(f"its {column} is neither a time such as 2026-03-02T08:00:00 nor Unix seconds")


@lru_cache(maxsize=2**17)
def _on_clock(text: str, zone: ZoneInfo) -> PossibleTimes:
    try:
        moment = datetime.fromisoformat(text) if _ISO.fullmatch(text) else None
    except ValueError:
        return ()
    if moment is None or not 1970 < moment.year < 2106:
        return ()
    if moment.tzinfo:
        return (int(moment.timestamp()),)
    return tuple(sorted({int(moment.replace(tzinfo=zone, fold=fold).timestamp()) for fold in (0, 1)}))


def resolve_times(
    submit: PossibleTimes, start: PossibleTimes, end: PossibleTimes, lasted: int | None
) -> tuple[int | None, int, int | None, bool]:
    """Returns submit, start, end, and whether they are a guess. Their order and the job's length mostly decide."""
    if len(submit) < 2 and len(start) < 2 and len(end) < 2:
        return submit[0] if submit else None, start[0], end[0] if end else None, False
    spans: list[tuple[int, int | None]] = list(product(start, end or [None]))
    spans = [one for one in spans if one[1] is None or one[0] <= one[1]] or spans
    spans = [one for one in spans if one[1] is not None and one[1] - one[0] == lasted] or spans
    spans = [one for one in spans if not submit or submit[0] <= one[0]] or spans
    return submit[0] if submit else None, *spans[0], len(spans) > 1


@lru_cache(maxsize=2**14)
def seconds(text: str, column: str) -> int | None:
    """Reads a duration, or the plain number in a column whose name ends in Raw."""
    if text.lower() in _NO_LIMIT:
        return None
    if column.endswith("Raw") and text.isascii() and text.isdigit() and len(text) <= 10:
        return int(text) * (60 if column == "TimelimitRaw" else 1)
    if not (found := _DURATION.fullmatch(text)):
        raise FieldError(f"its {column} is no duration")
    days, hours, minutes, rest = (int(part or 0) for part in found.groups())
    return ((days * 24 + hours) * 60 + minutes) * 60 + rest
