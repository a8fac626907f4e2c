"""Builds a month's folder of exports."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from finops import schema
from finops.common.days import month_before, month_span
from finops.config.workspace import Workspace
from finops.engine.database import Engine
from finops.publish.focus_files import extract_folders, write_focus_files
from finops.publish.journal import write_journal
from finops.showback.pages import linked_months, write_pages
from finops.stages.build import Recipe, Target, build
from finops.stages.ledger_tables import Ledger, latest_of, tables_of
from finops.stages.lineage import exported_tables
from finops.store.closed import JOURNAL
from finops.store.data_folder import DataFolder
from finops.views.planning.references import api_prices
from finops.views.report import Report

T = TypeVar("T")


@contextmanager
def reporting(data: DataFolder, ledgers: list[Ledger]) -> Iterator[Report]:
    tables = tables_of(ledgers, schema.tables())
    with data.engine(is_large=tables.is_large) as engine:
        tables.provide(engine)
        yield Report(engine)


def build_exports(
    data: DataFolder, workspace: Workspace, ledgers: list[Ledger], ledger: Ledger, months: list[str], target: Target[T]
) -> T:
    """Builds one month's exports. Its pages also read the month before, and link to some of the `months`."""
    month, settings = ledger.month, workspace.settings
    apis = api_prices(workspace, month_span(month)[1])
    linked, is_latest = linked_months(months, month), latest_of(ledgers) is ledger
    earlier = next((one.closed for one in ledgers if one.month == month_before(month)), None)
    frozen = sorted(name for name in earlier.close.exports_sha256 if name.endswith(".html")) if earlier else None

    def work(engine: Engine, folder: Path) -> None:
        report, extracts = Report(engine), extract_folders(engine, ledger)
        # DuckDB and Polars write the FOCUS files while Python writes the pages. With 195,000 FOCUS rows, this took
        # about 3 of 9 CPU-seconds off the thread that a run waits for.
        with engine.beside() as other, ThreadPoolExecutor(1) as pool:
            focus_files = pool.submit(write_focus_files, other, settings, ledger, folder)
            write_pages(
                report,
                settings,
                month,
                folder,
                linked,
                apis=apis,
                is_latest=is_latest,
                extracts=extracts,
                frozen=frozen,
            )
            focus_files.result()
        if report.periods[month]["status"] == "closed":
            write_journal(report, settings, folder / JOURNAL)

    tables = tables_of([one for one in ledgers if one.month in (month_before(month), month)], exported_tables())
    recipe = Recipe("exports", [tables], arguments=(settings, month, linked, is_latest, frozen, apis))
    return build(data, recipe, target, work)
