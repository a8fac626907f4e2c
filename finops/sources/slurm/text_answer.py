"""This module reads the text of sacctmgr, and that of sacct with any choice of columns."""

import re
from collections.abc import Collection
from operator import itemgetter
from sys import intern
from zoneinfo import ZoneInfo

from finops.common.errors import SourceError
from finops.sources.slurm.answer import (
    ACCOUNT_QUERY,
    PRIVATE_FIELDS,
    SAVE_AGAIN,
    Account,
    Answer,
    FieldError,
    Run,
    Wait,
    as_value,
)
from finops.sources.slurm.resources import hosts, resources_in, tasks_in
from finops.sources.slurm.table import Table, find_table
from finops.sources.slurm.times import is_local, possible_times, resolve_times, seconds

_READ = (
    *("jobid", "jobidraw", "cluster", "account", "partition", "qos", "wckey", "state", "submit", "start", "end"),
    *("elapsedraw", "elapsed", "suspended", "timelimitraw", "timelimit", "nodelist", "alloctres"),
)
_OF_WAITS = ("eligible", "reqtres")
_NEEDED = (["JobID", "JobIDRaw"], ["Account"], ["Start"], ["End", "Elapsed", "ElapsedRaw"], ["NodeList"], ["AllocTRES"])
_JOB = re.compile(r"\d{1,12}([_+]\d{1,12})?", re.ASCII)
_STEP = re.compile(r"\d+([_+]\d+)?\.\S+", re.ASCII)
_WAITING_TASKS = re.compile(r"\d+_\[([^]]*).*", re.ASCII)
_WHOLE_TIME = re.compile(r"[\d-]{10}T\d\d:\d\d:\d\d|\d{10}|Unknown|None", re.ASCII)


def read_text(place: str, content: bytes, zone: ZoneInfo, columns: list[str], private: Collection[str] = ()) -> Answer:
    """`private` has the values of `slurm_field` that are to be read."""
    table = find_table(place, content.decode(errors="surrogateescape"), columns)
    return _accounts(table) if "parentname" in table.columns else _jobs(table, zone, private)


def _picker(table: Table, names: tuple[str, ...]) -> "itemgetter[tuple[int, ...]]":
    """The caller appends an empty field to each record, which stands in for the columns that the table lacks."""
    return itemgetter(*(table.columns.index(name) if name in table.columns else -1 for name in names))


def _accounts(table: Table) -> Answer:
    names = ("cluster", "account", "parentname", "user")
    try:
        rows = [map(_name, _picker(table, names)([*cells, ""])) for _, cells in table.records(set(names[:3]))]
    except (SourceError, FieldError):
        rows = []
    if not rows or "account" not in table.columns or table.lines[-1].strip():
        raise SourceError(
            f"{table.place} is cut off, or is no list of accounts. "
            f"Save it again with `sacctmgr {' '.join(ACCOUNT_QUERY)}`."
        )
    return Answer(
        accounts=[Account(cluster, name, parent) for cluster, name, parent, user in rows if name and not user]
    )


def _jobs(table: Table, zone: ZoneInfo, private: Collection[str]) -> Answer:
    columns = set(table.columns)
    if lacking := [names[0] for names in _NEEDED if not columns.intersection(map(str.lower, names))]:
        raise SourceError(f"{table.place} lacks the columns {', '.join(lacking)}. {SAVE_AGAIN}")
    if not columns & {"end", "state"}:
        raise SourceError(f"{table.place} lacks the column End. {SAVE_AGAIN}")
    # An export can be priced without knowing its waits, so their columns are read only where they are sure.
    of_waits = [name if name in columns - table.unsure_columns else "?" for name in _OF_WAITS]
    asked = [column.lower() if name in private else "?" for name, column in PRIVATE_FIELDS.items()]
    answer, pick, cells = Answer(shows_waits="?" not in of_waits), _picker(table, (*_READ, *of_waits, *asked)), None
    if not columns >= {"jobidraw", "submit", "state"}:
        answer.remarks.add("export")
    for number, cells in table.records({*_READ, *asked}):
        try:
            _add(answer, zone, *map(str.strip, pick([*cells, ""])))
        except FieldError as fault:
            if number == len(table.lines):
                break
            raise table.fault(number, str(fault)) from None
    else:
        if not table.lines[-1].strip() or _is_whole(table, cells):
            if answer.remarks and _has_reruns(answer):
                answer.remarks.discard("export")
            return answer
    raise table.fault(len(table.lines), "this last line has no line break, so it seems cut off")


