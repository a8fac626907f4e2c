"""Knows which months are closed, which days each month has, and under which rules they are counted."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path

from finops.closing.kept_classes import kept_classes
from finops.common.days import month_after, month_of, month_span
from finops.common.errors import ConfigError
from finops.config.bills import Bill
from finops.config.settings import Settings
from finops.config.workspace import Workspace
from finops.config.yaml_file import read_yaml
from finops.engine.database import Rows
from finops.store.bill_months import bill_partition
from finops.store.closed import PRICING, SETTINGS, ClosedMonth
from finops.store.data_folder import DataFolder
from finops.store.migrations.older_closes import restated_node_price

RULES = ("teams", "models", "external_models", "policy", "rate_card", "reservations", "bills")
"""A closed month keeps these settings."""


def kept_rules(settings: Settings) -> dict[str, object]:
    return {key: getattr(settings, key) for key in RULES}


@dataclass(frozen=True)
class Preview:
    """A preview assumes a close, a restatement or a what-if, and builds its tables in a scratch folder."""

    folder: Path
    closing: str | None = None
    gap_days: list[date] = field(default_factory=list)
    restating: str | None = None
    before_restatements: bool = False
    months: tuple[str, str] | None = None
    """Only the months from the first of these to the second are worked out."""
    rules: Mapping[str, Settings] = field(default_factory=dict)
    """These closed months take these rules in place of their own."""


class Periods:
    def __init__(self, workspace: Workspace, preview: Preview | None = None) -> None:
        self.workspace = workspace
        self.preview = preview
        self.data = DataFolder(workspace, preview.folder if preview else None)
        self.closed = self.data.closed_months()
        self._workspaces: dict[str, Workspace] = {}
        self._frozen: dict[str, Workspace] = {}
        self._classes: dict[str, dict[date, Rows]] = {}
        for closed in self.closed.values():
            if closed.close.currency != workspace.settings.currency:
                raise ConfigError(
                    f"{closed.month} was closed in {closed.close.currency}. Set `currency` in finops.yaml back to "
                    "that, or start a new workspace."
                )

    @property
    def first_day(self) -> date:
        """No month can open before one that is closed."""
        return month_span(min(self.closed))[0] if self.closed else date.min

    @property
    def correction_month(self) -> str | None:
        """The earliest open month after a close takes the corrections."""
        start = self.workspace.settings.start or self.first_day
        return max(month_after(max(self.closed)), month_of(start)) if self.closed else None

    @cached_property
    def days(self) -> dict[str, list[date]]:
        """Returns the days that are counted, by month."""
        days = {day for day in self.data.days_run() if self.workspace.settings.accounts_for(day)}
        days.update(self.preview.gap_days if self.preview else [], *(one.close.days for one in self.closed.values()))
        months = defaultdict(list)
        for day in sorted(day for day in days if day >= self.first_day):
            months[month_of(day)].append(day)
        return dict(months)

    @property
    def open_months(self) -> list[str]:
        closing = self.preview.closing if self.preview else None
        months = {*self.days, *filter(None, [self.correction_month, closing])} - set(self.closed)
        return sorted(month for month in months if self.works_out(month) and (not closing or month <= closing))

    def works_out(self, month: str) -> bool:
        months = self.preview.months if self.preview else None
        return months is None or months[0] <= month <= months[1]

    def before_restatement(self, month: str) -> "Periods":
        """Returns the periods under the rules of the month's close. What is built for them is only a cache."""
        parent = self.preview.folder if self.preview else self.data.root / "cache"
        # Adjustments have no tags, and may name a pool that only the restatement has.
        workspace = self.workspace.without_adjustments()
        return Periods(workspace, Preview(parent / "as_closed" / month, before_restatements=True))

    def accepts_gaps(self, day: date) -> bool:
        return month_of(day) in self.closed or bool(self.preview and day in self.preview.gap_days)

    def refusal(self, day: date) -> str | None:
        """Returns the reason why the day can no longer be run, if there is one."""
        if day < self.first_day:
            return f"{day} is before {min(self.closed)}, which is closed"
        closed = self.closed.get(month_of(day))
        if closed and closed.expired.exists():
            return f"the inputs of the closed month {closed.month} were removed under keep_inputs_days"
        return None

    def workspace_for(self, month: str) -> Workspace:
        """Returns today's price book and sources, with the rules that the month has."""
        if month not in self._workspaces:
            closed = self.closed.get(month)
            self._workspaces[month] = self._under_closed_rules(closed) if closed else self.workspace
        return self._workspaces[month]

    def classes_on(self, day: date) -> Rows:
        """Returns the node classes of the close or restatement. A month that is open or being restated has none."""
        month = month_of(day)
        if not (closed := self.closed.get(month)) or self._is_restating(closed):
            return []
        if month not in self._classes:
            at_close = closed.tables.path("node_price"), False
            prices, is_older = restated_node_price(closed) if self._is_restated(closed) else at_close
            self._classes[month] = kept_classes(self.workspace_for(month), month, prices, is_older=is_older)
        return self._classes[month].get(day, [])

    def _is_restating(self, closed: ClosedMonth) -> bool:
        return self.preview is not None and self.preview.restating == closed.month

    def _is_restated(self, closed: ClosedMonth) -> bool:
        return closed.restatement.exists() and not (self.preview and self.preview.before_restatements)

    def _under_closed_rules(self, closed: ClosedMonth) -> Workspace:
        rules = at_close = self.as_closed(closed.month).settings
        if self._is_restating(closed):
            rules = self.workspace.settings
        elif self.preview and closed.month in self.preview.rules:
            rules = self.preview.rules[closed.month]
        elif self._is_restated(closed):
            rules = read_yaml(closed.restatement, Settings, is_frozen=True)
        # A gateway that was added later has no missing logs in this month: it had none.
        gateways = [
            gateway
            for gateway in self.workspace.settings.gateways
            if gateway.name in [one.name for one in at_close.gateways]
            or any(self.data.partition("request", gateway.name, day).path.exists() for day in closed.close.days)
        ]
        bills = self._with_later_bills(closed.month, rules.bills)
        # The month keeps its readings if their meter is removed, or gets other dates.
        meters = self.workspace.settings.meters
        meters = [*meters, *(one for one in at_close.meters if one not in meters)]
        return self.workspace.with_settings(gateways=gateways, meters=meters, **kept_rules(rules) | {"bills": bills})

    def _with_later_bills(self, month: str, own: list[Bill]) -> list[Bill]:
        """A bill that was added after the close counts once its month is imported. The next close keeps its rules."""
        bills = {bill.name: bill for bill in own}
        dropped = {bill.name for bill in self.as_closed(month).settings.bills}.difference(bills)
        for workspace in [*(self.as_closed(later) for later in self.closed if later > month), self.workspace]:
            for bill in (bill for bill in workspace.settings.bills if bill.name not in dropped):
                is_stored = bill_partition(self.data, bill.name, month_span(month)[0]).path.exists()
                if is_stored and not any(map(bill.has_source_of, bills.values())):
                    bills.setdefault(bill.name, bill)
        return list(bills.values())

    def as_closed(self, month: str) -> Workspace:
        """Returns the settings and the price book that made the month's published figures."""
        if not (closed := self.closed.get(month)):
            return self.workspace
        if month not in self._frozen:
            settings = read_yaml(closed.file(SETTINGS), Settings, is_frozen=True)
            settings = settings.model_copy(update={"pricing": PRICING})
            self._frozen[month] = Workspace(closed.folder, settings, is_frozen=True)
        return self._frozen[month]
