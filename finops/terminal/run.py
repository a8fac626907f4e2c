"""`finops run` calls the pipeline and shows its progress. Slow imports wait until the first line is out."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date

from finops.common.days import month_of, today
from finops.common.errors import RunInterruptedError
from finops.common.run_options import RunOptions
from finops.config.workspace import Workspace
from finops.pipeline.days import chosen_days

_MOST_MONTHS_SHOWN = 2


def run_and_summarise(workspace: Workspace, first: date | None, last: date | None, options: RunOptions) -> None:
    days = chosen_days(workspace, first, last, today())
    if not days:
        print("Nothing to run yet: no day that is accounted for is over and still open.")
        _publish_closed_months(workspace)
        return
    left_out = None
    with shown_progress(workspace, days) as advance:
        from finops.pipeline.run import run
        from finops.publish.custom.tables import CustomTableError

        try:
            run(workspace, days, options, advance)
        except CustomTableError as error:
            left_out = error
    from finops.terminal.summary import print_summary

    print_summary(workspace, sorted({month_of(day) for day in days})[-_MOST_MONTHS_SHOWN:])
    if left_out:
        raise left_out


def _publish_closed_months(workspace: Workspace) -> None:
    """A restored backup has closed months, but neither the warehouse nor the exports."""
    from finops.pipeline.runner import settle_and_publish
    from finops.publish.custom.tables import require_custom_tables
    from finops.store.data_folder import DataFolder
    from finops.terminal.export import export_after

    if DataFolder(workspace).closed_months():
        settle_and_publish(workspace.root)
        export_after(workspace, "The closed months are published", warn_of_queries=False)
        require_custom_tables(workspace)


@contextmanager
def shown_progress(workspace: Workspace, days: list[date]) -> Iterator[Callable[[str], None]]:
    print(f"Running {days[0]}" + (f" to {days[-1]} ({len(days)} days)" if len(days) > 1 else ""), flush=True)
    on_termination = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        from finops.terminal.progress import Display

        display = Display(workspace.settings, len(days))
        with display.shown():
            yield display.advance
    except KeyboardInterrupt:
        raise RunInterruptedError from None
    finally:
        signal.signal(signal.SIGTERM, on_termination)
