"""An answer covers a span of time. Only within it does the absence of a job mean that a node was idle."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from finops.common.days import midnight
from finops.sources.slurm.answer import LAST_SECOND, Answer, Run

DAY_SECONDS = 86400
_LOOK_AROUND_SECONDS = 7 * DAY_SECONDS


def day_span(day: date) -> tuple[int, int]:
    start = int(midnight(day).timestamp())
    return start, start + DAY_SECONDS


def set_for_command(answer: Answer, day: date, now: int) -> None:
    answer.asked_at = _asked_at(answer) or now
    start, end = day_span(day)
    answer.start, answer.end = start, min(end, answer.asked_at)


def set_for_file(answer: Answer, named_for: date | None, written_at: int, zone: ZoneInfo) -> None:
    if answer.window:
        start, end = _stated_window(*answer.window, zone)
    elif named_for:
        start, end = day_span(named_for)
        ran = [run for run in answer.runs if run.ended_at != run.started_at]
        # sacct gives no job that had ended before the window, or was submitted after it.
        if ran and not any(
            (run.submitted_at or run.started_at) < end - min(offset_at(zone, end), 0)
            and (run.ended_at or end) >= start - max(offset_at(zone, start), 0)
            for run in ran
        ):
            end = start
    else:
        start, end = _likely_window(answer)
        answer.remarks.add("window_guessed")
    asked_at = _asked_at(answer)
    if asked_at is None:
        # A file is no older than its content. One that seems so has lost its time, as in some archives.
        is_believed = written_at >= max(_latest_time(answer), start)
        asked_at = written_at if is_believed else LAST_SECOND
        if any(run.ended_at is None for run in answer.runs):
            answer.remarks.add("query_time_guessed")
            asked_at = min(asked_at, end)
    answer.start, answer.end, answer.asked_at = start, min(end, asked_at), asked_at


def cut_to(answer: Answer, start: int, end: int) -> list[Answer]:
    """Cuts the answer to its local day, and adds an empty answer that marks the rest of its span as uncertain."""
    if start <= answer.start and answer.end <= end:
        return [answer]
    uncertain = replace(answer, runs=[], has_local_times=False, remarks=answer.remarks | {"local_day"})
    return [replace(answer, start=max(answer.start, start), end=min(answer.end, end)), uncertain]


def relevant_span(suspended: Iterable[Run], overdue: Iterable[Run], day: date) -> tuple[int, int]:
    """Returns the span to read. It has the other days that show when a job was suspended, or an overdue one ended."""
    start, end = day_span(day)
    times = [start, end, *(at for run in suspended for at in (run.started_at, run.ended_at or LAST_SECOND))]
    times += [run.due_at + _LOOK_AROUND_SECONDS for run in overdue if run.due_at + _LOOK_AROUND_SECONDS > end]
    return max(min(times), start - _LOOK_AROUND_SECONDS), min(max(times), end + _LOOK_AROUND_SECONDS)


def offset_at(zone: ZoneInfo, moment: int) -> int:
    offset = datetime.fromtimestamp(moment, zone).utcoffset()
    return int(offset.total_seconds()) if offset else 0


def _latest_time(answer: Answer) -> int:
    return max((run.ended_at or run.started_at for run in answer.runs), default=0)


def _asked_at(answer: Answer) -> int | None:
    return answer.clock and max(answer.clock, _latest_time(answer))


def _stated_window(start: datetime, end: datetime, zone: ZoneInfo) -> tuple[int, int]:
    """Whole days count as the UTC days of their dates, as a file's name does."""
    is_whole = start.time() == time() and end.time() in (time(), time(23, 59), time(23, 59, 59))
    first, last = (int(one.replace(tzinfo=UTC if is_whole else zone).timestamp()) for one in (start, end))
    return first, -(-last // DAY_SECONDS) * DAY_SECONDS if is_whole else last


def _likely_window(answer: Answer) -> tuple[int, int]:
    """The window began before the first job ended, and ended after the last was submitted. It has whole days."""
    if not answer.runs:
        return 0, 0
    ends = [run.ended_at - 1 for run in answer.runs if run.ended_at and run.ended_at > run.started_at]
    first = min(ends, default=answer.clock or _latest_time(answer))
    last = max(run.submitted_at or run.started_at for run in answer.runs)
    if last < first:
        first, last = sorted((first, max(run.started_at for run in answer.runs)))
    return first // DAY_SECONDS * DAY_SECONDS, (last // DAY_SECONDS + 1) * DAY_SECONDS
