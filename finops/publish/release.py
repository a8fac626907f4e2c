"""Publishes settled months. Everything is drafted first, so a failure leaves what was published whole."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from finops.common.errors import ConfigError, FinopsError
from finops.config.workspace import Workspace
from finops.publish.custom.tables import build_custom_tables
from finops.publish.exports import build_exports, reporting
from finops.publish.indexes import refuse_foreign_folder, write_indexes
from finops.publish.metrics import metrics_text
from finops.publish.mirror import withdrawn_mark
from finops.publish.warehouse import build_warehouse
from finops.stages.ledger_tables import Ledger, latest_of, require_checks
from finops.store.atomic import remove, write_atomically
from finops.store.data_folder import DataFolder
from finops.store.published import publishing


def publish(workspace: Workspace, ledgers: list[Ledger], empty_months: list[str]) -> list[str]:
    """Returns the months whose exports were written. Call with the workspace lock held since they were settled."""
    if not ledgers:
        raise FinopsError("No day has been run yet, so there is nothing to publish. Run a day first.")
    require_checks(ledgers)
    refuse_foreign_folder(workspace.exports_dir)
    data, months = DataFolder(workspace), [ledger.month for ledger in ledgers]
    with publishing(data.root) as publication, ThreadPoolExecutor(1) as pool:
        # DuckDB builds the warehouse while Python writes the pages. With 195,000 FOCUS rows, this took 1 to 2 of 9
        # CPU-seconds off the thread that a run waits for.
        warehouse = pool.submit(build_warehouse, data, ledgers, publication.at(workspace.warehouse_path))
        unpacked = []
        for ledger in ledgers:
            folder = workspace.exports_dir / ledger.month
            if ledger.closed and not ledger.closed.awaits_exports(folder):
                continue
            if ledger.month not in publication.records and _is_foreign(folder):
                raise ConfigError(
                    f"{folder} was not written by finops, and would be replaced. Move it, or set exports_dir."
                )
            if ledger.closed:
                ledger.closed.unpack_exports(publication.drafts.add(folder))
                unpacked.append(ledger.month)
            else:
                build_exports(data, workspace, ledgers, ledger, months, publication.at(folder))
        warehouse.result()
        build_custom_tables(data, workspace, publication.at(workspace.warehouse_path))
        # The bucket keeps a month that this data folder never published, as it may be all that is left of it.
        withdrawn = [month for month in empty_months if publication.records.pop(month, None)]
        with reporting(data, [latest_of(ledgers)]) as report:
            metrics = metrics_text(report, workspace.settings.currency)
        publication.drafts.add(workspace.metrics_path).write_bytes(metrics)
    for closed in (ledger.closed for ledger in ledgers if ledger.closed):
        closed.pending.unlink(missing_ok=True)
        remove(data.snapshot("ledger", closed.month).root)
    # A month that held only corrections goes when they are undone.
    for month in withdrawn:
        write_atomically(withdrawn_mark(workspace, month), b"")
    for folder in (workspace.exports_dir / month for month in empty_months):
        if not _is_foreign(folder):
            remove(folder)
    write_indexes(workspace.exports_dir, workspace.settings)
    return unpacked + [path.name for path in publication.written if path.name in months]


def _is_foreign(folder: Path) -> bool:
    return folder.exists() and not (folder / "metadata.json").exists() and (folder.is_file() or any(folder.iterdir()))
