"""What was seen of a cluster, from which a workspace is drafted."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

FIRST_DAYS = 7
"""How many days a first run covers at most."""


@dataclass(frozen=True)
class Cards:
    """A node's physical GPUs."""

    count: int | None = 0
    """None if it has some, and nothing tells how many."""
    model: str | None = None
    doubt: str = ""
    """Why the count may be wrong."""
    maker: str = "gpu"
    """Tells cards apart where their model is unknown."""
    resources: dict[str, float | None] = field(default_factory=dict)
    """The cards that one unit takes of each resource that a run cannot size. None if nothing tells."""


@dataclass(frozen=True)
class SeenNode:
    cluster: str
    name: str
    cpu_cores: float | None
    ram_gib: float | None
    cards: Cards = Cards()
    terms: dict[str, Any] = field(default_factory=dict)
    """Further keys of its class."""
    since: date | None = None
    """The day on which it appeared, if that is after the first that was looked at."""
    until: date | None = None
    """The first day on which it was gone."""


@dataclass(frozen=True)
class Note:
    text: str
    paste: str = ""


@dataclass
class Survey:
    clusters: list[dict[str, Any]]
    """As under `clusters` in finops.yaml."""
    nodes: list[SeenNode]
    first_day: date
    last_day: date
    """The latest that can be run."""
    team_label: str | None = None
    """None where there are no pods."""
    storage_gib: dict[str, float] = field(default_factory=dict)
    """What is claimed of each storage class."""
    notes: list[Note] = field(default_factory=list)
