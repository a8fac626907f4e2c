"""Reads when nodes were out of service, from sacctmgr's lists of events and of reservations."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple
from zoneinfo import ZoneInfo

from finops.common.errors import SourceError
from finops.sources.slurm.answer import FieldError
from finops.sources.slurm.resources import hosts
from finops.sources.slurm.table import Layout, find_table
from finops.sources.slurm.times import possible_times

# These are from NODE_STATE_* in slurm.h.
_BASE, _DOWN, _DRAIN_OR_FAIL, _POWER_SAVING = 0xF, 1, 1 << 9 | 1 << 13, 1 << 12 | 1 << 14 | 1 << 18 | 1 << 23


class Outage(NamedTuple):
    cluster: str | None
    node: str
    cause: str
    started_at: int
    ended_at: int | None


def _cause_of_event(row: dict[str, str]) -> str | None:
    """A node that sleeps to save power is woken for a job, so it is not out. `State` says DRAIN of one that is both."""
    state, raw = row["state"].upper(), row.get("stateraw", "")
    flags = int(raw) if re.fullmatch(r"\d{1,10}", raw, re.ASCII) else 0
    if flags & _BASE == _DOWN or state.startswith("DOWN"):
        return "down"
    if flags & _DRAIN_OR_FAIL or state.startswith(("DRAIN", "DRNG", "FAIL")):
        return "drained"
    return None if flags & _POWER_SAVING or re.search("POWER|[~#%!]$", state) else "down"


def _cause_of_reservation(row: dict[str, str]) -> str | None:
    return "maintenance" if "MAINT" in row["flags"].upper().split(",") else None


@dataclass(frozen=True)
class Listing:
    """One of sacctmgr's two lists."""

    entity: str
    fields: str
    state_column: str
    cause_of: Callable[[dict[str, str]], str | None]

    @property
    def setting(self) -> str:
        return f"{self.entity}_files"

    @property
    def command(self) -> str:
        words = f"--parsable2 show {self.entity} Start=DAY End=NEXT_DAY format={self.fields}"
        return f"TZ=UTC SLURM_TIME_FORMAT=%s sacctmgr {words}"

    def read(self, place: str, content: bytes, zone: ZoneInfo) -> Iterator[Outage]:
        """The reason of an event is free text, and is not kept."""
        layout = Layout({"timestart", "nodename"}, {"reason"}, f"Save it again with `{self.command}`.")
        table = find_table(place, content.decode(errors="replace"), [], layout)
        needed = {name.lower(): name for name in ("NodeName", "TimeStart", "TimeEnd", self.state_column)}
        if lacking := [title for name, title in needed.items() if name not in table.columns]:
            raise SourceError(f"{place} lacks the columns {', '.join(lacking)}. {layout.cure}")
        if table.lines[-1].strip() and not (table.columns[-1] == "" and table.lines[-1].endswith("|")):
            raise table.fault(len(table.lines), "this last line has no line break, so it seems cut off")
        for number, cells in table.records(set(needed)):
            row = dict(zip(table.columns, map(str.strip, cells), strict=True))
            try:
                yield from self._outages(row, zone)
            except FieldError as fault:
                raise table.fault(number, str(fault).replace("NodeList", "NodeName")) from None

    def _outages(self, row: dict[str, str], zone: ZoneInfo) -> Iterator[Outage]:
        """An event without a node gives the cluster's size."""
        start, end = (possible_times(row[name.lower()], zone, name) for name in ("TimeStart", "TimeEnd"))
        if (nodes := hosts(row["nodename"])) and not start:
            raise FieldError("it has no TimeStart")
        if cause := self.cause_of(row):
            yield from (
                Outage(row.get("cluster") or None, node, cause, start[0], max(end, default=None)) for node in nodes
            )


LISTINGS = (
    Listing("event", "Cluster,NodeName,TimeStart,TimeEnd,State,StateRaw,TRES,Reason", "State", _cause_of_event),
    Listing("reservation", "Cluster,ID,Name,TimeStart,TimeEnd,Flags,NodeName,TRES", "Flags", _cause_of_reservation),
)


class OutageAnswer(NamedTuple):
    entity: str
    outages: list[Outage]
    asked_at: int
    is_of_the_day: bool = True
    """The answer of a day beside it adds only what is over, and does not show that the day had no more."""
