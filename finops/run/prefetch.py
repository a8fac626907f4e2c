"""Fetches from all kinds of source at once, while Dagster, which takes its steps in turn, is still loading.

It takes about 3 seconds off the benchmark's large night.
"""

import threading
from collections.abc import Iterator
from datetime import date
from queue import SimpleQueue

from finops.common.run_options import RunOptions
from finops.config.workspace import Workspace
from finops.stages.ingest import ingest, kinds_in_use


class Prefetch:
    """Stands in for `ingest`, and hands each asset what has been stored for it."""

    def __init__(self, workspace: Workspace, days: list[date], options: RunOptions) -> None:
        self._days = days
        self._stored: dict[str, SimpleQueue[tuple[date, int] | Exception | None]] = {
            kind: SimpleQueue() for kind in kinds_in_use(workspace.settings)
        }
        for kind, queue in self._stored.items():
            arguments = queue, ingest(workspace, kind, days, options)
            threading.Thread(target=self._fetch, args=arguments, daemon=True).start()

    @staticmethod
    def _fetch(queue: SimpleQueue[tuple[date, int] | Exception | None], stored: Iterator[tuple[date, int]]) -> None:
        try:
            for day in stored:
                queue.put(day)
        except Exception as failure:
            queue.put(failure)
        else:
            queue.put(None)

    def __call__(
        self, workspace: Workspace, kind: str, days: list[date], options: RunOptions
    ) -> Iterator[tuple[date, int]]:
        if days != self._days or kind not in self._stored:
            yield from ingest(workspace, kind, days, options)
            return
        for day in iter(self._stored.pop(kind).get, None):
            if isinstance(day, Exception):
                raise day
            yield day
