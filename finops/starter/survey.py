"""A survey holds what was seen of a cluster. A workspace is drafted from it."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

FIRST_DAYS = 7
"""A first run covers at most this many days."""


@dataclass(frozen=True)
class Cards:
    """These are a node's physical GPUs."""

    count: int | None = 0
    """The count is None if the node has cards and nothing tells how many."""
    model: str | None = None
    caution: str = ""
    """This says why the count may be wrong."""
    maker: str = "gpu"
    """The maker tells cards apart where their model is unknown."""
    resources: dict[str, float | None] = field(default_factory=dict)
    """For each resource that a run cannot size, this has the cards that one unit takes, or None if that is unknown."""


@dataclass(frozen=True)
class SeenNode:
    cluster: str
    name: str
    cpu_cores: float | None
    ram_gib: float | None
    cards: Cards = Cards()
    terms: dict[str, Any] = field(default_factory=dict)
    """The node's class gets these further keys."""
    since: date | None = None
    """The node appeared on this day. It is None if the node was there from the survey's first day."""
    until: date | None = None
    """The node was gone from this day on."""


@dataclass(frozen=True)
class Note:
    text: str
    paste: str = ""


@dataclass
class Survey:
    clusters: list[dict[str, Any]]
    """These are the entries of `clusters` in finops.yaml."""
    nodes: list[SeenNode]
    first_day: date
    last_day: date
    """This is the latest day that can be run."""
    team_label: str | None = None
    """The label is None where there are no pods."""
    storage_gib: dict[str, float] = field(default_factory=dict)
    """Volumes request this much of each storage class."""
    notes: list[Note] = field(default_factory=list)
    models: list[dict[str, Any]] = field(default_factory=list)
    """These are the entries of `models` in finops.yaml."""
