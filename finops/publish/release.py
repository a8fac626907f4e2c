"""Publishes the settled months. Everything is drafted first, so a failure leaves what was published whole."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from finops.config.workspace import Workspace
from finops.engine import Engine, scan
from finops.errors import ConfigError, FinopsError
from finops.model.settle import CHECKS, Ledger, failed_check, settle, violations
from finops.publish.focus_files import write_focus_files
from finops.publish.metrics import metrics_text
from finops.publish.warehouse import write_warehouse
from finops.schema import tables
from finops.showback.pages import write_pages
from finops.showback.report import Report
from finops.store.atomic import flush, remove, replacing, write_atomically
from finops.store.data_folder import DataFolder
from finops.store.snapshots import fingerprint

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


def _stamp(path: Path) -> str:
    files = sorted(file for file in [path, *path.rglob("*")] if file.is_file())
    return fingerprint([(file.relative_to(path), file.stat().st_size, file.stat().st_mtime_ns) for file in files])


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.draft")


def publish(workspace: Workspace) -> Release:
    data = DataFolder(workspace)
    with data.lock(), data.engine() as engine:
        # Settled again under this lock, so that of two runs the later never publishes the older state.
        ledgers = settle(workspace)
        if not ledgers:
            raise FinopsError("No day has been run yet, so there is nothing to publish. Run a day first.")
        for check in CHECKS:
            if found := violations(ledgers, check):
                raise failed_check(check, found)
        with _reporting(data, ledgers[-1:]) as report:
            metrics = metrics_text(report, workspace.settings.currency)
        with replacing(workspace.metrics_path) as draft:
            draft.write_bytes(metrics)
            written = _write_changed(workspace, data, engine, ledgers)
        return _describe(engine, ledgers, written)


@contextmanager
def _reporting(data: DataFolder, ledgers: list[Ledger]) -> Iterator[Report]:
    with data.engine() as engine:
        yield Report(engine, {name: scan([ledger.path(name) for ledger in ledgers]) for name in tables()})


def _write_changed(workspace: Workspace, data: DataFolder, engine: Engine, ledgers: list[Ledger]) -> list[str]:
    record_path = data.root / "published.json"
    records: dict[str, _Record] = {}
    with suppress(FileNotFoundError, msgspec.DecodeError):
        records = msgspec.json.decode(record_path.read_bytes(), type=dict[str, _Record])
    months = {workspace.exports_dir / ledger.month: ledger for ledger in ledgers}
    # Each overview links to every month, and each statement compares with the month before, which made_from covers.
    linked = [ledger.month for ledger in ledgers]
    wanted = {
        path: fingerprint(one.manifest.made_from, workspace.settings.focus_version, linked)
        for path, one in months.items()
    }
    wanted[workspace.warehouse_path] = fingerprint([ledger.manifest.made_from for ledger in ledgers])
    stale = [path for path, made_from in wanted.items() if records.get(path.name) != _Record(made_from, _stamp(path))]
    for path in (path for path in months if path.name not in records and not (path / "metadata.json").exists()):
        if path.exists() and (path.is_file() or any(path.iterdir())):
            raise ConfigError(f"{path} was not written by finops, and would be replaced. Move it, or set exports_dir.")
    try:
        for path in stale:
            _remove_draft(path)
            if path in months:
                write_focus_files(engine, workspace.settings, months[path], _draft_of(path))
                with _reporting(data, ledgers) as report:
                    write_pages(report, workspace.settings, path.name, _draft_of(path))
            else:
                write_warehouse(engine, ledgers, _draft_of(path))
                flush(_draft_of(path))
        for path in stale:
            _swap(path)
            records[path.name] = _Record(wanted[path], _stamp(path))
    finally:
        for path in stale:
            with suppress(OSError):
                _remove_draft(path)
    write_atomically(record_path, msgspec.json.encode(records))
    return [path.name for path in stale if path in months]


def _remove_draft(path: Path) -> None:
    for leftover in path.parent.glob(f".{path.name}.draft*"):
        remove(leftover)


def _swap(path: Path) -> None:
    if path.is_dir():
        # A folder cannot be renamed over another. The old one goes with the drafts.
        path.rename(path.with_name(f".{path.name}.draft.old"))
    else:
        # A log left by an analyst's writable session belongs to the old file, and must not be replayed on the new.
        path.with_name(f"{path.name}.wal").unlink(missing_ok=True)
    _draft_of(path).replace(path)


def _describe(engine: Engine, ledgers: list[Ledger], months_written: list[str]) -> Release:
    def all_months(table: str) -> str:
        return scan([ledger.path(table) for ledger in ledgers])

    totals = {}
    for name, table in tables().items():
        if money := next((column.name for column in table.columns if column.name in _TOTALS), None):
            totals[name] = engine.value(f"select coalesce(sum({money}), 0)::double from {all_months(name)}")
    gaps = engine.rows(f"from {all_months('coverage')} where status <> 'complete' order by day desc, source")
    return Release(
        rows={name: sum(ledger.manifest.tables[name].rows for ledger in ledgers) for name in tables()},
        totals=totals,
        months_written=months_written,
        sources_with_gaps=[f"{gap['day']} {gap['source']} is {gap['status']}" for gap in gaps],
    )
