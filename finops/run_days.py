"""Which days a run covers."""

from datetime import date

from finops.config.workspace import Workspace
from finops.days import DAY, days_between
from finops.errors import ConfigError
from finops.store.data_folder import DataFolder


def last_finished_day(workspace: Workspace, today: date) -> date:
    return min(today, workspace.settings.until or today) - DAY


def nightly_days(workspace: Workspace, today: date) -> list[date]:
    """The look-back, for late logs, and every day since `start` that has not been run."""
    settings, last = workspace.settings, last_finished_day(workspace, today)
    days = set(days_between(last - DAY * (settings.schedule.lookback_days - 1), last))
    if settings.start:
        days |= set(days_between(settings.start, last)) - set(DataFolder(workspace).days_run())
    return sorted(filter(settings.accounts_for, days))


def chosen_days(workspace: Workspace, first: date | None, last: date | None, today: date) -> list[date]:
    settings = workspace.settings
    if first:
        last = last or max(first, last_finished_day(workspace, today))
    elif last:
        first = min(settings.start or last, last)
    if not (first and last):
        return nightly_days(workspace, today)
    if last < first:
        raise ConfigError(f"--to {last} is before --from {first}. Swap them.")
    if settings.start and first < settings.start:
        raise ConfigError(
            f"{first} is before `start: {settings.start}` in finops.yaml. Choose later days, or move `start`."
        )
    if settings.until and last >= settings.until:
        raise ConfigError(
            f"{last} is not before `until: {settings.until}` in finops.yaml. Choose earlier days, or move it."
        )
    return days_between(first, last)
