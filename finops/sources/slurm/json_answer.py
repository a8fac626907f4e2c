"""This module reads the JSON of sacct, sacctmgr and slurmrestd from Slurm 21.08 on. It decodes only declared fields."""

import json
import re
from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec

from finops.common.errors import SourceError
from finops.sources.files import decode_file
from finops.sources.slurm.answer import LAST_SECOND, Account, Answer, FieldError, Run, Wait, as_value
from finops.sources.slurm.resources import Resources, hosts, resources_of, tasks_in

_NOTHING_FOUND = re.compile(r"nothing found|found nothing|zero jobs|no jobs", re.I)
# These options of sacct leave jobs out. Each has its letter and the start of its long name.
_FILTERS = (
    *(("A", "acc"), ("g", "g"), ("j", "job"), ("N", "node"), ("q", "qos"), ("r", "part"), ("s", "state")),
    *(("u", "user"), ("u", "uid"), ("W", "wckey")),
)


class _Optional(msgspec.Struct, gc=False):
    """From 23.02 on, Slurm writes a number in this form."""

    set: bool = True
    infinite: bool = False
    number: int = 0


_Number = int | _Optional | Literal["Infinity"] | None
"""Slurm writes Infinity with `--json=VERSION+complex`."""


class _Times(msgspec.Struct, gc=False):
    start: _Number
    end: _Number = None
    submission: _Number = None
    eligible: _Number = None
    elapsed: _Number = None
    suspended: _Number = None
    limit: _Number = None


class _Limits(msgspec.Struct, gc=False):
    """An array's limit lies at `max.running.tasks`."""

    max: "_Limits | None" = None
    running: "_Limits | None" = None
    tasks: _Number = None


class _Part(msgspec.Struct, gc=False):
    """This places a job within an array or a heterogeneous job."""

    job_id: _Number = None
    task_id: _Number = None
    job_offset: _Number = None
    task: str | None = None
    """This lists the tasks that have not started."""
    limits: _Limits | None = None


class _Count(msgspec.Struct, gc=False):
    type: str
    name: str | None = None
    count: float | None = None


class _Tres(msgspec.Struct, gc=False):
    allocated: list[_Count] | None = None
    requested: list[_Count] | None = None


class _State(msgspec.Struct, gc=False):
    current: str | list[str] | None = None


class _Key(msgspec.Struct, gc=False):
    wckey: str | None = None


class _Job(msgspec.Struct, gc=False):
    job_id: int
    time: _Times
    tres: _Tres
    nodes: str | None
    account: str | None = None
    cluster: str | None = None
    partition: str | None = None
    qos: str | None = None
    wckey: _Key | str | None = None
    state: _State | None = None
    array: _Part | None = None
    het: _Part | None = None
    # These two stay as bytes unless a dimension asks for them.
    user: msgspec.Raw = msgspec.Raw(b"null")
    name: msgspec.Raw = msgspec.Raw(b"null")


class _Association(msgspec.Struct):
    account: str
    cluster: str | None = None
    parent_account: str | None = None
    user: str | None = None


class _Meta(msgspec.Struct):
    command: list[str] | None = None


class _Document(msgspec.Struct):
    jobs: list[_Job] | None = None
    associations: list[_Association] | None = None
    meta: _Meta | None = None
    errors: list[msgspec.Raw] | None = None
    warnings: list[msgspec.Raw] | None = None


_DECODER = msgspec.json.Decoder(_Document)


def read_json(place: str, content: bytes, private: Collection[str] = ()) -> Answer:
    document = decode_file(Path(place), content, _DECODER.decode, "the JSON of sacct")
    if _says_something(document.errors):
        raise SourceError(f"{place} lists errors, so it may lack jobs. Mend what its `errors` say, and save it again.")
    if document.jobs is None:
        if not document.associations:
            raise SourceError(f"{place} is not the JSON of sacct. Narrow the `files` pattern, or save it again.")
        accounts = (one for one in document.associations if not one.user)
        return Answer(
            accounts=[Account(one.cluster or None, one.account, one.parent_account or None) for one in accounts]
        )
    answer = Answer(remarks={"warnings"} if _says_something(document.warnings) else set())
    answer.shows_waits = all(job.time.eligible is not None for job in document.jobs)
    if document.meta and document.meta.command:
        _note_query(answer, " ".join(document.meta.command[1:]))
    for index, job in enumerate(document.jobs):
        try:
            _add(answer, job, private)
        except FieldError as fault:
            raise SourceError(f"{place}, jobs[{index}]: {fault}. Save it again.") from None
    return answer


