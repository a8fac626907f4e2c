"""The last hour, as `finops now` found it. The portal shows the saved copy. Each field is a relation of `sql/now`."""

from datetime import datetime
from pathlib import Path

import msgspec

from finops.store.atomic import read_json, write_atomically

_FILE = "now.json"


class HourCost(msgspec.Struct):
    team: str
    gpu_hours: float
    cost: float


class _Lasting(msgspec.Struct):
    cluster: str
    gpus: float
    since: datetime
    is_earlier: bool
    """It may have begun before `since`."""


class IdleHolder(_Lasting):
    team: str
    namespace: str
    workload: str
    cost_per_hour: float


class DownNode(_Lasting):
    node: str
    cause: str


class WaitingTeam(_Lasting):
    team: str
    namespace: str
    jobs: int | None


class Sight(msgspec.Struct):
    cluster: str
    has_gpus: bool
    shows_holders: bool
    shows_use: bool
    shows_health: bool
    shows_waiting: bool


class Present(msgspec.Struct):
    start: datetime
    end: datetime
    currency: str
    cost: list[HourCost]
    idle: list[IdleHolder]
    down: list[DownNode]
    waiting: list[WaitingTeam]
    clusters: list[Sight]

    @classmethod
    def saved_in(cls, data_dir: Path) -> "Present | None":
        return read_json(data_dir / _FILE, cls, cure="`finops now` writes it again.")

    def save(self, data_dir: Path) -> None:
        write_atomically(data_dir / _FILE, msgspec.json.encode(self))
