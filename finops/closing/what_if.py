"""Puts the stored days of a period under an edit of the settings or the prices, and compares each team's cost."""

from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from finops.closing import what_if_limits as limits
from finops.closing.periods import RULES, Periods, Preview
from finops.closing.price_changes import price_changes
from finops.closing.revise import lost_inputs
from finops.closing.rule_changes import RuleChange, changes_by_day
from finops.common.days import day_ranges, days_between, month_of, month_span, today
from finops.common.errors import ConfigError, FinopsError, listing
from finops.common.named_periods import named_period
from finops.config.edit import Edit
from finops.config.settings import Settings
from finops.config.workspace import SETTINGS_FILE, Workspace
from finops.config.yaml_file import read_content
from finops.publish.exports import reporting
from finops.stages.ledger_tables import Ledger
from finops.store.closed import SETTINGS
from finops.store.conform import all_months
from finops.store.masks import saved_masks
from finops.store.migrations.ladder import FORMAT_VERSION, read_format
from finops.store.snapshots import Tables
from finops.views.accounting import typed_rows


class WhatIfTeam(NamedTuple):
    team: str
    before: Decimal
    after: Decimal
    change: Decimal
    moved: list[str]


class Comparison(NamedTuple):
    teams: list[WhatIfTeam]
    has_corrections: bool
    """This is true if the period books corrections to a month before it, which the amounts leave out."""
    new_errors: list[str]
    """These error findings arise only with the edit."""


class WhatIf:
    """`before` has the months as they are, and `after` as they would be. Both build their tables in `folder`."""

    def __init__(self, workspace: Workspace, path: Path, period: str | None, folder: Path) -> None:
        self.now = now = Periods(workspace)
        stored = [day for days in now.days.values() for day in days]
        self.period = (period or _default_month(now)).strip()
        self.first, self.last = named_period(self.period, workspace.settings.fiscal_year_start, stored[-1])
        self.days = [day for day in stored if self.first <= day <= self.last]
        if not self.days:
            raise ConfigError(
                f"No day from {self.first} to {self.last} is stored. Run them, or choose from {day_ranges(stored)}."
            )
        self.months = sorted({month_of(day) for day in self.days})
        self.closed = [month for month in self.months if month in now.closed]
        for month in self.closed:
            _require_inputs(now, month)

        since = stored[0] if _months_are_linked(workspace) else self.days[0]
        self.edit = edit = Edit(path, workspace, since, self.days[-1])
        present = read_content(workspace.root / SETTINGS_FILE)
        limits.refuse_other_settings(edit, present, workspace.settings)
        with edit.checked():
            edited = edit.workspace(present)
            limits.refuse_other_parts(workspace, edited)
        rules = {month: self._edited_rules(month, present) for month in self.closed}
        edit.require_removals()

        # With all earlier months, a month has the recipe of a run, and so what the last run built is used.
        self.before = Periods(workspace, Preview(folder / "before", months=(month_of(stored[0]), self.months[-1])))
        self.after = Periods(edited, Preview(folder / "after", months=(month_of(since), self.months[-1]), rules=rules))
        for month in self.months:
            limits.refuse_unstored_tags(edit, self.before, self.after, month)
            limits.refuse_later_classes(edit, self.before, self.after, month)
        self.price_changes = price_changes(workspace, edited)
        self.changes = [*changes_by_day(self._settings_by_day()), *self.price_changes]

    def _edited_rules(self, month: str, present: dict[str, Any]) -> Settings:
        """The edit is put on the month's own rules. Today's may differ, and that would show as a change."""
        closed = self.now.closed[month]
        kept = read_content(closed.restatement if closed.restatement.exists() else closed.file(SETTINGS))
        # The edit may name a bill or a meter that has reached the month since.
        for key, name in {"bills": "name", "meters": "service"}.items():
            own, counted = kept.get(key) or [], getattr(self.now.workspace_for(month).settings, key)
            later = {one.name for one in counted} - {one[name] for one in own}
            kept[key] = [*own, *(one for one in present.get(key) or [] if one[name] in later)]
        with self.edit.checked(f"{month} is closed, and the file is put on the rules that it has kept."):
            return self.edit.settings(kept, list(RULES), is_frozen=True)

    def _settings_by_day(self) -> dict[date, tuple[Settings, Settings]]:
        old, new = self.before.workspace_for, self.after.workspace_for
        return {day: (old(month_of(day)).settings, new(month_of(day)).settings) for day in self.days}

    def input_files(self) -> list[Path]:
        months = filter(self.after.works_out, self.now.days)
        return sorted(path for month in months for path in self.now.data.root.glob(f"inputs/*/*/{month}-*.parquet"))

    @property
    def missing_days(self) -> list[date]:
        return sorted(set(days_between(self.first, self.last)).difference(self.days))

    @property
    def keys_without_effect(self) -> list[str]:
        """Returns the edit's keys that change no rule on the period's days, as one that is dated later does."""
        days, present, edited = self._settings_by_day(), self.before.workspace.settings, self.after.workspace.settings
        differing = (key for key in RULES if getattr(present, key) != getattr(edited, key))
        return [key for key in differing if not changes_by_day(days, [key])]

    @property
    def not_restated(self) -> list[RuleChange]:
        """Returns what a restatement would change in the closed months besides the edit."""
        edited = self.after.workspace.settings
        days = self._settings_by_day().items()
        return changes_by_day({day: (new, edited) for day, (_, new) in days if month_of(day) in self.closed})

    def compare(self, before: list[Ledger], after: list[Ledger]) -> Comparison:
        old, new = self._tables(self.before, before), self._tables(self.after, after)
        with reporting(self.before.data, before) as report:
            report.cover_days(self.first, self.last)
            report.engine.provide_view("unrestated_cost", f"from {all_months(old, 'namespace_cost')}")
            report.engine.provide_view("restated_cost", f"from {all_months(new, 'namespace_cost')}")
            teams = typed_rows(report, "what_if_team", WhatIfTeam)
        has_corrections = any(one.rows("corrections") for one in before if one.month in self.months)
        return Comparison(teams, has_corrections, sorted(_errors(new) - _errors(old)))

    def _tables(self, periods: Periods, ledgers: list[Ledger]) -> list[Tables]:
        """A closed month is taken as it was worked out again, so with its corrections."""
        found: list[Tables] = [one for one in ledgers if one.month in self.months and not one.closed]
        for month in self.closed:
            revised = periods.data.snapshot("revised", month).current(None)
            # A month that lacks its inputs has been refused.
            assert revised
            found.append(revised)
        return found


