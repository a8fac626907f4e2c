"""Does a whole run for `finops run`. The Dagster assets take the same steps, one each."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date

from finops.closing.periods import Periods
from finops.common.errors import FinopsError, SourceError, combined
from finops.common.failures import collecting
from finops.common.run_options import RunOptions
from finops.config.workspace import Workspace
from finops.pipeline.early_start import refuse_early_start
from finops.pipeline.outage import publish_outage
from finops.pipeline.runner import Advance, Runner, settle_and_publish, unreported
from finops.publish.copies import update_copies
from finops.publish.custom.tables import last_outcome, require_custom_tables
from finops.stages.ingest import ingest, kinds_in_use
from finops.stages.inputs.price_inputs import price_inputs


def run(workspace: Workspace, days: list[date], options: RunOptions, advance: Advance = unreported) -> None:
    """Fetches, prices and publishes the days. If a step fails, what was published stays as it was."""
    price_days(workspace, days, options, advance)
    publish_months(workspace, options, advance)


def price_days(workspace: Workspace, days: list[date], options: RunOptions, advance: Advance = unreported) -> None:
    # A fault in the price book shows before anything is fetched.
    price_inputs(workspace.price_book, days[0])
    refuse_early_start(workspace, days, options)
    _fetch(workspace, days, options, advance)
    for _ in Runner(Periods(workspace), options).facts(days, allow_gaps=options.allow_gaps):
        advance("facts")


def publish_months(workspace: Workspace, options: RunOptions, advance: Advance) -> None:
    published = settle_and_publish(workspace.root, options, advance)
    try:
        for copy, _ in update_copies(published):
            advance(copy)
    except FinopsError as failure:
        faults = [FinopsError(fault) for fault in last_outcome(published).faults]
        raise (combined([*faults, failure]) if faults else failure) from None
    require_custom_tables(published)


def _fetch(workspace: Workspace, days: list[date], options: RunOptions, advance: Advance) -> None:
    """A source that fails does not keep the others from being stored.

    The kinds are read at once, as some keep Python busy and others DuckDB or a server.
    """

    def fetch(kind: str) -> None:
        for _ in ingest(workspace, kind, days, options):
            advance(kind)

    failures: list[FinopsError] = []
    pool = ThreadPoolExecutor()
    fetches = [pool.submit(fetch, kind) for kind in kinds_in_use(workspace.settings)]
    # An interrupted run does not wait for a server's answer.
    pool.shutdown(wait=False)
    for one in fetches:
        with collecting(failures):
            one.result()
    if any(isinstance(failure, SourceError) for failure in failures):
        publish_outage(workspace, days)
    if failures:
        raise combined(failures)
