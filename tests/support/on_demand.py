"""Builds only the relations that a test asks about, from the stored inputs, and writes nothing."""

import contextlib
import re
from collections import defaultdict
from functools import partial

from finops import schema
from finops.common.days import DAY, month_of
from finops.engine.catalog import RELATIONS, STAGES, needed_for, relations_of
from finops.stages.facts import refuse_missing_prices
from finops.stages.inputs.actual_inputs import actual_inputs
from finops.stages.inputs.bill_inputs import month_bill_inputs
from finops.stages.inputs.month_inputs import month_inputs
from finops.stages.ledger import Revisions, as_declared
from finops.stages.ledger_tables import tables_of
from finops.stages.stored_day import StoredDay
from finops.store.data_folder import DataFolder
from tests.support.shared_range import SharedRange
from tests.support.turns import current_turn

_LEDGER = set(relations_of("ledger"))


class OnDemand(contextlib.ExitStack):
    """The days share a range with the day after them, so that each rule is tested as a look-back runs it."""

    def __init__(self, workspace, days):
        super().__init__()
        self.workspace, self.data = workspace, DataFolder(workspace)
        self.days, self.months, self.provided = defaultdict(list), {}, set()
        stored = [StoredDay.read(workspace, self.data, day) for day in [*days, days[-1] + DAY]]
        settings = workspace.settings.memory_limit, self.data.settle_masks()
        with contextlib.ExitStack() as opened:
            turn = current_turn()
            self.range = turn.round.range_for(*settings) if turn else opened.enter_context(SharedRange(*settings))
            places = self.range.add(stored)
            if turn:
                self.range.push(self)
                turn.wait_for_the_others()
            for one in stored[:-1]:
                self.days[month_of(one.day)].append(places[one.day])
                refuse_missing_prices(partial(self.range.days.read, day=places[one.day]), one)
            self.enter_context(opened.pop_all())

    def query(self, sql):
        """The query may read the published tables in their declared shape, and any relation of the stages before."""
        steps = [
            f"{name} as ({' union all '.join(self._rows(month, name) for month in self.days)})"
            for name in set(re.findall(r"\b(?:from|join) (\w+)", sql)) & set(RELATIONS)
        ]
        return self.range.root.execute(f"with {', '.join(steps)} {sql}").fetchall()

    def _rows(self, month, name):
        if name not in schema.tables() and name not in _LEDGER:
            return self._of_days(month, self.range.table(name))
        engine, shown = self._month(month), f"shown_{name}"
        if (month, shown) not in self.provided:
            needed = needed_for([name], _LEDGER)
            for read in {name, *(read for one in needed for read in RELATIONS[one].reads)}:
                if (month, read) not in self.provided:
                    self._provide(month, read)
                    self.provided.add((month, read))
            engine.build(name)
            engine.provide_table(shown, as_declared(engine, name) if name in schema.tables() else f"from {name}")
            self.provided.add((month, shown))
        return f"from {engine.schema}.{shown}"

    def _provide(self, month, name):
        """Gives the month a table of its facts, or an empty one of other months. It builds all others itself."""
        if name in STAGES["facts"].outputs:
            self._month(month).provide_table(name, self._of_days(month, self.range.file(name)))
        elif (found := re.fullmatch(r"(prior_|year_|closed_|revised_)(\w+)", name)) and found[2] in schema.tables():
            tables_of([], [found[2]], found[1]).provide(self._month(month))

    def _month(self, month):
        if month not in self.months:
            self.months[month] = self.enter_context(self.range.root.apart())
            self.months[month].provide_rows(month_inputs(self.workspace, month) | Revisions().rows)
            self.months[month].provide_rows({"earlier_doubted_share": [], "later_run": []})
            self.months[month].provide_rows(month_bill_inputs(self.workspace, self.data, month))
            self.months[month].provide_rows(actual_inputs(self.workspace, self.data, month))
        return self.months[month]

    def _of_days(self, month, table):
        days = ", ".join(f"'{day}'" for day in self.days[month])
        return f"select * exclude (for_day) from {table} where for_day in ({days})"
