"""`finops run`: the Dagster assets, with a progress display."""

import signal
from datetime import date

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn
from rich.progress import Progress as Bars

from finops.cli.summary import print_summary
from finops.common.days import days_between, month_of, today, unbroken_ranges
from finops.common.errors import RunInterruptedError
from finops.config.workspace import Workspace
from finops.run.days import chosen_days
from finops.run.prefetch import Prefetch
from finops.sources.kinds import SOURCE_KINDS
from finops.stages.ingest import BILLS, RunOptions, kinds_in_use
from finops.stages.inputs.price_inputs import price_inputs

_DAILY_STEPS = {name: f"Read {kind.title}" for name, kind in SOURCE_KINDS.items()} | {
    BILLS: "Read bills",
    "usage": "Measure usage",
    "facts": "Price the days",
}
_FINAL_STEPS = {"ledger": "Settle the months", "published": "Publish", "postgres": "Copy to PostgreSQL"}
_MOST_MONTHS_SHOWN = 2


def run_and_summarise(workspace: Workspace, first: date | None, last: date | None, options: RunOptions) -> None:
    days = chosen_days(workspace, first, last, today())
    if not days:
        print("Nothing to run yet: no day that is accounted for is over and still open.")
        return
    run_with_progress(workspace, days, options)
    print_summary(workspace, sorted({month_of(day) for day in days})[-_MOST_MONTHS_SHOWN:])


def run_with_progress(workspace: Workspace, days: list[date], options: RunOptions) -> None:
    # A fault in the price book shows before anything is fetched.
    price_inputs(workspace.price_book, days[0])
    on_termination = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _materialise(workspace, days, options, Prefetch(workspace, days_between(*unbroken_ranges(days)[0]), options))
    except KeyboardInterrupt:
        raise RunInterruptedError from None
    finally:
        signal.signal(signal.SIGTERM, on_termination)


def _materialise(workspace: Workspace, days: list[date], options: RunOptions, fetch: Prefetch) -> None:
    from pipelines.in_process import run_days
    from pipelines.resources import Progress

    errors = Console(stderr=True)
    unused = {*SOURCE_KINDS, BILLS} - set(kinds_in_use(workspace.settings))
    unused |= set() if workspace.settings.postgres else {"postgres"}
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn()
    with Bars(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bars:
        tasks = {
            step: bars.add_task(label, total=len(days) if step in _DAILY_STEPS else 1)
            for step, label in (_DAILY_STEPS | _FINAL_STEPS).items()
            if step not in unused
        }

        class Display(Progress):
            def advance(self, step: str) -> None:
                if step in unused:
                    return
                bars.advance(tasks[step])
                task = bars.tasks[tasks[step]]
                if task.finished and not errors.is_terminal:
                    print(
                        f"{task.description}{f' ({task.total} of {task.total})' if step in _DAILY_STEPS else ''}",
                        flush=True,
                    )

        print(f"Running {days[0]}" + (f" to {days[-1]} ({len(days)} days)" if len(days) > 1 else ""), flush=True)
        run_days(workspace, days, options, Display(), fetch)
