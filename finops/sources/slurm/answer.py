"""An answer of sacct or sacctmgr has the same form here whether it came as text or as JSON."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

FIELDS = (
    "Cluster,DBIndex,JobID,JobIDRaw,Account,Partition,QOS,WCKey,State,Submit,Eligible,Start,End,ElapsedRaw,Suspended,"
    "TimelimitRaw,ReqTRES,NodeList,AllocTRES"
)
PRIVATE_FIELDS = {"user": "User", "job_name": "JobName"}
"""sacct is asked for these, and they are read, only if a dimension has them as its `slurm_field`."""
OPTIONS = ("--allusers", "--allocations", "--duplicates", "--parsable2", "--noconvert")
ACCOUNT_QUERY = ("--parsable2", "show", "associations", "format=Cluster,Account,ParentName,User")
SAVE_AGAIN = (
    f"Save it again with `TZ=UTC SLURM_TIME_FORMAT=%s sacct {' '.join(OPTIONS)} "
    f"--starttime DAY --endtime NEXT_DAY --format {FIELDS}`."
)
OPEN_STATES = ("RUNNING", "SUSPENDED")
LAST_SECOND = 2**32 - 3
"""Slurm's two values above this mean "unset" and "infinite"."""
_LONGEST_NAME = 200


class FieldError(ValueError):
    """The message does not quote the record, because a shifted field could be a job's name."""


def as_value(text: str | None) -> str | None:
    """People name their jobs as they like, so a name is never a reason to refuse an answer."""
    return "".join(filter(str.isprintable, text)).strip()[:_LONGEST_NAME] or None if text else None


class Run(NamedTuple):
    """A run is one allocation that has started. Times are Unix seconds."""

    cluster: str | None
    job: str
    """This is the id as sacct shows it: 123, 123_7 or 123+1."""
    raw_id: str | None
    account: str | None
    partition: str | None
    qos: str | None
    wckey: str | None
    state: str | None
    submitted_at: int | None
    started_at: int
    ended_at: int | None
    suspended_seconds: int | None
    limit_minutes: int | None
    is_time_doubted: bool
    nodes: tuple[str, ...]
    node_count: int | None
    cpu_cores: float | None
    ram_bytes: float | None
    gres: str | None
    eligible_at: int | None
    job_user: str | None
    job_name: str | None

    def is_within(self, start: int, end: int) -> bool:
        return self.started_at < end and (self.ended_at or end) > start

    @property
    def due_at(self) -> int:
        """The job's time limit runs out at this time."""
        if self.limit_minutes is None:
            return LAST_SECOND
        return self.started_at + self.limit_minutes * 60 + (self.suspended_seconds or 0)


class Wait(NamedTuple):
    """A job, or some tasks of an array, could have run and did not."""

    cluster: str | None
    job: str
    account: str | None
    partition: str | None
    qos: str | None
    wckey: str | None
    eligible_at: int
    ended_at: int | None
    tasks: int
    gres: str | None
    """These are the devices of one task."""
    host: str | None = None
    """A job that has started since has the first of its nodes here."""

    @classmethod
    def of(cls, run: Run) -> "Wait":
        names = run.cluster, run.job, run.account, run.partition, run.qos, run.wckey
        return cls(*names, run.eligible_at or run.started_at, run.started_at, 1, run.gres, next(iter(run.nodes), ""))


class Account(NamedTuple):
    cluster: str | None
    account: str
    parent: str | None


@dataclass
class Answer:
    runs: list[Run] = field(default_factory=list)
    waits: list[Wait] = field(default_factory=list)
    """These are the jobs that have not started."""
    shows_waits: bool = False
    accounts: list[Account] | None = None
    """Only an answer of sacctmgr has accounts."""
    clock: int | None = None
    """This is the time of the query by sacct's clock. Only a running job's elapsed time shows it."""
    window: tuple[datetime, datetime] | None = None
    """sacct was asked for this span, which has no zone. Only some answers state it."""
    has_local_times: bool = False
    remarks: set[str] = field(default_factory=set)
    """Each remark is a reason why the answer may lack jobs. slurm_problem.sql explains them to the user."""
    start: int = 0
    end: int = 0
    """The answer covers the time from `start` to `end`. coverage.py works out these two and `asked_at`."""
    asked_at: int = 0
    """Running jobs hold their resources until this time."""

    def covers_any_of(self, start: int, end: int) -> bool:
        return max(self.start, start) < min(self.end, end)

    def add(self, run: Run, elapsed: int | None) -> None:
        if run.ended_at is None and elapsed is not None:
            until = run.started_at + elapsed + (run.suspended_seconds or 0)
            if until > LAST_SECOND:
                raise FieldError("its elapsed time is impossible")
            if run.state not in (*OPEN_STATES, None):
                run = run._replace(ended_at=until)
            elif elapsed and (run.state != "SUSPENDED" or run.suspended_seconds):
                self.clock = max(self.clock or 0, until)
        if run.ended_at is not None and run.ended_at < run.started_at:
            run = run._replace(ended_at=run.started_at, is_time_doubted=True)
        if run.suspended_seconds is None and run.ended_at and elapsed and not run.is_time_doubted:
            # The elapsed time leaves out suspensions.
            run = run._replace(suspended_seconds=max(run.ended_at - run.started_at - elapsed, 0) or None)
        self.runs.append(run)
