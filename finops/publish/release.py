"""Publishes the settled months. Everything is drafted first, so a failure leaves what was published whole."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec

from finops import __version__
from finops.config.workspace import Workspace
from finops.engine import Engine
from finops.errors import ConfigError, FinopsError
from finops.model.books import Books
from finops.model.ledgers import Ledger, all_months, require_checks
from finops.model.settle import settle
from finops.publish.exports import reporting, write_exports
from finops.publish.metrics import metrics_text
from finops.publish.retention import expire_inputs
from finops.publish.warehouse import update_warehouse, write_warehouse
from finops.schema import tables
from finops.showback.pages import linked_months
from finops.store.atomic import drafting, read_notes, remove
from finops.store.data_folder import DataFolder
from finops.store.snapshots import fingerprint, stamp

_TOTALS = ("total_cost", "cost", "serving_cost", "EffectiveCost")


@dataclass(frozen=True)
class Release:
    rows: dict[str, int]
    totals: dict[str, float]
    months_written: list[str]
    sources_with_gaps: list[str]


class _Record(msgspec.Struct):
    """What a published file or folder was made from, and how it looked afterwards."""

    made_from: str
    stamp: str
    months: dict[str, str] = {}
    """For the warehouse, what each month in it was made from."""


def publish(workspace: Workspace) -> Release:
    data = DataFolder(workspace)
    with data.lock():
        # Settled again under this lock, so that of two runs the later never publishes the older state.
        ledgers = settle(workspace)
        if not ledgers:
            raise FinopsError("No day has been run yet, so there is nothing to publish. Run a day first.")
        require_checks(ledgers)
        with reporting(workspace, [one for one in ledgers if one.rows("coverage")][-1:] or ledgers) as report:
            metrics = metrics_text(report, workspace.settings.currency)
        with drafting([workspace.metrics_path]) as [draft]:
            draft.write_bytes(metrics)
            written = _write_changed(workspace, data, ledgers)
        with data.engine() as engine:
            expire_inputs(engine, Books(workspace), ledgers)
            return _describe(engine, ledgers, written)


def _write_changed(workspace: Workspace, data: DataFolder, ledgers: list[Ledger]) -> list[str]:
    record_path = data.root / "published.json"
    records = read_notes(record_path, _Record)
    # Each statement compares with the month before, which a ledger's made_from covers.
    months = [ledger.month for ledger in ledgers]
    stale: dict[Path, tuple[str, Callable[[Path], None]]] = {}
    for ledger in ledgers:
        path = workspace.exports_dir / ledger.month
        linked = linked_months(months, ledger.month)
        made_from = fingerprint(ledger.manifest.made_from, workspace.settings.focus_version, linked)
        if ledger.closed:
            if ledger.closed.pending.exists():
                stale[path] = made_from, ledger.closed.unpack_exports
        elif records.get(ledger.month) != _Record(made_from, stamp(path)):
            stale[path] = made_from, partial(write_exports, workspace, ledgers, ledger, linked)
    for path in (path for path in stale if path.name not in records and not (path / "metadata.json").exists()):
        if path.exists() and (path.is_file() or any(path.iterdir())):
            raise ConfigError(f"{path} was not written by finops, and would be replaced. Move it, or set exports_dir.")
    path, contents = workspace.warehouse_path, {ledger.month: ledger.manifest.made_from for ledger in ledgers}
    if write := _warehouse_writer(data, path, ledgers, records.get(path.name)):
        stale[path] = _warehouse_layout(), write
    with drafting(list(stale)) as drafts, ThreadPoolExecutor(1) as pool:
        writes = {
            target: partial(write, draft) for (target, (_, write)), draft in zip(stale.items(), drafts, strict=True)
        }
        # Pages keep Python busy, and the warehouse DuckDB.
        warehouse = pool.submit(writes.pop(path, lambda: None))
        for write_month in writes.values():
            write_month()
        warehouse.result()
    records |= {path.name: _Record(made_from, stamp(path)) for path, (made_from, _) in stale.items()}
    records[path.name].months = contents
    for closed in (ledger.closed for ledger in ledgers if ledger.closed):
        closed.pending.unlink(missing_ok=True)
        remove(data.snapshot("ledger", closed.month).root)
    # A month that held only corrections goes when they are undone.
    if (booking := Books(workspace).booking_month) and booking not in months and records.pop(booking, None):
        remove(workspace.exports_dir / booking)
    with drafting([record_path]) as [draft]:
        draft.write_bytes(msgspec.json.encode(records))
    return [path.name for path in stale if path.name in months]


def _warehouse_layout() -> str:
    return fingerprint(__version__, tables())


def _warehouse_writer(
    data: DataFolder, path: Path, ledgers: list[Ledger], record: _Record | None
) -> Callable[[Path], None] | None:
    if record is None or (record.made_from, record.stamp) != (_warehouse_layout(), stamp(path)):
        return partial(write_warehouse, data, ledgers)
    changed = {(ledger.month, ledger.manifest.made_from) for ledger in ledgers} ^ set(record.months.items())
    if not changed:
        return None
    if (since := min(changed)[0]) <= ledgers[0].month:
        return partial(write_warehouse, data, ledgers)
    return partial(update_warehouse, data, path, since, ledgers)


def _describe(engine: Engine, ledgers: list[Ledger], months_written: list[str]) -> Release:
    totals = {}
    for name, table in tables().items():
        if money := next((column.name for column in table.columns if column.name in _TOTALS), None):
            totals[name] = engine.value(f"select coalesce(sum({money}), 0)::double from {all_months(ledgers, name)}")
    coverage = all_months([ledger for ledger in ledgers if not ledger.closed], "coverage")
    gaps = engine.rows(f"from {coverage} where status <> 'complete' order by day desc, source")
    return Release(
        rows={name: engine.value(f"select count(*) from {all_months(ledgers, name)}") for name in tables()},
        totals=totals,
        months_written=months_written,
        sources_with_gaps=[f"{gap['day']} {gap['source']} is {gap['status']}" for gap in gaps],
    )
