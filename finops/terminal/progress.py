"""Shows how a run is getting on: as bars on a terminal, and as lines in a log."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn
from rich.progress import Progress as Bars
from rich.text import Text

from finops.common.progress import under_way
from finops.config.settings import Settings
from finops.sources.kinds import SOURCE_KINDS
from finops.stages.ingest import BILLS, kinds_in_use

_DAILY_STEPS = {name: f"Read {kind.title}" for name, kind in SOURCE_KINDS.items()} | {
    BILLS: "Read bills",
    "facts": "Price the days",
}
_FINAL_STEPS = {"ledger": "Settle the months", "published": "Publish", "postgres": "Copy to PostgreSQL"}
_QUIET_SECONDS = 5.0
"""A log never goes longer than this without a line."""


class Display:
    def __init__(self, settings: Settings, days: int) -> None:
        errors = Console(stderr=True)
        self._is_terminal = errors.is_terminal
        columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn()
        self._bars = _Bars(*columns, console=errors, transient=True, disable=not self._is_terminal)
        unused = {*SOURCE_KINDS, BILLS} - set(kinds_in_use(settings)) | (set() if settings.postgres else {"postgres"})
        self._tasks = {
            step: self._bars.add_task(label, total=days if step in _DAILY_STEPS else 1)
            for step, label in (_DAILY_STEPS | _FINAL_STEPS).items()
            if step not in unused
        }
        self._started = self._said = time.monotonic()

    def advance(self, step: str) -> None:
        if step in self._tasks:
            self._bars.advance(self._tasks[step])
            task = self._bars.tasks[self._tasks[step]]
            if task.finished:
                self._say(task.description + (f" ({task.total} of {task.total})" if step in _DAILY_STEPS else ""))

    @contextmanager
    def shown(self) -> Iterator[None]:
        ended = threading.Event()
        ticker = threading.Thread(target=self._tick, args=[ended], daemon=True)
        with self._bars:
            ticker.start()
            try:
                yield
            finally:
                ended.set()
                ticker.join()

    def _tick(self, ended: threading.Event) -> None:
        while not ended.wait(self._said + _QUIET_SECONDS - time.monotonic()):
            if (now := time.monotonic()) >= self._said + _QUIET_SECONDS:
                # If the reader of a pipe has gone, the run's own next line reports it.
                with suppress(OSError):
                    self._say(f"  {timedelta(seconds=round(now - self._started))}  {under_way() or 'still working'}")

    def _say(self, line: str) -> None:
        self._said = time.monotonic()
        if not self._is_terminal:
            # The line is written in one piece, as two threads write.
            print(f"{line}\n", end="", flush=True)


class _Bars(Bars):
    def get_renderables(self) -> Iterator[RenderableType]:
        yield from super().get_renderables()
        yield Text(under_way())
