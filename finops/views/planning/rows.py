"""Gives the planner's relations their types."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import msgspec

from finops.config.workspace import Workspace
from finops.engine.database import Engine
from finops.views.report import Report, open_report

T = TypeVar("T")


class Row(msgspec.Struct, frozen=True):
    """Its fields are named as the relation's columns, and as the keys of the JSON that shows it."""


class ByKind(Row, frozen=True):
    """This holds tokens, their shares or their prices. `input` is the input that was not cached."""

    input: float
    cached: float
    output: float

    def __iter__(self) -> Iterator[float]:
        return iter((self.input, self.cached, self.output))

    def times(self, other: "ByKind") -> float:
        return sum(one * two for one, two in zip(self, other, strict=True))


def read(engine: Engine, relation: str, kind: type[T], **wanted: str) -> list[T]:
    """Returns the rows that have the wanted values."""
    return [msgspec.convert(row, kind) for row in engine.read(relation) if wanted.items() <= row.items()]


@contextmanager
def open_month(workspace: Workspace, month: str | None) -> Iterator[Report]:
    """The default is the latest month that has all its days, or else the latest."""
    with open_report(workspace) as report:
        report.cover_month(month or report.latest_whole_month or report.latest_month)
        yield report
