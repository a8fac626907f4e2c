"""Works a month out for its close, and freezes it."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path

import msgspec

from finops import __version__
from finops.config.spreadsheet import table_path
from finops.config.workspace import SETTINGS_FILE, Workspace
from finops.config.yaml_file import without_private_values
from finops.days import days_between, iso_time, month_of, month_span, now, today, unbroken_ranges
from finops.errors import ConfigError, FinopsError, listing
from finops.model.basis import basis_of
from finops.model.books import Books, Trial
from finops.model.ledgers import Ledger, require_checks
from finops.model.revise import revise
from finops.model.settle import settle
from finops.publish.exports import reporting, write_exports
from finops.showback.pages import linked_months
from finops.showback.report import Report
from finops.store import closed as record
from finops.store.atomic import drafting
from finops.store.snapshots import checksum, files_below, stamp


@dataclass(frozen=True)
class Closing:
    """A month as it would be frozen."""

    books: Books
    ledgers: list[Ledger]
    report: Report
    missing_days: list[date]
    settings_stamp: str

    @property
    def errors(self) -> list[str]:
        return [row["code"] for row in self.report.read("finding_summary") if row["severity"] == "error"]

    def refuse_unless(self, *, allow_gaps: bool, accept_findings: bool) -> None:
        month, reasons = self.report.month, []
        if self.missing_days and not allow_gaps:
            ranges = unbroken_ranges(self.missing_days)
            named = listing([str(first) if first == last else f"{first} to {last}" for first, last in ranges])
            reasons.append(
                f"{month} is still open, as these days have not been run: {named}. Run them, or add --allow-gaps "
                "to book what no source has to __unobserved__."
            )
        if self.errors and not accept_findings:
            reasons.append(
                f"{month} is still open, as it has error findings: {listing(self.errors)}. Mend them, or add "
                "--accept-findings to close it with that cost unknown."
            )
        if reasons:
            raise FinopsError("\n".join(reasons))

    def freeze(self) -> None:
        """The month is closed once its folder has its name. Publishing then puts the exports in place."""
        folder = self.books.data.closed_dir / self.report.month
        with drafting([folder]) as [draft]:
            shutil.copytree(self.ledgers[-1].folder, draft / record.TABLES)
            self._keep_settings(draft)
            exports = self._keep_exports(draft)
            manifest = msgspec.json.format(msgspec.json.encode(self._manifest(draft, exports)))
            (draft / record.MANIFEST).write_bytes(manifest + b"\n")
            record.pending_mark(folder).touch()

    def _keep_settings(self, draft: Path) -> None:
        workspace, month = self.books.workspace, self.report.month
        (draft / record.SETTINGS).write_text(without_private_values(workspace.root / SETTINGS_FILE), "utf-8")
        (draft / record.PRICING).mkdir()
        for path in _price_files(workspace):
            shutil.copyfile(path, draft / record.PRICING / path.name)
        for path in (one.restatement for one in self.books.closed.values() if one.restatement.exists()):
            shutil.copyfile(path, draft / path.name)
        bases = revise(self.books).bases | {month: basis_of(self.report.engine, self.books, month)}
        (draft / record.BASES).write_bytes(msgspec.json.encode(bases))
        if _settings_stamp(workspace) != self.settings_stamp:
            raise FinopsError(
                f"The settings or the price book changed meanwhile, so {month} is still open. Close it again."
            )

    def _keep_exports(self, draft: Path) -> dict[str, str]:
        folder = self.report.engine.scratch / "exports"
        linked = linked_months([*self.books.closed, *self.books.days], self.report.month)
        write_exports(self.books.workspace, self.ledgers, self.ledgers[-1], linked, folder)
        files = files_below(folder)
        with zipfile.ZipFile(draft / record.EXPORTS, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, path in files.items():
                archive.write(path, name)
        return {name: checksum(path) for name, path in files.items()}

    def _manifest(self, draft: Path, exports: dict[str, str]) -> record.Close:
        month, earlier = self.report.month, list(self.books.closed.values())
        return record.Close(
            month=month,
            closed_at=iso_time(now()),
            finops_version=__version__,
            currency=self.books.workspace.settings.currency,
            total_cost=sum(self.report.team_totals.values(), Decimal("0.00")),
            days=self.books.days.get(month, []),
            days_booked_as_gaps=self.missing_days,
            findings_accepted=self.errors,
            previous_manifest=earlier[-1].seal if earlier else None,
            rows={name: table.rows for name, table in self.ledgers[-1].manifest.tables.items()},
            record_sha256={name: checksum(path) for name, path in files_below(draft).items()},
            exports_sha256=exports,
        )


def _price_files(workspace: Workspace) -> list[Path]:
    tables = (table_path(workspace.pricing_dir, name) for name in ("nodes", "adjustments", "actuals"))
    return [path for path in (workspace.pricing_dir / "hardware.yaml", *tables) if path.exists()]


def _settings_stamp(workspace: Workspace) -> str:
    return stamp(workspace.root / SETTINGS_FILE, *_price_files(workspace))


@contextmanager
def closing(workspace: Workspace, month: str) -> Iterator[Closing]:
    """Call with the workspace lock held, so that what is frozen is what was shown."""
    settings_stamp, workspace = _settings_stamp(workspace), Workspace.open(workspace.root)
    books = Books(workspace)
    _refuse_out_of_turn(books, month)
    expected = filter(workspace.settings.accounts_for, days_between(*month_span(month)))
    missing = [day for day in expected if day not in books.days.get(month, [])]
    with books.data.engine() as engine:
        trial = Trial(engine.scratch, closing=month, gap_days=missing)
        ledgers = settle(workspace, trial)
        require_checks(ledgers)
        with reporting(workspace, ledgers) as report:
            report.cover_month(month)
            yield Closing(Books(workspace, trial), ledgers, report, missing, settings_stamp)


def _refuse_out_of_turn(books: Books, month: str) -> None:
    start, last = books.workspace.settings.start, month_span(month)[1]
    if last >= today():
        raise ConfigError(f"{month} is not over. Close it after {last}, once late logs have come in.")
    earliest = books.booking_month or (month_of(start) if start else min(books.days, default=None))
    if earliest is None or not books.days:
        raise ConfigError(f"No day has been run, so there is nothing to close. Run the days of {month} first.")
    if month < earliest:
        raise ConfigError(f"{month} is before the accounts that are open, which begin with {earliest}. Close that.")
    if month > earliest:
        raise ConfigError(f"{month} follows {earliest}, which is still open. Close that first.")