def _says_something(entries: list[msgspec.Raw] | None) -> bool:
    """Some versions report an empty result as an error or a warning."""
    return any(not _NOTHING_FOUND.search(bytes(one).decode(errors="replace")) for one in entries or [])


def _note_query(answer: Answer, arguments: str) -> None:
    def option(short: str, long: str) -> str | None:
        found = re.search(rf"(?:^| )(?:-[aDXLPpn]*{short}|--{long}[a-z]*)[= ]?(\S*)", arguments)
        return found[1] if found else None

    if option("D", "dup") is None or any(option(*one) is not None for one in _FILTERS):
        answer.remarks.add("export")
    try:
        start, end = (datetime.fromisoformat(option(*one) or "") for one in (("S", "start"), ("E", "end")))
    except ValueError:
        return
    if not (start.tzinfo or end.tzinfo) and 1970 < start.year <= end.year < 2106:
        answer.window = start, end


def _plain(number: _Number) -> int | None:
    if isinstance(number, str):
        return None
    if isinstance(number, _Optional):
        number = number.number if number.set and not number.infinite else None
    if number is not None and not 0 <= number < 2**32:
        raise FieldError("it has an impossible time or id")
    return number if number is not None and number <= LAST_SECOND else None


def _shown_id(job: _Job) -> str:
    if job.array and (array := _plain(job.array.job_id)) and (task := _plain(job.array.task_id)) is not None:
        return f"{array}_{task}"
    if job.het and (leader := _plain(job.het.job_id)):
        return f"{leader}+{_plain(job.het.job_offset) or 0}"
    return str(job.job_id)


def _state(job: _Job) -> str:
    """From 23.11 this is a list. A requeue or a resize is stored as a flag alone, so it follows PENDING, which is 0."""
    current = (job.state and job.state.current) or ""
    states = [current] if isinstance(current, str) else current
    return next((one for one in states if one in ("REQUEUED", "RESIZING")), states[0]).partition(" ")[0]


def _resources(counts: list[_Count] | None) -> Resources:
    return resources_of(
        (f"{one.type}/{one.name}".lower() if one.name else one.type.lower(), one.count)
        for one in counts or []
        if one.count is not None
    )


def _waiting_tasks(job: _Job) -> tuple[str, int]:
    """Returns the id of what waits, and how many of its tasks could run."""
    if not (job.array and job.array.task):
        return _shown_id(job), 1
    limit = job.array.limits and job.array.limits.max and job.array.limits.max.running
    shown = f"{_plain(job.array.job_id) or job.job_id}_[{as_value(job.array.task)}]"
    return shown, tasks_in(job.array.task, _plain(limit.tasks) if limit else None)


def _private_value(raw: msgspec.Raw) -> str | None:
    value = json.loads(bytes(raw).decode(errors="replace"))
    return as_value(value) if isinstance(value, str) else None


def _add(answer: Answer, job: _Job, private: Collection[str]) -> None:
    state, start, nodes = _state(job), _plain(job.time.start), hosts(job.nodes or "")
    eligible, end = _plain(job.time.eligible) or None, _plain(job.time.end) or None
    wckey = job.wckey.wckey if isinstance(job.wckey, _Key) else job.wckey
    names = job.account or None, job.partition or None, job.qos or None, (wckey or "").lstrip("*") or None
    if not start or not (nodes or job.tres.allocated) or (state == "PENDING" and not end):
        if eligible:
            (shown, tasks), gres = _waiting_tasks(job), _resources(job.tres.requested).gres
            answer.waits.append(Wait(job.cluster or None, shown, *names, eligible, end, tasks, gres))
        return
    ids = job.cluster or None, _shown_id(job), str(job.job_id)
    times = _plain(job.time.submission) or None, start, end, _plain(job.time.suspended), _plain(job.time.limit) or None
    held = nodes, *_resources(job.tres.allocated), eligible
    asked = (
        _private_value(raw) if name in private else None for name, raw in (("user", job.user), ("job_name", job.name))
    )
    answer.add(Run._make((*ids, *names, state or None, *times, False, *held, *asked)), _plain(job.time.elapsed))
