"""Declares values that change over time, which are written as [{from: 2026-01-01, value: …}, …]."""

from collections.abc import Sequence
from datetime import date
from typing import Any, Generic, TypeVar

from pydantic import Field

from finops.config.fields import Day, Section, as_list, repeated

T = TypeVar("T")


class Step(Section, Generic[T]):
    since: Day = Field(alias="from")
    value: T


def as_steps(value: Any) -> Any:
    """A value without a date applies from the start."""
    return as_list(value) if isinstance(value, list | dict) else [{"from": date.min, "value": value}]


def by_date(steps: list[Step[Any]]) -> list[Step[Any]]:
    if day := repeated(str(step.since) for step in steps):
        raise ValueError(f"has two values from {day}. Keep one")
    return sorted(steps, key=lambda step: step.since)


def value_on(steps: Sequence[Step[T]], day: date) -> T | None:
    return next((step.value for step in reversed(steps) if step.since <= day), None)