def require_stored_days(workspace: Workspace) -> None:
    """Call it before an engine is opened, as that would create or upgrade the data folder."""
    if not Periods(workspace).days:
        raise ConfigError("No day has been run, and a what-if prices stored days. Run some with `finops run`.")
    if read_format(workspace.data_dir) < FORMAT_VERSION or not saved_masks(workspace.data_dir):
        raise ConfigError(
            f"An earlier release wrote {workspace.data_dir}. `finops run --offline` brings it up to date."
        )


def _default_month(periods: Periods) -> str:
    """Returns the latest whole month, or else the latest."""
    start = periods.workspace.settings.start or date.min

    def is_whole(month: str) -> bool:
        expected = {day for day in days_between(*month_span(month)) if day >= start}
        return month in periods.closed or (month < month_of(today()) and expected <= set(periods.days[month]))

    return max(periods.days, key=lambda month: (is_whole(month), month))


def _require_inputs(periods: Periods, month: str) -> None:
    if periods.closed[month].expired.exists():
        refusal = periods.refusal(month_span(month)[0])
        raise ConfigError(f"{month} cannot be priced again: {refusal}. Choose a later --period.")
    if lost := lost_inputs(periods, month):
        raise FinopsError(f"{month} cannot be priced again without its inputs {listing(lost, most=3)}. Restore them.")


def _months_are_linked(workspace: Workspace) -> bool:
    """A bill may pay the estimates of the month before, and an adjustment may be for an earlier month."""
    return bool(workspace.settings.bills) or any(one.for_month for one in workspace.price_book.adjustments)


def _errors(months: list[Tables]) -> set[str]:
    return {row["code"] for tables in months for row in tables.read("findings") if row["severity"] == "error"}
