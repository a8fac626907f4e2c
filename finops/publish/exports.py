"""A month's folder of exports."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from finops import schema
from finops.config.workspace import Workspace
from finops.model.ledgers import Ledger, all_months
from finops.publish.focus_files import write_focus_files
from finops.publish.journal import write_journal
from finops.showback.pages import write_pages
from finops.showback.report import Report
from finops.store.data_folder import DataFolder


@contextmanager
def reporting(workspace: Workspace, ledgers: list[Ledger]) -> Iterator[Report]:
    with DataFolder(workspace).engine() as engine:
        yield Report(engine, {name: all_months(ledgers, name) for name in schema.tables()})


def write_exports(workspace: Workspace, ledgers: list[Ledger], ledger: Ledger, linked: list[str], folder: Path) -> None:
    with reporting(workspace, ledgers) as report:
        write_focus_files(report.engine, workspace.settings, ledger, folder)
        write_pages(report, workspace.settings, ledger.month, folder, linked)
        if report.periods[ledger.month]["status"] == "closed":
            write_journal(report, workspace.settings, folder / "journal.csv")
