"""The usage stage does the part of a day's work that needs no price and no team rule, which is most of it.

It boils millions of samples and requests down to what each pod held and each caller sent. That is kept, so that a new
tariff or rule prices a day again without reading its inputs.
"""

import threading
from collections.abc import Mapping
from contextlib import nullcontext
from datetime import date

from finops.engine.day_range import DayRange
from finops.stages.build_days import DayRecipe, Folders, build_days, write_outputs
from finops.stages.inputs.usage_inputs import usage_inputs
from finops.stages.stored_day import StoredDay, provide_inputs
from finops.store.data_folder import DataFolder
from finops.store.inputs import unchanged
from finops.store.snapshots import Notes, Tables

_OBSTACLES = ("unknown_node", "blind_cluster")
"""These are kept as notes, so that a day can be refused without opening its tables."""
_ONE_LARGE_DAY = threading.Lock()


def build_usage(data: DataFolder, stored: Mapping[date, StoredDay]) -> dict[date, Tables]:
    def work(days: DayRange, folders: Folders) -> dict[date, Notes]:
        chosen = [stored[day] for day in days.days]
        digests = {partition: held.digest for day in chosen for partition, held in day.found.items()}
        with _ONE_LARGE_DAY if days.engine.is_large else nullcontext(), unchanged(digests):
            provide_inputs(days, chosen)
            write_outputs(days, "usage", folders)
            return {day: {name: days.read(name, day) for name in _OBSTACLES} for day in days.days}

    recipes = {
        day: DayRecipe(usage_inputs(one.workspace, day, one.finished_hours), one.content) for day, one in stored.items()
    }
    return build_days(data, "usage", recipes, work)
