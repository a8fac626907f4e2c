"""Lets the tests of a file that is marked `shared_range` take turns, so that their estates share a range of days.

Planning the daily rules takes most of a test's time. When the first such test of a file is called, each of the selected
ones runs, on an estate of its own, until its `estate.run()` has stored the inputs. Then each goes on, up to its next
run or its end. A test's failure is kept, and raised when pytest calls that test.

A test runs by itself if it takes a fixture other than `estate`, `tmp_path` and `shared`, or is not `on_demand`. One
that takes turns must not change anything that others see, such as the clock or the environment.
"""

import contextlib
import inspect
import re

import pytest
from greenlet import getcurrent, greenlet

from finops.store.masks import Masks
from tests.support.shared_range import SharedRange

MASKS = Masks(key="0" * 64)
"""An engine has one key for masks, so the estates that share it need the same."""


class Round(contextlib.ExitStack):
    """It has the ranges that the tests fill before any of them goes on."""

    def __init__(self):
        super().__init__()
        self._ranges = {}

    def range_for(self, *settings):
        if repr(settings) not in self._ranges:
            self._ranges[repr(settings)] = self.enter_context(SharedRange(*settings))
        return self._ranges[repr(settings)]


class Turn(greenlet):
    """It runs one test, which pauses in `wait_for_the_others`."""

    def __init__(self, test):
        super().__init__()
        self.test, self.round, self.failure = test, None, None

    def run(self):
        try:
            self.test()
        except (Exception, pytest.fail.Exception, pytest.skip.Exception) as failure:
            self.failure = failure

    def wait_for_the_others(self):
        self.parent.switch()


def current_turn():
    """Returns None in a test that runs by itself."""
    return turn if isinstance(turn := getcurrent(), Turn) else None


def run_in_turns(tests):
    """Runs the functions to their ends, and returns what each one raised, or None."""
    turns = [Turn(test) for test in tests]
    with contextlib.ExitStack() as rounds:
        while unfinished := [turn for turn in turns if not turn.dead]:
            this_round = rounds.enter_context(Round())
            for turn in unfinished:
                turn.round = this_round
                turn.switch()
    return [turn.failure for turn in turns]


def parameters_of(item):
    """Returns the values that `parametrize` gives the test."""
    names = re.findall(r"\w+", str([mark.args[0] for mark in item.iter_markers("parametrize")]))
    return {name: item.callspec.params[name] for name in names}


def fixtures_of(item):
    return set(inspect.signature(item.function).parameters) - set(parameters_of(item))