def _has_reruns(answer: Answer) -> bool:
    """Only --duplicates shows two runs of one job, but for those of a resize."""
    starts = {(run.cluster, run.job, run.started_at) for run in answer.runs if run.state not in ("RESIZING", None)}
    return len(starts) > len({start[:2] for start in starts})


def _is_whole(table: Table, cells: list[str] | None) -> bool:
    """Tells whether a last line without a line break is whole. sacct writes the break, but an editor may drop it."""
    last = table.columns[-1]
    if cells is None:
        return last in ("", *_READ, *_OF_WAITS)
    if last in ("submit", "eligible", "start", "end"):
        return _WHOLE_TIME.fullmatch(cells[-1].strip()) is not None
    if last == "exitcode":
        return re.fullmatch(r"\d+:\d+", cells[-1].strip()) is not None
    if last == "reqtres":
        return re.search(r"\bnode=\d+$", cells[-1].strip()) is not None
    if last != "alloctres":
        return last == ""
    if any(re.search(r"\bnode=\d+,", line) for line in table.lines):
        return False
    nodes = hosts(cells[table.columns.index("nodelist")].strip())
    return not nodes or re.search(rf"\bnode={len(nodes)}$", cells[-1]) is not None


def _name(text: str) -> str | None:
    if not text.isprintable():
        raise FieldError("a name in it has a control character, or is not UTF-8 text")
    return intern(text.strip()) or None


def _add(answer: Answer, zone: ZoneInfo, job: str, raw_id: str, *fields: str) -> None:
    cluster, account, partition, qos, wckey, state, submit, start, end, *rest = fields
    elapsed_raw, elapsed_text, suspended_text, limit_raw, limit_text, node_list, tres, *rest = rest
    eligible_text, asked_tres, user, job_name = rest
    job, array = job or raw_id, None
    if not _JOB.fullmatch(job) and not (array := _WAITING_TASKS.fullmatch(job)):
        if not _STEP.fullmatch(job):
            raise FieldError("its JobID is no job's id")
        answer.remarks.add("export")
        return
    if raw_id and not (raw_id.isascii() and raw_id.isdigit()):
        raise FieldError("its JobIDRaw is no number")
    starts, nodes = possible_times(start, zone, "Start"), hosts(node_list)
    eligible = possible_times(eligible_text, zone, "Eligible")
    if array or not starts or not (nodes or tres) or state == "PENDING":
        # Fixed widths shorten a long request, and mark that with a plus.
        answer.shows_waits &= not asked_tres.endswith("+")
        if eligible and not asked_tres.endswith("+"):
            ended = () if state == "PENDING" else possible_times(end, zone, "End")
            names = _name(cluster), job, _name(account), _name(partition), _name(qos), _name(wckey.lstrip("*"))
            size = tasks_in(array[1]) if array else 1, resources_in(asked_tres, "ReqTRES").gres
            answer.waits.append(Wait(*names, eligible[0], max(ended, default=None), *size))
        return
    elapsed = seconds(elapsed_raw, "ElapsedRaw") if elapsed_raw else seconds(elapsed_text, "Elapsed")
    limit = seconds(limit_raw, "TimelimitRaw") if limit_raw else seconds(limit_text, "Timelimit")
    suspended = seconds(suspended_text, "Suspended")
    lasted = None if elapsed is None else elapsed + (suspended or 0)
    submitted_at, started_at, ended_at, is_ambiguous = resolve_times(
        possible_times(submit, zone, "Submit"), starts, possible_times(end, zone, "End"), lasted
    )
    if not answer.runs:
        answer.has_local_times = is_local(start)
    # A default wckey is marked with a star, and CANCELLED is followed by a user's id.
    words = map(_name, (account, partition, qos, wckey.lstrip("*"), state.partition(" ")[0].rstrip("+").upper()))
    ids = _name(cluster), job, raw_id or (job if job.isdigit() else None)
    minutes = limit // 60 if limit else None
    eligible_at = (eligible[-1] if eligible[-1] <= started_at else eligible[0]) if eligible else None
    held = nodes, *resources_in(tres), eligible_at, as_value(user), as_value(job_name)
    times = submitted_at, started_at, ended_at, suspended, minutes, is_ambiguous
    answer.add(Run._make((*ids, *words, *times, *held)), elapsed)
