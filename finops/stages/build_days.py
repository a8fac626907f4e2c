"""Builds a daily stage for a range of days. As in `build`, a day whose stored result has the right key is kept."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from finops.common.progress import counted
from finops.engine.catalog import STAGES
from finops.engine.database import Rows
from finops.engine.day_range import DayRange
from finops.stages.code import code_digest
from finops.store.data_folder import DataFolder, is_large
from finops.store.digests import fingerprint
from finops.store.snapshots import Notes, Tables

Folders = Mapping[date, Path]


@dataclass(frozen=True)
class DayRecipe:
    """Holds all that a stage is given for one day."""

    rows: Mapping[str, Rows]
    content: object
    """It stands for the tables that the day reads from earlier stages, and differs whenever their rows do."""


def build_days(
    data: DataFolder,
    stage: str,
    recipes: Mapping[date, DayRecipe],
    work: Callable[[DayRange, Folders], Mapping[date, Notes]],
) -> dict[date, Tables]:
    """`work` gets the days that are out of date. It writes their tables into the folders, and returns their notes."""
    keys = {day: fingerprint(code_digest(), stage, one.rows, one.content) for day, one in recipes.items()}
    found = {day: tables for day, key in keys.items() if (tables := data.snapshot(stage, day).current(key))}
    if stale := {day: recipe.rows for day, recipe in recipes.items() if day not in found}:
        with loaded(data, stale) as days:
            drafts = {day: data.snapshot(stage, day).draft(days.engine.scratch) for day in stale}
            for day, notes in work(days, drafts).items():
                found[day] = data.snapshot(stage, day).keep(keys[day], drafts[day], notes)
    return {day: found[day] for day in recipes}


@contextmanager
def loaded(data: DataFolder, rows: Mapping[date, Mapping[str, Rows]]) -> Iterator[DayRange]:
    """Opens the days with their rows. Several days get one thread, which keeps the order of the rows that it writes."""
    with data.engine(is_large=len(rows) == 1 and is_large(data.input_bytes(min(rows)))) as engine:
        days = DayRange(engine, list(rows))
        days.provide_rows(rows)
        yield days


def write_outputs(days: DayRange, stage: str, folders: Folders, *, is_sorted: bool = False) -> None:
    for name in counted(STAGES[stage].outputs, "tables"):
        days.write(name, {day: folder / f"{name}.parquet" for day, folder in folders.items()}, is_sorted=is_sorted)
