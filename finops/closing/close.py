"""Freezes a month."""

import shutil
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import msgspec

from finops import __version__
from finops.closing.causes import Digests, latest_bases
from finops.closing.kept_files import kept_price_book, kept_settings
from finops.closing.periods import Periods
from finops.common.days import day_ranges, iso_time, month_of, month_span, now, today
from finops.common.errors import ConfigError, FinopsError, listing
from finops.common.progress import counted
from finops.config.spreadsheet import table_path
from finops.config.workspace import SETTINGS_FILE, Workspace
from finops.engine.database import Engine
from finops.publish.exports import build_exports
from finops.stages.ledger_tables import Ledger
from finops.store import closed as record
from finops.store.atomic import drafting
from finops.store.digests import checksum, files_below, stamp
from finops.store.input_versions import UNKNOWN, InputVersion, current_version
from finops.store.inputs import Partition
from finops.views.report import Report

_COUNTED_TWICE = "true_up_counted_twice"
"""This finding cannot be accepted, as its amount is in the ledger and an actual amount always settles it."""


@dataclass(frozen=True)
class Closing:
    """This holds a month as it would be frozen."""

    periods: Periods
    ledgers: list[Ledger]
    inputs: dict[str, Digests]
    """The figures were worked out from these inputs of this month and of the months that it corrects."""
    report: Report
    missing_days: list[date]
    settings_stamp: str

    @property
    def errors(self) -> list[str]:
        return [row["code"] for row in self.report.read("finding_summary") if row["severity"] == "error"]

    def refuse_unless(self, *, allow_gaps: bool, accept_findings: bool) -> None:
        month, reasons = self.report.month, []
        if self.missing_days and not allow_gaps:
            reasons.append(
                f"{month} is still open, as these days have not been run: {day_ranges(self.missing_days)}. Run them, "
                "or add --allow-gaps to book what no source has to __unobserved__."
            )
        if _COUNTED_TWICE in self.errors:
            reasons.append(
                f"{month} is still open, as it has error findings: {listing(self.errors)}. Mend them. "
                f"--accept-findings does not pass {_COUNTED_TWICE}, as that cost may be charged twice."
            )
        elif self.errors and not accept_findings:
            reasons.append(
                f"{month} is still open, as it has error findings: {listing(self.errors)}. Mend them, or add "
                "--accept-findings to close it with that cost unknown."
            )
        if reasons:
            raise FinopsError("\n".join(reasons))

    def freeze(self) -> None:
        """The month counts as closed once its draft folder is renamed. Publishing then puts the exports in place."""
        folder = self.periods.data.closed_dir / self.report.month
        with drafting() as drafts:
            draft = drafts.add(folder)
            shutil.copytree(self.ledgers[-1].folder, draft / record.TABLES)
            self._keep_bases(draft)
            self._keep_settings(draft)
            exports = self._keep_exports(draft)
            record.write_manifest(self._manifest(draft, exports), draft)
            record.pending_mark(folder).touch()

    def _keep_bases(self, draft: Path) -> None:
        bases = latest_bases(self.periods)
        for month, digests in self.inputs.items():
            known = bases[month].inputs if month in bases else {}
            with self.periods.data.engine() as engine:
                inputs = {
                    name: self._version_as_read(engine, name, digest, known.get(name, UNKNOWN))
                    for name, digest in counted(digests.items(), f"inputs of {month} recorded")
                }
            bases[month] = record.Basis(inputs, as_of=self.report.month)
        (draft / record.BASES).write_bytes(msgspec.json.encode(bases))

    def _version_as_read(self, engine: Engine, name: str, digest: str, known: InputVersion) -> InputVersion:
        """If a fetch has changed the input since the figures were worked out, its rows must count as late data."""
        partition = Partition.named(self.periods.data.root, name)
        version, stored = current_version(partition, known, engine), partition.stored()
        return version if stored and stored.digest == digest else UNKNOWN

    def _keep_settings(self, draft: Path) -> None:
        workspace, month = self.periods.workspace, self.report.month
        (draft / record.SETTINGS).write_text(kept_settings(workspace.root / SETTINGS_FILE), "utf-8")
        (draft / record.PRICING).mkdir()
        for name, text in kept_price_book(workspace).items():
            (draft / record.PRICING / name).write_text(text, "utf-8")
        for path in (one.restatement for one in self.periods.closed.values() if one.restatement.exists()):
            shutil.copyfile(path, draft / path.name)
        if stamp_of_settings(workspace) != self.settings_stamp:
            raise FinopsError(
                f"The settings or the price book changed meanwhile, so {month} is still open. Close it again."
            )

    def _keep_exports(self, draft: Path) -> dict[str, str]:
        periods, target = self.periods, self.periods.data.snapshot("closing_exports", self.report.month)
        workspace, months = periods.workspace, [*periods.closed, *periods.days]
        built = build_exports(periods.data, workspace, self.ledgers, self.ledgers[-1], months, target)
        files = files_below(built.folder)
        record.pack_exports(files, draft / record.EXPORTS)
        return {name: checksum(path) for name, path in files.items()}

    def _manifest(self, draft: Path, exports: dict[str, str]) -> record.Close:
        month, earlier = self.report.month, list(self.periods.closed.values())
        return record.Close(
            month=month,
            closed_at=iso_time(now()),
            finops_version=__version__,
            currency=self.periods.workspace.settings.currency,
            total_cost=self.report.total,
            days=self.periods.days.get(month, []),
            days_booked_as_gaps=self.missing_days,
            findings_accepted=self.errors,
            previous_manifest=earlier[-1].seal if earlier else None,
            rows={name: table.rows for name, table in self.ledgers[-1].manifest.tables.items()},
            record_sha256={name: checksum(path) for name, path in files_below(draft).items()},
            exports_sha256=exports,
        )


def price_files(workspace: Workspace) -> list[Path]:
    tables = (table_path(workspace.pricing_dir, name) for name in ("nodes", "adjustments", "actuals"))
    return [path for path in (workspace.pricing_dir / "hardware.yaml", *tables) if path.exists()]


def stamp_of_settings(workspace: Workspace) -> str:
    return stamp(workspace.root / SETTINGS_FILE, *price_files(workspace))


def refuse_out_of_turn(periods: Periods, month: str) -> None:
    start, last = periods.workspace.settings.start, month_span(month)[1]
    if last >= today():
        raise ConfigError(f"{month} is not over. Close it after {last}, once late logs have come in.")
    earliest = periods.correction_month or (month_of(start) if start else min(periods.days, default=None))
    if earliest is None or not periods.days:
        raise ConfigError(f"No day has been run, so there is nothing to close. Run the days of {month} first.")
    if month < earliest:
        raise ConfigError(f"{month} is before the accounts that are open, which begin with {earliest}. Close that.")
    if month > earliest:
        raise ConfigError(f"{month} follows {earliest}, which is still open. Close that first.")
