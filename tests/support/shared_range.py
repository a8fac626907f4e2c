"""Puts the days of several estates into one range, so that each daily rule is planned once for all of them."""

import contextlib
from datetime import date, timedelta
from functools import cached_property

from finops.engine.database import open_engine, scan
from finops.engine.day_range import DayRange
from finops.stages.facts import rows_of_both_stages
from finops.stages.stored_day import provide_bills, provide_inputs


class SharedRange(contextlib.ExitStack):
    """A rule sees only the rows of one `for_day`, and never that column itself.

    So each estate's days get values of `for_day` that no other estate has, while its rows keep their real dates.
    """

    def __init__(self, memory_limit, masks):
        super().__init__()
        self.root = self.enter_context(open_engine(None, memory_limit, is_large=False, variables=masks.variables))
        self.engine = self.enter_context(self.root.apart())
        self._rows, self._tables, self._first_free = {}, set(), date(2000, 1, 1)

    def add(self, stored):
        """Returns the `for_day` of each of an estate's days. All estates are added before anything is built."""
        self._shift = self._first_free - stored[0].day
        places = {one.day: one.day + self._shift for one in stored}
        self._first_free = max(places.values()) + timedelta(days=1)
        provide_inputs(self, stored)
        provide_bills(self, stored)
        self._rows |= {places[one.day]: rows_of_both_stages(one) for one in stored}
        return places

    def provide(self, name, query, is_streamed=False):
        """Takes the stored inputs of the estate that is being added, as a `DayRange` would."""
        shifted = f"select * replace (for_day::date + {self._shift.days} as for_day) from ({query})"
        if name in self._tables:
            self.engine.execute(f"insert into {name} by name {shifted}")
        else:
            self.engine.provide_table(name, shifted)
            self._tables.add(name)

    @cached_property
    def days(self):
        days = DayRange(self.engine, list(self._rows))
        days.provide_rows(self._rows)
        return days

    def table(self, name):
        """Builds a daily relation, and returns its full name."""
        self.days.engine.build(name)
        return f"{self.engine.schema}.{name}"

    def file(self, name):
        """Builds a daily relation, and returns it with the types that Parquet gives it on its way to the ledger."""
        path = self.engine.scratch / f"{name}.parquet"
        if not path.exists():
            self.engine.write(f"from {self.table(name)} order by all", path)
        return scan([path])
